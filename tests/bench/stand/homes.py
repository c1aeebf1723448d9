"""Generated homes, kept between runs, and what is true of them."""

import json
import shutil
import sys
import time
import uuid
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .process import run
from .report import note

Totals = dict[str, int]

BUCKETS = ("input", "output", "cache_read", "cache_write")
RARE_WORD = "quokkaberry"
RARE_SESSIONS = {str(uuid.UUID(int=number, version=4)) for number in (1, 2, 3)}
COMMON_WORD = "timeout"
DAY = 86_400


@dataclass(frozen=True)
class Home:
    path: Path
    name: str

    def transcripts(self) -> list[Path]:
        return list(self.path.glob(".c*/**/*.jsonl"))

    def expected(self) -> Totals:
        total: Counter[str] = Counter()
        for models in json.loads((self.path / "expected.json").read_text()).values():
            for counts in models.values():
                total.update(counts)
        return dict(total)

    def check(self, program: str, totals: Totals) -> None:
        """Ends the comparison unless each total that the program gives is the true one."""
        expected = self.expected()
        if any(count != expected[bucket] for bucket, count in totals.items()):
            raise SystemExit(f"on {self.name}, {program} counts {totals}; true is {expected}")

    def seconds_to_read(self) -> float:
        """Also brings the files into the page cache, where every program then finds them."""
        files = self.transcripts()
        block = bytearray(256 * 1024)

        def read_all() -> float:
            started = time.perf_counter()
            for path in files:
                with path.open("rb", buffering=0) as file:
                    while file.readinto(block):
                        pass
            return time.perf_counter() - started

        return min(read_all(), read_all())


def prompt_line(session: str, text: str, when: float) -> str:
    """A user's line of a Claude Code transcript."""
    line = {
        "type": "user",
        "message": {"role": "user", "content": text},
        "uuid": str(uuid.uuid4()),
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(when)),
        "cwd": "/home/dev/shop",
        "sessionId": session,
    }
    return json.dumps(line) + "\n"


def transcript_path(home: Path, session: str) -> Path:
    folder = home / ".claude/projects/-home-dev-shop"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{session}.jsonl"


def _plant_rare_word(home: Path) -> None:
    """In the oldest sessions, which a search that works backwards reaches last."""
    when = (home / "expected.json").stat().st_mtime - 51 * DAY
    for session in RARE_SESSIONS:
        path = transcript_path(home, session)
        if not path.exists():
            path.write_text(prompt_line(session, f"Where does the {RARE_WORD} grow?", when))


def _generated(path: Path, name: str, *arguments: str) -> Home:
    if not (path / "expected.json").exists():
        note(f"generating a home of {name} in {path}")
        shutil.rmtree(path, ignore_errors=True)
        generator = Path(__file__).parents[1] / "make_history.py"
        run([sys.executable, generator, "--out", path, *arguments], {})
    return Home(path, name)


def history(work: Path, megabytes: int) -> Home:
    name = f"{megabytes / 1000:g} GB" if megabytes >= 1000 else f"{megabytes} MB"
    home = _generated(work / "homes" / str(megabytes), name, f"--megabytes={megabytes}")
    _plant_rare_word(home.path)
    return home


def short_sessions(work: Path, count: int) -> Home:
    path = work / "homes" / f"{count}-sessions"
    return _generated(path, f"{count:,} sessions", f"--short-sessions={count}")
