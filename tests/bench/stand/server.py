"""A program that serves HTTP on loopback for as long as a `with` block lasts."""

import http.client
import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from .process import Command, Environment


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@dataclass
class Server:
    pid: int
    port: int
    started: float
    """By time.perf_counter()."""

    def request(self, target: str, body: object = None) -> tuple[int, bytes]:
        """A POST if there is a body."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            if body is None:
                connection.request("GET", target)
            else:
                headers = {"Content-Type": "application/json"}
                connection.request("POST", target, json.dumps(body), headers)
            reply = connection.getresponse()
            return reply.status, reply.read()

    def ask(self, target: str, body: object = None) -> Any:
        status, reply = self.request(target, body)
        if status != 200:
            raise SystemExit(f"{target} answered {status}: {reply[:300]!r}")
        return json.loads(reply)


@contextmanager
def serving(command: Command, environment: Environment, port: int) -> Iterator[Server]:
    """Does not wait for it to listen. Like a service, it has a session of its own: Linux shares
    the processors among sessions first."""
    started = time.perf_counter()
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, start_new_session=True
    ) as child:
        try:
            yield Server(child.pid, port, started)
        finally:
            child.terminate()
