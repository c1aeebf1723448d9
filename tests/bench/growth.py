#!/usr/bin/env python3
"""Show that time and memory grow no faster than the input. Linux only.

Each input is given at one size and at ten times that, to a fresh daemon on the built-in store, in a
throwaway home. Time is the CPU time of the daemon and its store until all is stored, and memory the
sum of their peaks, both less what they had when ready. For a command, they are its own, whole.
It exits with 1 if either grew more than twice as fast as the input.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import NamedTuple

from growth_inputs import CASES, Input
from hook_reply import await_store
from stand.server import free_port

FACTOR = 10
# Below these, a measurement is mostly noise.
LEAST_MS = 10
LEAST_MB = 2


class Cost(NamedTuple):
    ms: float
    mb: float


def cost_so_far(*pids: int) -> Cost:
    nanoseconds = kilobytes = 0
    for pid in pids:
        cpu_clock = ~pid << 3 | 2  # as clock_getcpuclockid gives it
        nanoseconds += time.clock_gettime_ns(cpu_clock)
        kilobytes += int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])
    return Cost(nanoseconds / 1e6, kilobytes / 1000)


def write_files(home: Path, given: Input) -> None:
    for name, content in given.files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / "unfinished").write_bytes(content)
        (home / "unfinished").rename(home / name)


def run_command(program: Path, env: dict[str, str], given: Input) -> Cost:
    """GNU time measures it, since a child of this process would count our memory as its own."""
    home = Path(env["HOME"])
    write_files(home, given)
    command = ["time", "-f", "%U %S %M", str(program), *given.command]
    ended = subprocess.run(
        command, env=env, cwd=home, input=given.stdin, capture_output=True, check=True
    )
    user, system, kilobytes = map(float, ended.stderr.splitlines()[-1].split())
    return Cost((user + system) * 1000, kilobytes / 1000)


def run_daemon(program: Path, env: dict[str, str], given: Input) -> Cost:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([program], env=env, stdout=subprocess.DEVNULL) as daemon:
        try:
            pids = (daemon.pid, await_store(int(env["TMA1_PORT"])))
            subprocess.run([program, "sync"], env=env, capture_output=True, check=True)
            before = cost_so_far(*pids)
            write_files(Path(env["HOME"]), given)
            for route, body in given.posts:
                url = f"http://127.0.0.1:{env['TMA1_PORT']}{route}"
                headers = {"Content-Type": "application/json"}
                opener.open(urllib.request.Request(url, json.dumps(body).encode(), headers)).close()
            subprocess.run([program, "sync"], env=env, capture_output=True, check=True)
            after = cost_so_far(*pids)
        finally:
            daemon.terminate()
    return Cost(after.ms - before.ms, after.mb - before.mb)


def measure(program: Path, given: Input) -> Cost:
    with tempfile.TemporaryDirectory() as home:
        env = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "TMA1_ENGINE": "builtin",
            "TMA1_PORT": str(free_port()),
            "TMA1_GREPTIMEDB_HTTP_PORT": str(free_port()),
        }
        return (run_command if given.command else run_daemon)(program, env, given)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/tma1"))
    parser.add_argument("--only", default="", help="the inputs whose name matches this pattern")
    options = parser.parse_args()
    print(f"{'input':30}{'size':>8}{'ms':>7}{'at 10x':>8}{'MB':>7}{'at 10x':>8}")
    failed = False
    for name, (make, size) in CASES.items():
        if not re.search(options.only, name):
            continue
        small, large = (measure(options.program.resolve(), make(n)) for n in (size, size * FACTOR))
        growth = max(large.ms / max(small.ms, LEAST_MS), large.mb / max(small.mb, LEAST_MB))
        verdict = "  grows too fast" if growth > 2 * FACTOR else ""
        failed |= bool(verdict)
        figures = f"{small.ms:7.0f}{large.ms:8.0f}{small.mb:7.1f}{large.mb:8.1f}"
        print(f"{name:30}{size:8}{figures}{verdict}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
