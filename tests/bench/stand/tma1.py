"""tma1 on one home and one data directory."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from .homes import BUCKETS, Totals
from .hooks import PROJECT_NAME
from .process import Cost, run, wait_until
from .server import Server, free_port, serving


class Tma1:
    def __init__(self, build: Path, home: Path, data: Path, greptime: Path | None) -> None:
        self.program = build / "tma1"
        self.hook = build / "tma1-hook"
        self.home = home
        self.data = data
        self.port = free_port()
        self.store_port = free_port()
        self.environment = {
            "HOME": str(home),
            "PATH": "/usr/bin:/bin",
            "TZ": "UTC",
            "TMA1_DATA_DIR": str(data),
            "TMA1_DATA_TTL": "forever",
            "TMA1_LOG_LEVEL": "warn",
            "TMA1_PORT": str(self.port),
            "TMA1_GREPTIMEDB_HTTP_PORT": str(self.store_port),
            "TMA1_ENGINE": "greptime" if greptime else "builtin",
            "TMA1_GREPTIMEDB_BIN": str(greptime or ""),
        }

    def run(self, *arguments: str) -> Cost:
        return run([self.program, *arguments], self.environment)

    def usage_by_day(self) -> Cost:
        return self.run("usage", "--by", "day", "--json")

    def starting(self) -> AbstractContextManager[Server]:
        return serving([self.program], self.environment, self.port)

    @contextmanager
    def daemon(self) -> Iterator[Server]:
        """With its store ready, and everything on disk stored."""
        with self.starting() as daemon:
            wait_until(lambda: daemon.request("/status")[0] == 200, "tma1's store")
            sync(daemon)
            yield daemon


def totals(usage: Cost) -> Totals:
    total = json.loads(usage.output)["total"]
    return {bucket: total[bucket] for bucket in ("calls", *BUCKETS)}


def sync(daemon: Server) -> None:
    daemon.ask("/api/sync", {})


def count_rows(daemon: Server, source: str) -> int:
    reply = daemon.ask("/api/query", {"sql": f"SELECT count(*) FROM {source}"})
    return int(reply["output"][0]["records"]["rows"][0][0])


def check_hooks_stored(daemon: Server, sent: int) -> None:
    sync(daemon)
    stored = count_rows(daemon, f"tma1_hook_events WHERE cwd LIKE '%/{PROJECT_NAME}'")
    dropped = daemon.ask("/status")["ingest"]["dropped"]
    if stored != sent or dropped != 0:
        raise SystemExit(f"of {sent} hooks, {stored} are stored and {dropped} dropped")
