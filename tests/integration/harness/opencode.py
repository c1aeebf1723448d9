"""An OpenCode database in the recording's schema, written as OpenCode writes it."""

import json
import shutil
import sqlite3

from .files import START, new_id
from .machine import FIXTURES

FOLDER = ".local/share/opencode"
START_MS = int(START.timestamp()) * 1000


def reply(tokens, at=1, **extra):
    """An assistant's message of (input, output, reasoning); with None, one that has just begun."""
    counts = dict(zip(("input", "output", "reasoning"), tokens or (0, 0, 0), strict=True))
    time = {"created": START_MS + at}
    if tokens:
        time["completed"] = START_MS + at + 1
    return {
        "role": "assistant",
        "modelID": "gpt-4.1",
        "cost": 0,
        "tokens": {**counts, "cache": {"read": 0, "write": 0}},
        "time": time,
        **extra,
    }


class Database:
    """The writer never waits, so it fails at any lock that a reader holds."""

    def __init__(self, path, journal="WAL"):
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name("unfinished")
        shutil.copyfile(FIXTURES / "opencode" / "home" / FOLDER / "opencode.db", unfinished)
        with sqlite3.connect(unfinished) as setup:
            setup.executescript(
                "DELETE FROM part; DELETE FROM message; DELETE FROM session;"
                f"PRAGMA journal_mode = {journal}"
            )
        setup.close()
        unfinished.replace(path)
        self.db = sqlite3.connect(path, timeout=0, isolation_level=None)
        self.db.execute("PRAGMA synchronous = OFF")
        self.clock = START_MS

    def put(self, table, **values):
        self.clock += 1
        values = {"id": new_id(), "time_created": self.clock, **values, "time_updated": self.clock}
        updates = ", ".join(f"{name} = excluded.{name}" for name in values)
        self.db.execute(
            f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
            f" ON CONFLICT (id) DO UPDATE SET {updates}",
            list(values.values()),
        )
        return values["id"]

    def session(self, at=0, version="1.19.5", **values):
        names = {"project_id": "p", "slug": "s", "directory": "/work/shop", "title": "Work"}
        return self.put("session", **names, **values, version=version, time_created=START_MS + at)

    def message(self, session, data, **values):
        return self.put("message", session_id=session, data=json.dumps(data), **values)

    def part(self, session, message, data, **values):
        values.update(session_id=session, message_id=message, data=json.dumps(data))
        return self.put("part", **values)
