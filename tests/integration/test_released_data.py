"""A data directory that an earlier release wrote opens whole, and one from a later is refused."""

import json
import sqlite3
import tarfile
from contextlib import closing
from urllib.parse import urlencode

import pytest
from harness import FIXTURES, traces
from harness.files import CWD, append, claude_path
from harness.knowledge import Owner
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
    return {key: counts for key, counts in found.items() if counts[0] and key != "waiting"}


def recorded_usage(machine):
    return {key: usage for key, usage in reported_usage(machine).items() if key[1] != "waiting"}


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
    assert recorded_usage(machine) == true_usage(files_only=False)
    machine.sync()
    assert tool_calls(machine) == true_tool_calls()
    for table in ("tma1_llm_calls", "tma1_tool_calls", "tma1_messages", "tma1_hook_events"):
        assert machine.count(table, "session_id NOT IN ('spooled', 'waiting')") == stored[table] > 0
    assert [row["event_type"] for row in machine.rows("tma1_hook_events", "spooled")] == [
        "UserPromptSubmit"
    ]

    commands = machine.query("SELECT session_id, command FROM tma1_tool_calls WHERE command <> ''")
    query = urlencode({"query": commands[0]["command"][:200], "since_min": "all", "limit": 10})
    assert commands[0]["session_id"] in str(machine.http("GET", f"/api/search?{query}").json())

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
    assert recorded_usage(machine) == true_usage(files_only=False)
    assert tool_calls(machine) == true_tool_calls()


def assert_knows_the_zoo(machine):
    owner = Owner(machine)
    briefing = owner.get("briefing", project="zoo")["briefing"]
    assert all(text in briefing for text in ("needs water", "Feed the walrus", "is hungry"))
    assert "tusks" in str(owner.get("recall", query="walrus", project="zoo"))
    assert "Then rest" in str(owner.get("tasks", project="zoo"))
    (seen,) = json.loads(machine.run("docket", "list", "--json").stdout)["observations"]
    assert (seen["observation"], seen["class"]) == ("It broke", "bug")
    owners = machine.query('SELECT DISTINCT host, "user" FROM tma1_llm_calls')
    assert owners == [{"host": "laptop", "user": "dev"}]


def test_knowledge_prices_queued_rows_and_what_was_forgotten_carry_over(machine):
    unpack(machine, FIXTURES / "releases" / "2.tar.xz")
    append(claude_path(machine.home, "gone"), *traces.conversation("gone", CWD, "penguin"))
    machine.start().sync()
    assert_knows_the_zoo(machine)
    assert machine.spent("gone", "waiting") == [(0, 0, 0), (2, 20, 40)]
    calls = machine.rows("tma1_llm_calls", "waiting", "cost_usd")
    assert [call["cost_usd"] for call in calls] == [pytest.approx((10 * 2 + 20 * 12) / 1e6)] * 2
    assert len(machine.rows("tma1_tool_calls", "waiting")) == 2
    assert len(machine.rows("tma1_hook_events", "waiting", where="event_type = 'Stop'")) == 1
    assert "waiting" in machine.run("search", "--json", "seal").stdout
    assert machine.ingest()["dropped"] == 0


def test_an_earlier_export_is_imported_whole(machine):
    machine.run("import", FIXTURES / "releases" / "2-export.tar.gz")
    machine.start().sync()
    assert_knows_the_zoo(machine)
    assert machine.spent("gone") == (2, 20, 40)
    assert len(machine.rows("tma1_tool_calls", "gone")) == 6
    assert len(machine.rows("tma1_hook_events", "gone", where="event_type = 'Notification'")) == 1
    assert "gone" in machine.run("search", "--json", "penguin").stdout
    assert machine.count("opentelemetry_traces") == 1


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
