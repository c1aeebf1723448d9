#!/usr/bin/env python3
"""Time the daemon's replies to the hooks of one long session.

The time in the daemon is its Server-Timing header. The round trip, on one kept-alive loopback
connection, adds waiting for a core and for the daemon's other work. The session reads and edits 400
files and runs builds that often fail, beside a second live session that edits some of the same
files. It is run with the store answering, then with the store's process suspended. The daemon has a
throwaway home.
"""

import argparse
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from stand.hooks import Hook, new_project, session
from stand.server import free_port

START_SECONDS = 60


def await_store(port: int) -> int:
    """Returns the store's process id."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            with opener.open(f"http://127.0.0.1:{port}/status") as reply:
                return int(json.load(reply)["store_pid"])
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def round_trip(connection: socket.socket, hook: Hook) -> tuple[float, float]:
    """The milliseconds in the daemon, and in all."""
    body = json.dumps(hook).encode()
    head = f"POST /api/hooks HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    request = head.encode() + body
    started = time.perf_counter()
    connection.sendall(request)
    reply = connection.recv(1 << 16)
    elapsed = time.perf_counter() - started
    timing = re.search(rb"hook;dur=([0-9.]+)", reply)
    if not timing:
        raise SystemExit(f"unexpected reply: {reply[:200]!r}")
    return float(timing[1]), elapsed * 1000


def measure(label: str, port: int, hooks: Iterator[Hook], pause: float) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    with socket.create_connection(("127.0.0.1", port)) as connection:
        for hook in hooks:
            inside, whole = round_trip(connection, hook)
            times["round trip"].append(whole)
            times["in the daemon"].append(inside)
            times[f" {hook['hook_event_name']}"].append(inside)
            time.sleep(pause)
    print(f"{label:<20}{'hooks':>8}{'p50 ms':>8}{'p99 ms':>8}{'max ms':>8}")
    for event, values in times.items():
        values.sort()
        p50, p99 = (values[int(len(values) * share)] for share in (0.5, 0.99))
        print(f"  {event:<18}{len(values):>8}{p50:>8.2f}{p99:>8.2f}{values[-1]:>8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/tma1"))
    parser.add_argument("--events", type=int, default=10_000)
    parser.add_argument("--pause", type=float, default=0.001, help="seconds between hooks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        project = new_project(Path(home))
        port = free_port()
        environment = {"HOME": home, "TMA1_ENGINE": "builtin", "TMA1_PORT": str(port)}
        environment["TMA1_GREPTIMEDB_HTTP_PORT"] = str(free_port())
        with subprocess.Popen(
            [options.program], env=environment, stdout=subprocess.DEVNULL
        ) as tma1:
            try:
                store = await_store(port)
                measure("store running", port, session(project, options.events, 1), options.pause)
                os.kill(store, signal.SIGSTOP)
                measure("store stopped", port, session(project, options.events, 2), options.pause)
                os.kill(store, signal.SIGCONT)
            finally:
                tma1.terminate()


if __name__ == "__main__":
    main()
