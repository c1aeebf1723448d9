"""One run of the comparison: its settings, and the imports that several rows start from."""

import json
import shutil
import tempfile
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from . import peers, tma1
from .homes import Home, short_sessions
from .peers import Agentsview
from .process import Cost, disk_of, typical
from .report import note
from .tma1 import Tma1

CCUSAGE_RUNS = 3
MANY_SESSIONS = 15_000


@dataclass
class Import:
    cost: Cost
    disk: int


@dataclass
class Bench:
    build: Path
    work: Path
    """Kept between runs."""
    scratch: Path
    homes: list[Home]
    """From the smallest to the largest, on which targets are judged."""
    greptime: Path | None
    with_peers: bool
    reuses_peer_import: bool
    _ours: dict[Home, tuple[Tma1, Import]] = field(default_factory=dict)
    _theirs: dict[Home, tuple[Agentsview, Import]] = field(default_factory=dict)
    _ccusage: dict[Home, Cost] = field(default_factory=dict)

    @property
    def peer_homes(self) -> list[Home]:
        return self.homes if self.with_peers else []

    @cached_property
    def many_sessions(self) -> tuple[Tma1, Home]:
        """Imported by the first daemon that a row starts on it."""
        home = short_sessions(self.work, MANY_SESSIONS)
        return self.new_tma1(home.path), home

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def new_tma1(self, home: Path | None = None) -> Tma1:
        """With an empty data directory, and unless given one an empty home."""
        return Tma1(self.build, home or self.new_folder(), self.new_folder(), self.greptime)

    def imported_tma1(self, home: Home) -> tuple[Tma1, Import]:
        if home not in self._ours:
            note(f"tma1 imports {home.name}")
            home.seconds_to_read()
            ours = self.new_tma1(home.path)
            self._ours[home] = ours, Import(ours.run("sync"), disk_of(ours.data))
            home.check("tma1", tma1.totals(ours.usage_by_day()))
        return self._ours[home]

    def imported_agentsview(self, home: Home) -> tuple[Agentsview, Import]:
        if home not in self._theirs:
            folder = self.work / "agentsview-data" / home.path.name
            theirs = Agentsview(self.work, home.path, folder / "data")
            figures = folder / "import.json"
            if not (self.reuses_peer_import and figures.exists()):
                note(f"agentsview imports {home.name}")
                shutil.rmtree(folder, ignore_errors=True)
                theirs.data.mkdir(parents=True)
                home.seconds_to_read()
                done = Import(theirs.run_alone("sync"), disk_of(theirs.data))
                figures.write_text(json.dumps(asdict(done)))
            kept = json.loads(figures.read_text())
            self._theirs[home] = theirs, Import(Cost(**kept["cost"]), kept["disk"])
        return self._theirs[home]

    def ccusage(self, home: Home) -> Cost:
        """It keeps nothing, so its first report costs the same as any other."""
        if home not in self._ccusage:
            home.seconds_to_read()
            cost = typical(lambda: peers.ccusage_by_day(self.work, home.path), CCUSAGE_RUNS)
            home.check("ccusage", peers.totals(cost))
            self._ccusage[home] = cost
        return self._ccusage[home]
