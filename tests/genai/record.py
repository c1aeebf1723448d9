"""Runs a client against a scripted model, and keeps the OTLP requests that it sends.

    record.py OUT [--forward PORT] -- COMMAND...

With --forward, each request also goes to the tma1 on that local port. Everything is on loopback.
"""

import argparse
import json
import os
import secrets
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# The answer to each last message: (text, prompt tokens, of which cached, output tokens)
ANSWERS = {
    "What is the weather in Oslo?": (None, 120, 0, 18),
    "4 degrees, rain": ("It is 4 degrees and raining.", 1160, 1024, 9),
    "Name a colour.": ("Teal, like the sea.", 14, 0, 6),
    "Name a fruit.": ("A quince.", 13, 0, 3),
}
TOOL_CALL = {
    "index": 0,
    "id": f"call_{secrets.token_hex(12)}",
    "type": "function",
    "function": {"name": "weather", "arguments": '{"city":"Oslo"}'},
}


class Server(BaseHTTPRequestHandler):
    out = Path()
    forward_port = 0
    lock = threading.Lock()

    def log_message(self, *_: object) -> None:
        pass

    def read_body(self) -> bytes:
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def reply(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def keep(self, body: bytes) -> None:
        kind = self.headers["Content-Type"]
        with self.lock:
            number = len(list(self.out.iterdir())) + 1
            suffix = "json" if "json" in kind else "pb"
            (self.out / f"{number:03}-{self.path.split('/')[-1]}.{suffix}").write_bytes(body)
        if self.forward_port:
            address = f"http://127.0.0.1:{self.forward_port}{self.path}"
            request = urllib.request.Request(address, body, {"Content-Type": kind})
            urllib.request.urlopen(request).close()
        self.reply(200, kind, "{}" if suffix == "json" else "")

    def answer(self, request: dict[str, Any]) -> None:
        asked = request["messages"][-1]["content"]
        if asked not in ANSWERS:
            self.reply(500, "application/json", '{"error": {"message": "scripted failure"}}')
            return
        text, prompt, cached, output = ANSWERS[asked]
        message = {"role": "assistant", "content": text}
        calls = {} if text else {"tool_calls": [TOOL_CALL]}
        choice = {"index": 0, "finish_reason": "stop" if text else "tool_calls"}
        head = {"id": f"chatcmpl-r{prompt}", "model": "gpt-4.1-2025-04-14", "created": 1}
        usage = {
            "prompt_tokens": prompt,
            "completion_tokens": output,
            "total_tokens": prompt + output,
            "prompt_tokens_details": {"cached_tokens": cached},
        }
        if not request.get("stream"):
            whole = {**head, "choices": [{**choice, "message": message | calls}], "usage": usage}
            self.reply(200, "application/json", json.dumps(whole))
            return
        chunks: list[dict[str, Any]] = [{**head, "choices": [{**choice, "delta": message}]}]
        if "stream_options" in request:
            chunks.append({**head, "choices": [], "usage": usage})
        events = [*map(json.dumps, chunks), "[DONE]"]
        self.reply(200, "text/event-stream", "".join(f"data: {event}\n\n" for event in events))

    def do_POST(self) -> None:
        if self.path.endswith("/chat/completions"):
            self.answer(json.loads(self.read_body()))
        else:
            self.keep(self.read_body())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--forward", type=int, default=0)
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    Server.out, Server.forward_port = args.out, args.forward
    server = ThreadingHTTPServer(("127.0.0.1", 0), Server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    settings = {
        "OPENAI_BASE_URL": f"{address}/v1",
        "OPENAI_API_KEY": "made-up",
        "OTEL_EXPORTER_OTLP_ENDPOINT": address,
    }
    subprocess.run(args.command, env={**os.environ, **settings}, check=True)


if __name__ == "__main__":
    main()
