"""The home being written: its clock, its true totals, and made-up text and ids."""

import json
import os
import random
import re
import uuid
from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from typing import Any

Row = dict[str, Any]

ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
WORDS = re.findall(
    r"\w+",
    """the a to of and in is that it for with this on not when we should test file error value
    return cache user request fix add check build call order price total queue retry token index
    query handler config parse stream buffer timeout session account payment schema migrate deploy
    worker socket lock empty missing before after café 日本語""",
)
SYLLABLES = [
    consonant + rest
    for consonant in "bcdfghklmnprstvz"
    for rest in ("a", "e", "i", "o", "u", "ar", "en", "ol")
]
CODE_FORMS = [
    "def {0}_{1}(self, {2}, {3}=None):",
    '    if not {0}.{1}: raise ValueError("{2} {3}")',
    "\treturn {0}_{1}[{n}];",
    "const {0} = await {1}.{2}({{ {3}: {n} }});",
    "static int {0}_{1}(struct {2} *{3}) {{",
    "}}",
    "    // {0} {1} {2} {3}",
    "from {0}.{1} import {2}",
    "\tfor (size_t i = 0; i < {0}->{1}; i++)",
    '    {0} = re.split(r"\\s+", {1}.{2})',
]
LOG_FORMS = [
    "✓ test_{0}_{1} ({n} ms)",
    "src/{0}/{1}.c:{n}: warning: unused '{2}'",
    "\x1b[32mINFO\x1b[0m {0} {1}={n} {2} {3}",
]


class Home:
    def __init__(self, out: Path, seed: int, end: float) -> None:
        self.out = out
        self.end = end
        self.clock = end
        self.size = 0
        self.rng = random.Random(seed)
        self.totals: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self.vocabulary = WORDS + [self._invent_word() for _ in range(20_000)]
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self.vocabulary) + 1)))
        self.code = [self._fill(CODE_FORMS) for _ in range(60_000)]
        self.log = [self._fill(LOG_FORMS) for _ in range(60_000)]

    def _invent_word(self) -> str:
        return "".join(self.rng.choices(SYLLABLES, k=self.rng.randint(2, 4)))

    def _fill(self, forms: list[str]) -> str:
        return self.rng.choice(forms).format(*self.words(4), n=self.skew(40, 9999))

    def skew(self, median: int, most: int) -> int:
        """A count with a long tail."""
        return min(most, 1 + int(median * self.rng.lognormvariate(0, 1.2)))

    def words(self, count: int) -> list[str]:
        return self.rng.choices(self.vocabulary, cum_weights=self._zipf, k=count)

    def word(self) -> str:
        return self.words(1)[0]

    def prose(self, median_words: int) -> str:
        return " ".join(self.words(2 + self.skew(median_words, 2000))).capitalize() + "."

    def tool_output(self, pool: list[str]) -> str:
        """Lines from `pool`; rarely, megabytes of them."""
        is_huge = self.rng.random() < 1 / 1500
        lines = self.rng.randint(10_000, 75_000) if is_huge else self.skew(25, 2000)
        return "\n".join(self.rng.choices(pool, k=lines))

    def token(self, prefix: str, length: int = 24) -> str:
        return prefix + self.rng.randbytes(length).hex()[:length]

    def uuid(self, version: int = 4) -> str:
        if version == 4:
            bits = self.rng.getrandbits(128)
        else:
            bits = int(self.clock * 1000) << 80 | self.rng.getrandbits(80)
        bits &= ~(0xF << 76 | 3 << 62)
        return str(uuid.UUID(int=bits | version << 76 | 2 << 62))

    def has_time(self) -> bool:
        return self.clock < self.end

    def tick(self, median_ms: int) -> str:
        """Lets some time pass, and returns the time stamp."""
        self.clock = min(self.end, self.clock + self.skew(median_ms, 3_600_000) / 1000)
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds")
        return stamp.replace("+00:00", "Z")

    def save(self, name: str, rows: list[Row]) -> None:
        path = self.out / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self.size += path.write_bytes("".join(ENCODER.encode(row) + "\n" for row in rows).encode())
        os.utime(path, (self.clock, self.clock))
