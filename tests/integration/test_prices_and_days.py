"""What a call costs, and the day it falls on."""

import json

import pytest
from harness import new_id
from harness.files import (
    append,
    claude_path,
    claude_reply,
    codex_path,
    codex_record,
    codex_start,
    codex_usage,
)

THOUSAND = {"input_tokens": 1000, "output_tokens": 1000}


def writes(total, five_minutes=None, one_hour=None):
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": total}
    if five_minutes is not None:
        split = {"ephemeral_5m_input_tokens": five_minutes, "ephemeral_1h_input_tokens": one_hour}
        usage["cache_creation"] = split
    return usage


def cost(machine, session):
    [row] = [r for r in machine.usage("--by", "session")["rows"] if r["session"] == session]
    return row["cost_usd"]


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        ("claude-sonnet-4-6", writes(30_000, 10_000, 20_000), 0.1575),
        ("claude-sonnet-4-6", writes(40_000, 10_000, 20_000), 0.195),
        ("claude-sonnet-4-6", writes(10_000), 0.0375),
        ("claude-opus-5", THOUSAND, 0.03),
        ("claude-opus-5", {**THOUSAND, "speed": "fast"}, 0.06),
        ("claude-opus-5", {**THOUSAND, "inference_geo": "us"}, 0.033),
        ("claude-opus-5", {**THOUSAND, "server_tool_use": {"web_search_requests": 2}}, 0.05),
        ("claude-haiku-4-5-20251001", THOUSAND, 0.006),
        ("claude-sonnet-4-5", {**THOUSAND, "cache_read_input_tokens": 199_000}, 0.0777),
        ("claude-sonnet-4-5", {**THOUSAND, "cache_read_input_tokens": 200_000}, 0.1485),
        ("claude-opus-5-9", THOUSAND, None),
    ],
)
def test_claude_prices(shared, session, model, usage, dollars):
    append(claude_path(shared.home, session), claude_reply(session, session, usage, model=model))
    assert cost(shared, session) == dollars
    [row] = shared.rows("tma1_llm_calls", session)
    assert row["cost_source"] == ("priced" if dollars else "unknown")
    assert row["cost_usd"] == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("fresh", "dollars"), [(260_000, 1.3325), (252_000, 0.65), (252_001, 1.292505)]
)
def test_the_whole_prompt_chooses_the_tier(shared, session, fresh, dollars):
    usage = codex_usage(fresh + 20_000, cached=20_000, output=1000, reasoning=600)
    record = codex_record(session, session, usage)
    append(codex_path(shared.home, session), *codex_start(session), record)
    assert cost(shared, session) == dollars


def test_each_call_of_a_session_has_its_own_speed(shared, session):
    for usage in (THOUSAND, {**THOUSAND, "speed": "fast"}):
        reply = claude_reply(session, new_id(), usage, model="claude-opus-5")
        append(claude_path(shared.home, session), reply)
    assert cost(shared, session) == 0.09


def test_the_users_prices_apply_to_calls_already_stored(daemon):
    known, unknown = new_id(), new_id()
    for session, model in ((known, "claude-opus-5"), (unknown, "acme")):
        reply = claude_reply(session, session, THOUSAND, model=model)
        append(claude_path(daemon.home, session), reply)

    def assert_costs(*dollars):
        daemon.sync()
        assert (cost(daemon, known), cost(daemon, unknown)) == dollars
        for table in ("tma1_llm_calls", "tma1_sessions"):
            stored = [daemon.rows(table, key)[0]["cost_usd"] or None for key in (known, unknown)]
            assert stored == pytest.approx(dollars), table

    assert_costs(0.03, None)
    prices = daemon.data / "prices.json"
    models = {"acme": {"input": 1, "output": 2}, "claude-opus-5": {"input": 10, "output": 10}}
    prices.write_text(json.dumps({"models": models}))
    assert_costs(0.02, 0.003)
    assert daemon.status()["warnings"] == []

    prices.write_text('{"models": ')
    daemon.sync()
    assert "prices.json" in json.dumps(daemon.status()["warnings"])
    assert cost(daemon, known) is not None

    prices.unlink()
    assert_costs(0.03, None)
    assert daemon.status()["warnings"] == []


def test_days_and_hours_are_local(daemon, session):
    times = ("01T03:59:59.999", "01T04:30:00", "02T04:30:00", "02T05:00:00", "02T05:29:59")
    replies = [claude_reply(session, new_id(), at=f"2026-11-{time}Z") for time in times]
    append(claude_path(daemon.home, session), *replies)

    def calls(key, zone, *args):
        rows = daemon.usage("--by", key, "--timezone", zone, *args)["rows"]
        return {row[key]: row["calls"] for row in rows}

    assert calls("day", "UTC") == {"2026-11-01": 2, "2026-11-02": 3}
    new_york = {"2026-10-31": 1, "2026-11-01": 2, "2026-11-02": 2}
    assert calls("day", "America/New_York") == new_york
    long_day = ("--since", "2026-11-01", "--until", "2026-11-01")
    assert calls("day", "America/New_York", *long_day) == {"2026-11-01": 2}
    assert calls("hour", "Asia/Kolkata") == {
        "2026-11-01T09:00+05:30": 1,
        "2026-11-01T10:00+05:30": 1,
        "2026-11-02T10:00+05:30": 3,
    }
