"""A data directory that an earlier release wrote opens whole, and one from a later is refused."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest
from harness import FIXTURES
from harness.recordings import AGENTS, reported_usage, steps, true_tool_calls, true_usage

pytestmark = pytest.mark.builtin

RELEASES = sorted((FIXTURES / "releases").glob("*.tar.xz"))


def unpack(machine, archive):
    with tarfile.open(archive) as files:
        files.extractall(machine.data)
    return machine


def tool_calls(machine):
    rows = machine.query("SELECT session_id, tool_calls, failed_tool_calls FROM tma1_sessions")
    found = {row["session_id"]: (row["tool_calls"], row["failed_tool_calls"]) for row in rows}
    return {session: counts for session, counts in found.items() if counts[0]}


def row_counts(path):
    with closing(sqlite3.connect(path)) as store:
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'tma1_%s'"
        names = [name for (name,) in store.execute(listed)]
        return {name: store.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


@pytest.mark.parametrize("archive", RELEASES, ids=lambda path: path.name)
def test_it_opens_whole_and_its_sources_add_nothing(machine, archive):
    unpack(machine, archive)
    stored = row_counts(machine.data / "data" / "store.db")
    machine.start()
    assert reported_usage(machine) == true_usage(files_only=False)
    machine.sync()
    assert tool_calls(machine) == true_tool_calls()
    for table in ("tma1_llm_calls", "tma1_tool_calls", "tma1_messages", "tma1_hook_events"):
        assert machine.count(table, "session_id <> 'spooled'") == stored[table] > 0
    assert [row["event_type"] for row in machine.rows("tma1_hook_events", "spooled")] == [
        "UserPromptSubmit"
    ]

    for key in ("subagent", "purpose"):
        assert machine.usage("--by", key)["total"] == machine.usage()["total"]

    settings = machine.http("GET", "/api/settings").json()
    assert settings["query_concurrency"] == 3
    assert "context_pressure=notify" in settings["rules"]
    (budget,) = json.loads(machine.run("budget", "list", "--json").stdout)["budgets"]
    assert (budget["period"], budget["usd"]) == ("month", 250)

    for agent in AGENTS:
        machine.add_recording(agent)
    for deliver in steps(machine)["otlp"]:
        deliver()
    machine.sync()
    assert reported_usage(machine) == true_usage(files_only=False)
    assert tool_calls(machine) == true_tool_calls()


@pytest.mark.parametrize(
    ("name", "change", "complaint"),
    [
        ("state.db", "PRAGMA user_version = 99", "state.db': its format is version 99"),
        ("data/store.db", "PRAGMA user_version = 99", "store.db': it has format 99"),
        ("data/store.db", "UPDATE tma1_schema_version SET version = 99", "schema version 99"),
    ],
)
def test_a_newer_format_is_refused_by_name(machine, name, change, complaint):
    path = unpack(machine, RELEASES[0]).data / name
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(change)
    stored = row_counts(machine.data / "data" / "store.db")
    result = machine.run("usage", check=False)
    assert result.returncode == 1
    assert complaint in result.stderr
    assert row_counts(machine.data / "data" / "store.db") == stored
