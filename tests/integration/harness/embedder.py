"""An embedding provider that speaks both APIs. Words of one meaning share a dimension."""

import json
import re
import threading
from contextlib import contextmanager

from .server import Handler, serving

MEANINGS = [{"car", "automobile"}, {"dog", "hound"}, {"sea", "ocean"}]


def vector_of(text):
    words = set(re.findall(r"\w+", text.lower()))
    found = [3.0 * bool(words & meaning) for meaning in MEANINGS]
    return [*found, float(not any(found))]


class Embedder(Handler):
    def do_POST(self):
        self.answer(*self.embed(self.headers["Authorization"], json.loads(self.read_body())))

    def embed(self, key, request):
        server = self.server
        server.calls.append({"path": self.path, "key": key, **request})
        server.answering.wait()
        texts = request["input"]
        if server.refusal:
            return server.refusal, {"error": {"message": f"not with {key}"}}
        if any(len(text) > server.longest or "poison" in text for text in texts):
            return 400, {"error": "too long"}
        if self.path == "/api/embed":
            return 200, {"embeddings": [vector_of(text) for text in texts]}
        data = [{"index": at, "embedding": vector_of(text)} for at, text in enumerate(texts)]
        return 200, {"data": data[::-1]}


@contextmanager
def embedding_provider():
    """Has `url`, `calls`, a status `refusal` for every call, `longest` and an Event `answering`."""
    answering = threading.Event()
    answering.set()
    with serving(Embedder, calls=[], refusal=None, longest=8000, answering=answering) as server:
        try:
            yield server
        finally:
            answering.set()
