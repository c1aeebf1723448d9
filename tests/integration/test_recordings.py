"""Real runs of Claude Code and Codex give the model server's totals, however they arrive."""

import itertools
import os
import random
from collections import Counter

import pytest
from harness import GREPTIME, Machine
from harness.recordings import (
    AGENTS,
    CLAUDE,
    CLAUDE_ANSWERED,
    CODEX,
    reported_usage,
    steps,
    true_hook_counts,
    true_tool_calls,
    true_usage,
)

CHANNELS = ("files", "hooks", "otlp")
# With the first, these put each channel first and each pair both ways round. The long form has all.
OTHER_ORDERS = [("hooks", "files", "otlp"), ("otlp", "hooks", "files")]
if os.environ.get("TMA1_TEST_FAULTS"):
    OTHER_ORDERS = list(itertools.permutations(CHANNELS))[1:]
KNOWN_ONLY_FROM_HOOKS = {key for key, thread in CODEX["threads"].items() if not thread["rollouts"]}


def replay(machine, *channels, whole=False):
    """Each channel is stored before the next one begins."""
    deliveries = steps(machine, whole)
    for channel in channels:
        for deliver in deliveries[channel]:
            deliver()
        machine.sync()


def sums_by_session(machine, table, calls="calls", written="cache_write_tokens", where="1 = 1"):
    columns = (calls, "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens")
    sums = ", ".join(f"coalesce(sum({c}), 0) AS n{i}" for i, c in enumerate((*columns, written)))
    rows = machine.query(f"SELECT session_id, {sums} FROM {table} WHERE {where} GROUP BY 1")
    found = {row.pop("session_id"): tuple(row.values()) for row in rows}
    return {session: counts for session, counts in found.items() if any(counts)}


def assert_true_totals(machine, files_only=False):
    truth = true_usage(files_only)
    assert reported_usage(machine) == truth

    sessions = {}
    for (_, session, _), usage in truth.items():
        sessions.setdefault(session, Counter()).update(usage)
    sessions = {session: tuple(usage.values()) for session, usage in sessions.items()}
    for table in ("tma1_llm_calls", "tma1_usage_15m", "tma1_sessions"):
        assert sums_by_session(machine, table) == sessions, table
    counted = "CASE WHEN input_tokens + output_tokens > 0 THEN 1 ELSE 0 END"
    assert sums_by_session(machine, "tma1_messages", counted, "cache_creation_tokens") == sessions
    assert machine.count("tma1_messages", "message_type <> 'usage' AND input_tokens > 0") == 0

    ingest = machine.ingest()
    assert (ingest["dropped"], ingest["skipped_lines"], ingest["queued_rows"]) == (0, 0, 0)


def assert_true_tool_calls(machine):
    rows = machine.query("SELECT session_id, outcome FROM tma1_tool_calls")
    made = Counter(row["session_id"] for row in rows)
    failed = Counter(row["session_id"] for row in rows if row["outcome"] != "ok")
    assert {session: (made[session], failed[session]) for session in made} == true_tool_calls()
    assert "running" not in {row["outcome"] for row in rows}

    rows = machine.query("SELECT * FROM tma1_sessions WHERE tool_calls > 0")
    counts = {row["session_id"]: (row["tool_calls"], row["failed_tool_calls"]) for row in rows}
    assert counts == true_tool_calls()


def assert_no_hook_lost(machine):
    rows = machine.query("SELECT agent_source, event_type FROM tma1_hook_events")
    stored = Counter(tuple(row.values()) for row in rows)
    fired = true_hook_counts()
    # Rollouts tell of the other events too.
    for key in fired:
        if not key[1].startswith(("SessionStart", "Subagent", "PreToolUse", "PostToolUse")):
            assert stored[key] == fired[key], key
    for event in ("PreToolUse", "PostToolUse"):
        assert stored["claude_code", event] == fired["claude_code", event]


def snapshot(machine):
    """The merged rows, less what depends on the moment a hook was received."""
    tables = {}
    for table in ("tma1_llm_calls", "tma1_tool_calls", "tma1_messages"):
        rows = machine.query(f"SELECT * FROM {table}")
        for row in rows:
            if row["session_id"] in KNOWN_ONLY_FROM_HOOKS or row.get("source") == "hook":
                del row["ts"]
        tables[table] = rows
    return tables


def assert_same_rows(machine, reference):
    expected = snapshot(reference)
    for table, rows in snapshot(machine).items():
        ours, theirs = (Counter(tuple(r.items()) for r in x) for x in (rows, expected[table]))
        assert [dict(row) for row in ours - theirs] == [dict(row) for row in theirs - ours], table


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """A daemon that was given the files, then the hooks, then OTLP."""
    machine = Machine(tmp_path_factory.mktemp("replayed"), bool(GREPTIME))
    try:
        replay(machine.start(), *CHANNELS, whole=True)
        yield machine
    finally:
        faults = machine.close()
    assert not faults, "\n".join(faults)


def test_files_alone(machine):
    for agent in AGENTS:
        machine.add_recording(agent)
    machine.start()
    assert_true_totals(machine, files_only=True)
    assert_true_tool_calls(machine)
    costs = machine.query("SELECT request_id, cost_usd FROM tma1_llm_calls")
    costs = {row["request_id"]: row["cost_usd"] for row in costs}
    for call in CLAUDE_ANSWERED:
        if call["complete"] and call["seen_in"] != ["otlp_log"]:
            reported = call["agent_reported"]["cost_usd_micros"] / 1e6
            assert costs[call["request_id"]] == pytest.approx(reported, abs=1e-6)
    before = snapshot(machine)

    machine.restart().sync()
    assert machine.ingest()["bytes_read"] == 0
    assert snapshot(machine) == before


