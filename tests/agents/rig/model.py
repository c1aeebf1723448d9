"""A model server that plays a script. Its log is the truth that the tests compare with."""

import json
import random
import threading
import traceback
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Protocol

from .script import Say, Step

Json = dict[str, Any]

# Both agents are set to compact at this many tokens.
COMPACTION_LIMIT = 100_000
SUMMARY = "<summary>The cart was worked on.</summary>"


class Purpose(Enum):
    TURN = auto()
    COMPACTION = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Usage:
    """As `tma1 usage` counts: the input leaves out the cache, and the output has the reasoning."""

    input: int
    output: int
    reasoning: int
    cache_read: int
    cache_write: int


@dataclass(frozen=True)
class Request:
    session: str
    purpose: Purpose
    conversation: list[Json]
    body: Json

    def texts(self) -> Counter[str]:
        return Counter(_strings(self.conversation))


@dataclass(frozen=True)
class Call:
    request: Request
    usage: Usage


class Api(Protocol):
    """One vendor's wire format."""

    path: str
    reports_reasoning: bool

    def read(self, headers: dict[str, str], body: Json) -> Request: ...

    def events(self, request: Request, step: Step, usage: Usage, call_id: str) -> list[Json]: ...


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)


class Model:
    """Listens on a free port until it is closed, and appends each request to `log`."""

    def __init__(self, api: Api, log: Path) -> None:
        self.api = api
        self.log = log
        self.script: deque[Step] = deque()
        self.calls: list[Call] = []
        self.faults: list[str] = []
        self._random = random.Random(api.path)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, headers: dict[str, str], body: Json) -> tuple[str, list[Json]]:
        """The call's id, and the events of its stream."""
        with self._lock:
            with self.log.open("a") as log:
                print(json.dumps(body), file=log)
            request = self.api.read(headers, body)
            step = self._next_step(request.purpose)
            if step.meanwhile:
                step.meanwhile()
            usage = self._draw_usage(step)
            self.calls.append(Call(request, usage))
            call_id = f"{self._random.getrandbits(96):024x}"
            return call_id, self.api.events(request, step, usage, call_id)

    def _next_step(self, purpose: Purpose) -> Step:
        if purpose is Purpose.COMPACTION:
            return Say(SUMMARY)
        if purpose is Purpose.OTHER:
            return Say("Done.")
        if self.script:
            return self.script.popleft()
        self.faults.append("the agent went on after the end of the script")
        return Say("There is nothing more to do.")

    def _draw_usage(self, step: Step) -> Usage:
        draw = self._random.randrange
        return Usage(
            input=draw(3, 900),
            output=draw(100, 700),
            reasoning=draw(100) if self.api.reports_reasoning else 0,
            cache_read=COMPACTION_LIMIT if step.fills_context else draw(4000, 30000),
            cache_write=draw(3000),
        )


def _handler_for(model: Model) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path.partition("?")[0] != model.api.path:
                self.send_error(404)
                return
            headers = {name.lower(): value for name, value in self.headers.items()}
            try:
                call_id, events = model.answer(headers, json.loads(body))
            except Exception:
                model.faults.append(traceback.format_exc())
                self.send_error(400)  # which no agent retries
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Request-Id", f"req_{call_id}")
            self.end_headers()
            for event in events:
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, format: str, *args: object) -> None:
            """Model.log has the requests."""

    return Handler
