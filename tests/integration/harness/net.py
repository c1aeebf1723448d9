"""Ports, HTTP on loopback, and waiting for a condition."""

import fcntl
import json
import os
import random
import socket
import subprocess
import time
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage

# Only a broken run reaches it, so it is far above what a busy machine needs.
DEADLINE = 180
POLL_INTERVAL = 0.02

# Below the range from which kernels pick ports by themselves.
_PORTS = range(20000, 32000)
_port_locks = []


def free_port():
    """A port that is free now and that no other test process will be given."""
    locks = f"/tmp/tma1-test-ports-{os.getuid()}"
    os.makedirs(locks, exist_ok=True)
    while True:
        port = random.SystemRandom().choice(_PORTS)
        lock = os.open(f"{locks}/{port}", os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            os.close(lock)
            continue
        _port_locks.append(lock)
        if len(_port_locks) > 200:
            os.close(_port_locks.pop(0))
        return port


def wait_until(condition, what="the condition"):
    """Returns the first true value of condition()."""
    give_up = time.monotonic() + DEADLINE
    while not (value := condition()):
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(POLL_INTERVAL)
    return value


def is_running(pid):
    """False also for a process that has ended but was not reaped."""
    found = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False)
    return found.returncode == 0 and not found.stdout.strip().startswith(b"Z")


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


def http(port, method, target, body=None, headers=None):
    """A dict is sent as JSON, and an iterator of bytes in chunks."""
    if isinstance(body, dict):
        body = json.dumps(body)
        headers = {"Content-Type": "application/json", **(headers or {})}
    if isinstance(body, str):
        body = body.encode()
    connection = HTTPConnection("127.0.0.1", port, timeout=DEADLINE)
    try:
        connection.request(method, target, body, headers or {})
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read())
    finally:
        connection.close()


class EventStream:
    """Server-sent events. It is subscribed once it exists."""

    def __init__(self, port, target):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=DEADLINE)
        self.connection.request("GET", target)
        self.reply = self.connection.getresponse()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reply.close()
        self.connection.close()

    def next(self):
        give_up = time.monotonic() + DEADLINE
        while not (line := self.reply.readline()).startswith(b"data: "):
            assert line, "the stream ended"
            assert time.monotonic() < give_up, "gave up waiting for an event"
        return json.loads(line.removeprefix(b"data: "))
