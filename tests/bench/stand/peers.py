"""ccusage and agentsview: each one's native program, without its npm or Python launcher."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .homes import BUCKETS, Totals
from .process import Cost, run, wait_until
from .server import Server, free_port, serving

THEIR_BUCKETS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
AGENTSVIEW_USAGE = ("usage", "daily", "--all", "--json", "--offline", "--no-sync")


def totals(usage: Cost) -> Totals:
    """Both peers name the buckets alike, and neither counts calls."""
    total = json.loads(usage.output)["totals"]
    return {ours: total[theirs] for ours, theirs in zip(BUCKETS, THEIR_BUCKETS, strict=True)}


def ccusage_by_day(work: Path, home: Path) -> Cost:
    [program] = work.glob("ccusage/node_modules/@ccusage/*/bin/ccusage")
    return run([program, "daily", "--offline", "--json"], {"HOME": str(home), "TZ": "UTC"})


class Agentsview:
    def __init__(self, work: Path, home: Path, data: Path) -> None:
        [self.program] = work.glob("agentsview/lib/*/site-packages/agentsview/bin/agentsview")
        self.data = data
        self.environment = {"HOME": str(home), "TZ": "UTC", "AGENTSVIEW_DATA_DIR": str(data)}

    def run(self, *arguments: str) -> Cost:
        """Through the running server."""
        return run([self.program, *arguments], self.environment)

    def run_alone(self, *arguments: str) -> Cost:
        return run([self.program, *arguments], self.environment | {"AGENTSVIEW_NO_DAEMON": "1"})

    @contextmanager
    def daemon(self, *flags: str) -> Iterator[Server]:
        port = free_port()
        command = ["serve", "--no-browser", "--no-update-check", "--port", str(port), *flags]
        with serving([self.program, *command], self.environment, port) as daemon:
            wait_until(lambda: daemon.request("/api/v1/version")[0] == 200, "agentsview")
            wait_until(lambda: any(self.data.glob("daemon.*.json")), "agentsview's address")
            yield daemon
