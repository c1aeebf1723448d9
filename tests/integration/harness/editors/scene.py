"""What every editor's scene is made of."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

from ..files import new_id

START_MS = 1_780_000_000_000
MODEL = "claude-sonnet-4-5"
THOUGHT, COMMAND, OUTPUT, REPLY = "Try the tests", "make test", "no rule for test", "It is fixed"
# Of no shape that masking knows, so that it would be stored if it were read.
CREDENTIAL = "plantedmarmalade"
LINUX, MACOS = ".config", "Library/Application Support"


@dataclass
class Chat:
    id: str = field(default_factory=new_id)

    def __post_init__(self):
        self.word = "w" + hashlib.sha256(self.id.encode()).hexdigest()[:12]
        self.folder = f"/work/c++ & é {self.word}"
        self.uri = "file://" + quote(self.folder, safe="/+&")
        self.file = f"{self.folder}/app.c"
        self.prompt = f"Mend the {self.word}"
        self.title = f"Mending {self.word}"
        self.run, self.edit = f"run_{self.word}", f"edit_{self.word}"


def iso(seconds=0):
    return datetime.fromtimestamp(START_MS / 1000 + seconds, UTC).isoformat()


def text(value):
    return {"type": "text", "text": value}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


class Store:
    def __init__(self, path, schema):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;")
        for table in schema:
            self.db.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    def put(self, table, **row):
        values = [json.dumps(v) if isinstance(v, dict | list) else v for v in row.values()]
        marks = ", ".join("?" * len(row))
        self.db.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", values)

    def close(self):
        self.db.close()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def proto(fields):
    """A message from {number: value}; a list repeats a field."""
    encoded = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                encoded += varint(number << 3) + varint(value)
                continue
            data = proto(value) if isinstance(value, dict) else value
            data = data.encode() if isinstance(data, str) else data
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def editor_state(path, *more):
    pair = "(key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"
    store = Store(path, [f"ItemTable {pair}", f"cursorDiskKV {pair}", *more])
    store.put("ItemTable", key="cursorAuth/accessToken", value=CREDENTIAL)
    return store
