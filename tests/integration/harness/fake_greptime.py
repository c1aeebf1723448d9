"""Stands in for GreptimeDB's program: the same command line, logins and manners, but no tables.

Like the real one, it does not notice its parent dying. What it was given and sent goes to files
in its data home. FAKE_GREPTIME=stubborn ignores SIGINT and SIGTERM; =broken fails to start.
"""

import base64
import json
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

VERSION = "1.2.1"
NO_ROWS = {"records": {"schema": {"column_schemas": []}, "rows": [], "total_rows": 0}}


def program(version=VERSION):
    """This file as an executable that gives that version."""
    source = Path(__file__).read_text().replace(f'"{VERSION}"', f'"{version}"', 1)
    return f"#!{sys.executable}\n{source}".encode()


class Handler(BaseHTTPRequestHandler):
    """Its server has `logins`, a set of "name:password" or None, and `record(request)`."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        encoded = self.headers.get("Authorization", "").removeprefix("Basic ")
        login = base64.b64decode(encoded).decode()
        if self.server.logins is not None and login not in self.server.logins:
            self.answer(401, {"code": 7002, "error": "Username and password does not match"})
            return
        is_sql = self.path == "/v1/sql"
        request = {
            "path": self.path,
            "user": login.partition(":")[0],
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "sql": parse_qs(body.decode())["sql"][0] if is_sql else "",
        }
        usual = (200, {"output": [NO_ROWS]} if is_sql else None)
        self.answer(*(self.server.record(request) or usual))

    def answer(self, status, document):
        body = json.dumps(document).encode() if document else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def logins_in(provider):
    lines = Path(provider.removeprefix("static_user_provider:file:")).read_text().splitlines()
    return {line.replace(":ro=", "=").replace("=", ":") for line in lines if "=" in line}


def serve(flags):
    home = Path(flags["--data-home"])
    (home / "metadata").mkdir(exist_ok=True)
    started = {"version": VERSION, "flags": flags, "env": dict(os.environ), "pid": os.getpid()}
    (home / "started.json").write_text(json.dumps(started))
    manner = os.environ.get("FAKE_GREPTIME")
    if manner == "broken":
        sys.exit("Error: 0: Failed to start\n1: the disk is on fire")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN if manner == "stubborn" else lambda *_: os._exit(0))

    def record(request):
        with (home / "requests.jsonl").open("a") as requests:
            requests.write(json.dumps(request) + "\n")

    server = ThreadingHTTPServer(("127.0.0.1", int(flags["--http-addr"].split(":")[1])), Handler)
    server.logins = logins_in(flags["--user-provider"]) if "--user-provider" in flags else None
    server.record = record
    server.serve_forever()


if __name__ == "__main__":
    if sys.argv[1] == "--version":
        print(f"GreptimeDB \nbranch: \ncommit: 0\nclean: true\nversion: {VERSION}")
    else:
        assert sys.argv[1:3] == ["standalone", "start"]
        serve(dict(zip(sys.argv[3::2], sys.argv[4::2], strict=True)))
