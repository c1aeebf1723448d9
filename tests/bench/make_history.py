#!/usr/bin/env python3
"""Write a heavy user's home: 50 days of Claude Code transcripts and Codex rollouts.

DIR/expected.json gets the true totals per agent and model. Its buckets are disjoint: input leaves
out both cache counts, and output includes reasoning. The same --seed, --megabytes and --end give
the same bytes.
"""

import argparse
import json
from datetime import UTC, datetime
from pathlib import Path

from history.claude_code import Transcript
from history.codex import Rollout
from history.home import Home

PROJECTS = ["shop", "billing", "web-app", "infra", "search"]
PROJECTS += ["mobile", "data-pipeline", "docs", "auth", "cli"]
HOUR = 3600
DAY = 24 * HOUR


def write_sessions(home: Home, size: float) -> None:
    sessions = 0
    while home.size < size or sessions < 2:
        # The first two show both agents as having run just now.
        age = HOUR / 2 if sessions < 2 else home.rng.uniform(HOUR, 50 * DAY)
        home.clock = home.end - age
        cwd = "/home/dev/" + PROJECTS[home.skew(2, len(PROJECTS)) - 1]
        calls = 1 + home.skew(20, 600)
        if sessions % 4 == 1:
            Rollout(home, cwd).write(calls)
        else:
            write_with_forks(home, cwd, calls)
        sessions += 1


def write_short_sessions(home: Home, count: int) -> None:
    for number in range(count):
        home.clock = home.end - home.rng.uniform(HOUR, 50 * DAY)
        writer = Rollout if number % 4 == 1 else Transcript
        writer(home, "/home/dev/" + home.rng.choice(PROJECTS)).write(calls=2)


def write_with_forks(home: Home, cwd: str, calls: int) -> None:
    rows = Transcript(home, cwd).write(calls)
    while home.rng.random() < 0.15 and home.has_time():
        calls = 1 + home.skew(20, 600)
        rows = Transcript(home, cwd, earlier=rows).write(calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--megabytes", type=float, default=100, help="stop after the session that passes this size")
    add("--short-sessions", type=int, metavar="N", help="instead, N sessions of two calls")
    add("--seed", type=int, default=1)
    add("--end", type=datetime.fromisoformat, default=datetime.now(UTC), help="default: now")
    args = parser.parse_args()
    if args.out.exists() and any(args.out.iterdir()):
        parser.error(f"{args.out} is not empty")

    end = args.end.replace(tzinfo=args.end.tzinfo or UTC)
    home = Home(args.out, args.seed, end.timestamp())
    if args.short_sessions:
        write_short_sessions(home, args.short_sessions)
    else:
        write_sessions(home, args.megabytes * 1e6)
    totals = json.dumps(home.totals, indent=2, sort_keys=True)
    (args.out / "expected.json").write_text(totals + "\n")


if __name__ == "__main__":
    main()
