#!/usr/bin/env python3
"""Measure tma1 beside ccusage and agentsview, offline, and print Markdown tables.

It fails when a program's result is wrong. A target that is missed is only marked so.
"""

import argparse
import os
import platform
import re
import tempfile
import textwrap
from pathlib import Path

from rows import (
    first_import,
    first_totals,
    hook,
    idle,
    otlp,
    restart,
    search,
    stream,
    sustained,
    usage,
)
from stand import homes
from stand.bench import Bench
from stand.process import run
from stand.report import markdown, note

CHECKOUT = Path(__file__).resolve().parents[2]
WORK = CHECKOUT / "build-bench"
PAGE = CHECKOUT / "docs/performance.md"
RESULTS_HEADING = "## Results\n\n"
ROWS = {
    "hook": hook.measure,
    "import": first_import.measure,
    "totals": first_totals.measure,
    "usage": usage.measure,
    "search": search.measure,
    "stream": stream.measure,
    "sustained": sustained.measure,
    "otlp": otlp.measure,
    "idle": idle.measure,
    "restart": restart.measure,
}


def existing_path(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no '{text}'")
    return Path(text).resolve()


def megabytes(text: str) -> list[int]:
    return sorted({int(size) for size in text.split(",")})


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"some of: {', '.join(ROWS)} (default: all)")
    add("--sizes", type=megabytes, default="100,1000", help="of the homes, in MB (%(default)s)")
    add("--greptime", type=existing_path, metavar="PROGRAM", help="store in this GreptimeDB")
    add("--build", type=existing_path, default=CHECKOUT / "build", help="a folder with tma1 in it")
    add("--no-peers", action="store_true", help="measure tma1 alone")
    add("--reuse", action="store_true", help="keep agentsview's last import, and its figures")
    add("--write", action="store_true", help="put the results into docs/performance.md")
    options = parser.parse_args()
    for row in options.rows:
        if row not in ROWS:
            parser.error(f"there is no row '{row}'")
    return options


def describe(bench: Bench, load: float) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    store = "the built-in store"
    if bench.greptime:
        version = re.search(r"\d+\.\d+\.\d+", run([bench.greptime, "--version"], {}).output)
        store = f"GreptimeDB {version[0] if version else ''}"
    text = (
        f"Measured on {store}, under Linux on {len(os.sched_getaffinity(0))} cores of "
        f"{model[1] if model else platform.machine()}, with a load of {load:.1f} at the start. "
        f"Targets are judged on {bench.homes[-1].name}."
    )
    if bench.reuses_peer_import:
        text += " agentsview's import is that of an earlier run."
    return textwrap.fill(text, 100)


def main() -> None:
    options = read_options()
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory(dir=WORK, prefix="run.") as scratch:
        bench = Bench(
            build=options.build,
            work=WORK,
            scratch=Path(scratch),
            homes=[homes.history(WORK, size) for size in options.sizes],
            greptime=options.greptime,
            with_peers=not options.no_peers,
            reuses_peer_import=options.reuse,
        )
        sections = []
        for row in (row for row in ROWS if row in options.rows or not options.rows):
            note(f"measuring '{row}'")
            sections.append(ROWS[row](bench))
            note(sections[-1].markdown())
    results = markdown(describe(bench, load), sections)
    print(results, end="")
    if options.write:
        method, _ = PAGE.read_text().split(RESULTS_HEADING)
        PAGE.write_text(method + RESULTS_HEADING + results)


if __name__ == "__main__":
    main()
