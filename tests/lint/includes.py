"""Checks that the includes of the C code point one way: includes.py [CHECKOUT].

A module is a folder of `src/`, with its public headers in the folder of that name in
`include/tma1/`. Prints a line for each fault, and exits with 1 if there is any.
"""

import os
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

# From the bottom up. A module may include those of its own layer and of the ones before it.
LAYERS = (
    ("base",),
    ("http", "config", "otlp"),
    ("store",),
    ("agents", "ingest", "sensors"),
    ("perception", "reports", "knowledge"),
    ("archive", "budget", "doctor", "setup"),
    ("api", "mcp", "cli", "hook"),
)
LAYER_OF = {module: level for level, layer in enumerate(LAYERS) for module in layer}
PUBLIC = Path("include/tma1")
PRIVATE = Path("src")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


class Include(NamedTuple):
    """One of our files including another. Paths start at the checkout."""

    source: Path
    line: int
    target: Path

    def fault(self, reason: str) -> str:
        return f"{self.source}:{self.line}: includes {self.target}, {reason}"


def module_of(path: Path) -> str:
    """Empty for a file that is in no module's folder."""
    for root in (PUBLIC, PRIVATE):
        if root in path.parent.parents:
            return path.relative_to(root).parts[0]
    return ""


def c_files(checkout: Path) -> list[Path]:
    found = [path for top in ("include", "src") for path in (checkout / top).rglob("*.[ch]")]
    return sorted(path.relative_to(checkout) for path in found)


def includes_of(checkout: Path, source: Path) -> Iterator[Include]:
    """Headers that are found neither beside the file nor in `include/` are not ours."""
    lines = (checkout / source).read_text(errors="replace").split("\n")
    for number, line in enumerate(lines, start=1):
        if match := INCLUDE.match(line):
            for folder in (source.parent, Path("include")):
                target = Path(os.path.normpath(folder / match[1]))
                if (checkout / target).is_file():
                    yield Include(source, number, target)
                    break


def fault_of(include: Include) -> str | None:
    user, used = module_of(include.source), module_of(include.target)
    if not used:
        return include.fault("which is in no module")
    if PRIVATE in include.target.parents:
        if used != user:
            return include.fault(f"which is private to {used}")
        if PUBLIC in include.source.parents:
            return include.fault("and a public header may not need a private one")
    if LAYER_OF.get(used, 0) > LAYER_OF[user]:
        return include.fault(f"but {used} is in a layer above {user}")
    return None


def cycle_faults(includes: list[Include]) -> list[str]:
    """The includes that make up one cycle between modules, if there is any."""
    users_of: dict[str, set[str]] = {}
    between: dict[tuple[str, str], list[Include]] = {}
    for include in includes:
        user, used = module_of(include.source), module_of(include.target)
        if user != used:
            users_of.setdefault(used, set()).add(user)
            between.setdefault((user, used), []).append(include)
    try:
        TopologicalSorter(users_of).prepare()
    except CycleError as error:
        cycle: list[str] = error.args[1]
        reason = f"which is part of the cycle {' -> '.join(cycle)}"
        steps = zip(cycle, cycle[1:], strict=False)
        return [include.fault(reason) for step in steps for include in between[step]]
    return []


def find_faults(checkout: Path) -> list[str]:
    files = c_files(checkout)
    if not files:
        return [f"{checkout}: has no C in src/ or include/"]
    faults = []
    allowed = []
    for source in files:
        if module_of(source) not in LAYER_OF:
            faults.append(
                f"{source}: its folder is in no layer; see LAYERS in {Path(__file__).name}"
            )
            continue
        for include in includes_of(checkout, source):
            if fault := fault_of(include):
                faults.append(fault)
            else:
                allowed.append(include)
    return faults + cycle_faults(allowed)


def main() -> int:
    faults = find_faults(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
