#!/usr/bin/env python3
"""Measure the knowledge layer, in a throwaway home.

`speed` writes 10,000 memory files into one project and times the first index, a second start,
keyword recall and the briefing. A memory is four sentences of the set in recall/, drawn at random,
so every word is in many memories: a hard case. Times are round trips on a kept-alive connection,
and on Linux the daemon's CPU time, which a busy machine disturbs less.

`quality` stores the set in recall/ and reports recall@5 for its queries, by keywords and, with
--url, fused with the vectors of that server (see embedding_server.py). The queries have no
session, so none earns utility for the next.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from hook_reply import await_store
from stand.server import free_port

PROJECT = "shop"
COMMON_QUERIES = ["the", "what is in the", "how to do it and when is it not the one for us"]


class Daemon:
    def __init__(self, port: int, pid: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port)
        self.pid = pid

    def ask(self, target: str, body: dict[str, Any] | None = None) -> Any:
        method, payload = ("GET", None) if body is None else ("POST", json.dumps(body))
        self.connection.request(method, target, payload, {"Content-Type": "application/json"})
        reply = self.connection.getresponse()
        answer = json.loads(reply.read())
        if reply.status != 200:
            raise RuntimeError(f"{target}: {answer}")
        return answer

    def recall(self, query: str) -> Any:
        arguments = {"query": query, "project": PROJECT}
        return self.ask("/api/knowledge/tools/recall", {"arguments": arguments})

    def cpu_ms(self) -> float:
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


@contextmanager
def running(program: Path, home: Path) -> Iterator[Daemon]:
    port = free_port()
    environment = {"HOME": str(home), "TMA1_ENGINE": "builtin", "TMA1_PORT": str(port)}
    environment["TMA1_GREPTIMEDB_HTTP_PORT"] = str(free_port())
    with subprocess.Popen([program], env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            await_store(port)
            yield Daemon(port, process.pid)
        finally:
            process.terminate()


def rows_of(name: str) -> list[list[str]]:
    lines = (Path(__file__).parent / "recall" / name).read_text().splitlines()
    return [line.split("|") for line in lines if not line.startswith("#")]


def write_memory(home: Path, name: str, kind: str, description: str, body: str) -> None:
    folder = home / ".tma1" / "memory" / PROJECT
    folder.mkdir(parents=True, exist_ok=True)
    front = f"kind: {kind}\ndescription: {json.dumps(description)}"
    (folder / f"{name}.md").write_text(f"---\n{front}\n---\n\n{body}\n")


def measure(label: str, daemon: Daemon, call: Callable[[str], Any], inputs: list[str]) -> None:
    round_trips, cpu = [], []
    for given in inputs:
        cpu_before, start = daemon.cpu_ms(), time.perf_counter()
        call(given)
        round_trips.append((time.perf_counter() - start) * 1000)
        cpu.append(daemon.cpu_ms() - cpu_before)
    for what, times in (("round trip", round_trips), ("CPU", cpu)):
        median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{label:24} {what:10} median {median:6.1f} ms   p95 {p95:6.1f} ms")


def await_index(label: str, daemon: Daemon) -> None:
    start = time.perf_counter()
    total = daemon.ask("/api/knowledge/memories?limit=1")["total"]
    waited = time.perf_counter() - start
    print(f"{label:24} {total} memories after {waited:.1f} s; CPU {daemon.cpu_ms() / 1000:.1f} s")


def speed(options: argparse.Namespace, home: Path) -> None:
    rng, memories = random.Random(1), rows_of("memories.txt")
    for number in range(options.memories):
        name, kind, description, _ = rng.choice(memories)
        # A project has a few dozen of the kinds that every briefing must show.
        if kind in ("constraint", "stage") and number > 200:
            kind = "gotcha"
        body = " ".join(row[3] for row in rng.sample(memories, 3))
        write_memory(home, f"{name}-{number}", kind, description, body)
    with running(options.program, home) as daemon:
        await_index("first start", daemon)
    with running(options.program, home) as daemon:
        await_index("second start", daemon)
        daemon.ask("/api/knowledge/index_problems")  # outlasts the work of the start
        measure("recall", daemon, daemon.recall, [row[1] for row in rows_of("queries.txt")])
        measure("recall, common words", daemon, daemon.recall, COMMON_QUERIES * 10)
        measure("briefing", daemon, daemon.ask, [f"/api/knowledge/briefing?project={PROJECT}"] * 40)


def report(label: str, daemon: Daemon) -> None:
    results: dict[str, list[bool]] = {"literal": [], "paraphrase": [], "all": []}
    for style, query, wanted in rows_of("queries.txt"):
        reply = daemon.recall(query)
        if "degraded" in reply:
            raise RuntimeError(reply["degraded"])
        is_found = wanted in [hit["name"] for hit in reply["hits"][:5]]
        results[style].append(is_found)
        results["all"].append(is_found)
    for style, found in results.items():
        print(f"{label:9} {style:11} recall@5 {sum(found)}/{len(found)}")


def quality(options: argparse.Namespace, home: Path) -> None:
    for row in rows_of("memories.txt"):
        write_memory(home, *row)
    with running(options.program, home) as daemon:
        report("keywords", daemon)
        if not options.url:
            return
        settings = {"provider": "openai", "url": options.url, "model": "all-MiniLM-L6-v2"}
        daemon.ask("/api/settings", {f"embedding_{key}": value for key, value in settings.items()})
        while (status := daemon.ask("/api/knowledge/embedding_status"))["backlog"]:
            if "backlog_error" in status:
                raise RuntimeError(status["backlog_error"])
            time.sleep(0.5)
        report("fusion", daemon)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "quality"])
    parser.add_argument("--program", type=Path, default=Path("build/tma1"))
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--url", help="of an OpenAI-compatible embedding server")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        (speed if options.what == "speed" else quality)(options, Path(home))


if __name__ == "__main__":
    main()
