"""Writes each fuzz target's first inputs, from tests/fixtures: seeds.py FOLDER."""

import gzip
import hashlib
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import zoneinfo
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

TESTS = Path(__file__).resolve().parent.parent
FIXTURES = TESTS / "fixtures"
MAX_BYTES = 16_000
SIGNALS = ("traces", "logs", "metrics")
SOURCES_SQL = "".join(path.read_text() for path in (TESTS.parent / "sql/sources").iterdir())
READ_TABLES = set(re.findall(r"(?:FROM|JOIN)\s+(\w+)", SOURCES_SQL))
# The folder in a home that tells whose file it is.
OWNERS = {
    ".claude": "claude_code",
    ".codex": "codex",
    ".copilot": "copilot_cli",
    "antigravity": "antigravity",
    "Antigravity": "antigravity",
    ".gemini": "gemini_cli",
    ".openclaw": "openclaw",
    "opencode": "opencode",
    "Cursor": "cursor",
    ".cursor": "cursor",
    "Code": "vscode",
    "zed": "zed",
    "devin": "devin",
    "goose": "goose",
}
# Editors have no recordings, so the integration tests' writers make their files.
WRITE_EDITORS = """
import pathlib, sys
from harness import editors
for name in "cursor cursor_cli vscode zed devin antigravity goose".split():
    getattr(editors, "write_" + name)(pathlib.Path(sys.argv[1]), editors.Chat("chat"))
editors.write_vscode(pathlib.Path(sys.argv[1]), editors.Chat("chat"), ".json")
"""


def shorten(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: shorten(member) for name, member in value.items()}
    if isinstance(value, list):
        return [shorten(element) for element in value[:40]]
    return value[:300] if isinstance(value, str) else value


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def short_lines(path: Path) -> list[bytes]:
    return [encode(shorten(json.loads(line))) + b"\n" for line in path.read_bytes().splitlines()]


def windows(lines: list[bytes], size: int) -> Iterator[bytes]:
    """Runs of lines, each after the file's first, which often names the session."""
    for start in range(1, max(len(lines), 2), size):
        yield b"".join(lines[:1] + lines[start : start + size])


def agent_files(*patterns: str) -> Iterator[tuple[bytes, Path]]:
    with tempfile.TemporaryDirectory() as editors:
        environment = {"TMA1_BUILD_DIR": editors}
        command = [sys.executable, "-B", "-c", WRITE_EDITORS, editors]
        subprocess.run(command, cwd=TESTS / "integration", env=environment, check=True)
        for home in [*FIXTURES.glob("*/home"), Path(editors)]:
            for path in (path for pattern in patterns for path in home.rglob(pattern)):
                name = path.relative_to(home)
                owner = next(agent for folder, agent in OWNERS.items() if folder in name.parts)
                yield f"{owner} {name}".encode(), path


def transcripts() -> Iterator[bytes]:
    for heading, path in agent_files("*.jsonl", "*.record", "chat.json"):
        for window in windows(short_lines(path), 4):
            yield heading + b"\n" + window


def cell(value: object) -> bytes:
    if isinstance(value, bytes):
        return b"b" + value
    if value is None:
        return b"n"
    return (f"i{value}" if isinstance(value, int) else f"t{value}").encode()


def dump(path: Path, start: int, count: int) -> bytes:
    """In the form that fuzz_databases.c describes."""
    dumped = []
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        for table in sorted({name for (name,) in db.execute(tables)} & READ_TABLES):
            cursor = db.execute(f'SELECT * FROM "{table}"')
            rows = cursor.fetchall()
            names = [table, *(column[0] for column in cursor.description)]
            if rows:
                dumped.append(b"T" + "\t%%".join(names).encode())
            for row in rows[start : start + count] or rows[:count]:
                dumped.append(b"R" + b"\t%%".join(cell(value)[:1500] for value in row))
    return b"\n%%".join(dumped)


def databases() -> Iterator[bytes]:
    for heading, path in agent_files("*.db", "*.sqlite", "*.vscdb"):
        for start, count in [(0, 20), *((start, 3) for start in range(0, 60, 3))]:
            yield heading + b"\n%%" + dump(path, start, count)


def hooks() -> Iterator[bytes]:
    for folder, source in (("claude-code", b"claude_code"), ("codex", b"codex")):
        for window in windows(short_lines(FIXTURES / folder / "hooks.jsonl"), 2):
            yield source + b"\n" + window


def otlp_items(request: dict[str, Any]) -> Iterator[bytes]:
    """A JSON request for each of its spans, log records or metrics."""
    for outer, resources in request.items():
        for resource in resources:
            inner = next(name for name in resource if name.startswith("scope"))
            for scope in resource[inner]:
                listed = next(name for name, value in scope.items() if isinstance(value, list))
                for item in scope[listed][:30]:
                    one = resource | {inner: [scope | {listed: [item]}]}
                    yield encode(shorten({outer: [one]}))


def otlp() -> Iterator[bytes]:
    for path in FIXTURES.rglob("otlp/*"):
        for kind in (kind for kind, signal in enumerate(SIGNALS) if signal in path.name):
            body = path.read_bytes()
            body = gzip.decompress(body) if path.suffix == ".gz" else body
            if ".json" in path.suffixes:
                yield from (bytes([kind | 4]) + item for item in otlp_items(json.loads(body)))
            else:
                yield bytes([kind]) + body


def sql() -> Iterator[bytes]:
    for line in (FIXTURES / "greptimedb/exchanges.jsonl").read_text().splitlines():
        request = json.loads(line)["request"]
        fields = parse_qs(request.get("body") or request["path"].partition("?")[2])
        yield from (statement.encode() for statement in fields.get("sql", []))


def mcp() -> Iterator[bytes]:
    for path in FIXTURES.glob("*/mcp-requests.jsonl"):
        yield from short_lines(path)


def texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for member in value.values():
            yield from texts(member)
    elif isinstance(value, str):
        yield value


def commands() -> Iterator[bytes]:
    for path in FIXTURES.glob("*/hooks.jsonl"):
        for hook in map(json.loads, path.read_text().splitlines()):
            for name in ("tool_input", "tool_response", "error"):
                yield from (text.encode()[:2000] for text in texts(hook.get(name)))


def formats() -> Iterator[bytes]:
    for folder in zoneinfo.TZPATH:
        for name in ("UTC", "Asia/Kathmandu", "Australia/Lord_Howe"):
            if (path := Path(folder, name)).exists():
                yield b"z" + path.read_bytes()


def json_values() -> Iterator[bytes]:
    yield from short_lines(FIXTURES / "claude-code/hooks.jsonl")[:40]


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "transcripts": transcripts,
    "hooks": hooks,
    "otlp": otlp,
    "sql": sql,
    "json": json_values,
    "mcp": mcp,
    "databases": databases,
    "commands": commands,
    "formats": formats,
}


def main() -> None:
    for target, make in SEEDS.items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in make():
            if len(seed) <= MAX_BYTES:
                (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
