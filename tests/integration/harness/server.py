"""An HTTP server on loopback, to stand in for whatever tma1 calls."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    """Logs nothing. A stand-in adds `do_GET` or `do_POST`."""

    def read_body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def begin(self, status, length, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": length, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def answer(self, status, body, **headers):
        """Anything but bytes is sent as JSON."""
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.begin(status, len(body), **headers)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler, port=0, tls=None, **attributes):
    """A server on loopback that has these attributes, and `url`."""
    server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    server.handle_error = lambda *_: None  # clients hang up, on purpose
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    vars(server).update(attributes)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