def test_otlp_alone_has_every_call_of_claude_code(daemon):
    replay(daemon, "otlp")
    found = {key: usage for key, usage in reported_usage(daemon).items() if key[0] != "codex"}
    assert found == {key: usage for key, usage in true_usage(False).items() if key[0] != "codex"}


def test_all_channels(replayed):
    assert_true_totals(replayed)
    assert_true_tool_calls(replayed)
    assert_no_hook_lost(replayed)


def test_each_claude_code_tool_call_has_its_own_row(replayed):
    rows = replayed.query("SELECT * FROM tma1_tool_calls WHERE agent_source = 'claude_code'")
    found = {
        row["tool_use_id"]: (row["tool_name"], row["agent_id"] or None, row["outcome"] != "ok")
        for row in rows
    }
    assert found == {
        tool["id"]: (tool["name"], call.get("agent_id"), tool["failed"])
        for call in CLAUDE_ANSWERED
        for tool in call.get("tools", [])
    }
    assert {row["outcome"] for row in rows} >= {"ok", "failed", "denied"}


def test_codex_requests_without_usage_are_rows_but_no_calls(replayed):
    where = "agent_source = 'codex' AND calls = 0"
    rows = replayed.query(f"SELECT * FROM tma1_llm_calls WHERE {where}")
    assert {row["status"] for row in rows} == {"error", "cancelled"}
    threads = CODEX["threads"].values()
    most = {thread["session_id"]: thread["requests_without_usage"] for thread in threads}
    found = Counter(row["session_id"] for row in rows)
    assert set(found) == set(+Counter(most)) and found <= Counter(most)


def test_each_claude_code_call_has_its_own_row(replayed):
    rows = replayed.query(
        "SELECT * FROM tma1_llm_calls WHERE agent_source = 'claude_code' AND calls = 1"
    )
    rows = {row["request_id"]: row for row in rows}
    assert set(rows) == {call["request_id"] for call in CLAUDE_ANSWERED}
    for call in CLAUDE_ANSWERED:
        row = rows[call["request_id"]]
        assert (row["agent_id"] or None) == call.get("agent_id")
        assert row["cache_write_1h_tokens"] == call["usage"]["cache_write_1h"]
        assert (row["status"] == "ok") == call["complete"]
        assert row["cost_source"] == "reported"
        reported = call["agent_reported"]["cost_usd_micros"] / 1e6
        assert row["cost_usd"] == pytest.approx(reported, abs=1e-6)


def test_a_failed_request_is_a_row_without_tokens(replayed):
    [session] = [key for key, truth in CLAUDE["sessions"].items() if not truth["all"]]
    rows = replayed.rows("tma1_llm_calls", session)
    assert 1 <= len(rows) <= CLAUDE["sessions"][session]["api_errors"]
    for row in rows:
        assert (row["status"], row["http_status"], row["calls"]) == ("error", 429, 0)
        assert not row["input_tokens"] and not row["output_tokens"]


def test_codex_subagents_belong_to_their_root(replayed):
    subagents = {key: x for key, x in CODEX["threads"].items() if "parent_thread_id" in x}
    assert subagents
    for thread, truth in subagents.items():
        rows = replayed.rows("tma1_llm_calls", truth["session_id"], where=f"agent_id = '{thread}'")
        assert len(rows) == sum(usage["calls"] for usage in truth["models"].values())
        assert replayed.rows("tma1_sessions", thread) == []


def test_a_model_without_a_price_is_unpriced(replayed):
    rows = {row["model"]: row for row in replayed.usage("--by", "model")["rows"]}
    assert rows["gpt-6.3-astra"]["unpriced_calls"] == CODEX["total"]["gpt-6.3-astra"]["calls"]
    assert rows["gpt-6.3-astra"]["cost_usd"] is None
    used = CODEX["total"]["gpt-5.5"]
    cost = (used["uncached_input"] * 5 + used["cache_read"] * 0.5 + used["output"] * 30) / 1e6
    assert rows["gpt-5.5"]["cost_usd"] == pytest.approx(cost)


@pytest.mark.parametrize("order", OTHER_ORDERS, ids="-".join)
def test_the_order_of_channels_does_not_show(daemon, replayed, order):
    replay(daemon, *order)
    assert_true_totals(daemon)
    assert_true_tool_calls(daemon)
    assert_same_rows(daemon, replayed)


def test_everything_twice_across_a_restart(daemon, replayed):
    replay(daemon, *CHANNELS)
    replay(daemon.restart(), *reversed(CHANNELS))
    assert_true_totals(daemon)
    assert_true_tool_calls(daemon)
    assert_same_rows(daemon, replayed)


@pytest.mark.parametrize(("seed", "kills"), [(1, 0), (2, 2), (3, 5)])
def test_shuffled_and_killed(daemon, replayed, seed, kills):
    chance = random.Random(seed)
    deliveries = list(itertools.chain(*steps(daemon).values()))
    chance.shuffle(deliveries)
    syncs = chance.sample(range(len(deliveries)), 4)
    deaths = chance.sample(range(len(deliveries)), kills)
    for index, deliver in enumerate(deliveries):
        deliver()
        if index in syncs:
            daemon.sync()
        if index in deaths:
            daemon.kill()
            daemon.start()
    daemon.sync()
    assert_no_hook_lost(daemon)
    assert_true_totals(daemon)
    assert_true_tool_calls(daemon)
    assert_same_rows(daemon, replayed)
