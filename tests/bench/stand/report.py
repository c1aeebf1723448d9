"""Figures as Markdown tables, and whether each target held."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field


def note(text: str) -> None:
    print(f"-- {text}", file=sys.stderr, flush=True)


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.5 else f"{number:.{2 if number < 1 else 1}f}"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{_rounded(seconds * 1000)} ms"


def size(count: float) -> str:
    return f"{_rounded(count / 1e6)} MB"


def times(ratio: float) -> str:
    return f"{_rounded(ratio)}×"


def table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}\n"
    return head + "".join(f"| {' | '.join(row)} |\n" for row in rows)


@dataclass
class Section:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    verdicts: list[list[str]] = field(default_factory=list)

    def add(self, *cells: str) -> None:
        self.rows.append([*cells, *[""] * (len(self.columns) - len(cells))])

    def judge(self, target: str, measured: str, holds: bool) -> None:
        self.verdicts.append([self.title, target, measured, "held" if holds else "**missed**"])

    def judge_speed(self, target: str, ours: float, theirs: float, factor: float) -> None:
        """Holds when their time is at least `factor` times ours."""
        measured = f"{duration(ours)} against {duration(theirs)}: {times(theirs / ours)} as fast"
        self.judge(target, measured, theirs >= factor * ours)

    def markdown(self) -> str:
        return f"### {self.title}\n\n{table(self.columns, self.rows)}"


def by_size(title: str, homes: Sequence[str]) -> Section:
    """A section with a column for each home, for `add_growth`."""
    return Section(title, ["", *homes, *(["Growth"] if len(homes) > 1 else [])])


def add_growth(section: Section, label: str, values: Sequence[float], unit: str = "s") -> None:
    """Seconds, or with the unit "B" bytes. Adds no row for a program that was left out."""
    if values:
        cells = [size(value) if unit == "B" else duration(value) for value in values]
        growth = [times(values[-1] / values[0])] if len(values) > 1 else []
        section.add(label, *cells, *growth)


def markdown(setting: str, sections: Sequence[Section]) -> str:
    verdicts = [verdict for section in sections for verdict in section.verdicts]
    summary = table(["Work", "Target", "Measured", "Outcome"], verdicts)
    return "\n".join([setting + "\n", summary, *(section.markdown() for section in sections)])
