"""An embedding provider that speaks both APIs. Words of one meaning share a dimension."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MEANINGS = [{"car", "automobile"}, {"dog", "hound"}, {"sea", "ocean"}]


def vector_of(text):
    words = set(re.findall(r"\w+", text.lower()))
    found = [3.0 * bool(words & meaning) for meaning in MEANINGS]
    return [*found, float(not any(found))]


class Embedder(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.refusal = None  # a status for every call
        self.longest = 8000
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The daemon may hang up first."""

    def answer(self, path, key, request):
        self.calls.append({"path": path, "key": key, **request})
        self.answering.wait()
        texts = request["input"]
        if self.refusal:
            return self.refusal, {"error": {"message": f"not with {key}"}}
        if any(len(text) > self.longest or "poison" in text for text in texts):
            return 400, {"error": "too long"}
        if path == "/api/embed":
            return 200, {"embeddings": [vector_of(text) for text in texts]}
        data = [{"index": at, "embedding": vector_of(text)} for at, text in enumerate(texts)]
        return 200, {"data": data[::-1]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.answer(self.path, self.headers["Authorization"], request)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
