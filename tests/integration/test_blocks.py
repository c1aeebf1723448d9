"""The windows of plans' limits. Each test has a month of its own in one daemon."""

import json
from datetime import datetime

import pytest
from harness import new_id
from harness.files import (
    append,
    claude_path,
    claude_reply,
    codex_line,
    codex_path,
    codex_record,
    codex_start,
    codex_usage,
)

# At $15 for a million tokens of output, with either model.
COSTS_1_50 = {"input_tokens": 0, "output_tokens": 100_000}


def claude_calls(machine, *times, model="claude-sonnet-4-6"):
    session = new_id()
    lines = [claude_reply(session, new_id(), COSTS_1_50, at=at, model=model) for at in times]
    append(claude_path(machine.home, session), *lines)


def codex_calls(machine, *times):
    thread = new_id()
    lines = [codex_record(thread, new_id(), codex_usage(0, output=100_000), at=at) for at in times]
    return append(codex_path(machine.home, thread), *codex_start(thread, times[0]), *lines)


def report(at, percent, resets=None, **more):
    window = {"used_percent": percent, "window_minutes": 300, **more}
    if resets:
        window["resets_at"] = int(datetime.fromisoformat(resets).timestamp())
    limits = {"primary": window, "secondary": None, "plan_type": "pro"}
    return codex_line("event_msg", at, type="token_count", info=None, rate_limits=limits)


def blocks(machine, at, *flags, minutes=300):
    found = json.loads(machine.run("blocks", "--json", "--at", at, *flags).stdout)["blocks"]
    return [block for block in found if block["window_minutes"] == minutes]


def outline(found):
    return [(b["source"], b["start"][8:19], b["end"][8:19], b["calls"]) for b in found]


def test_an_estimate_opens_at_the_hour_of_its_first_call(shared):
    day = "2025-01-10T"
    times = ("09:40:00", "13:59:59.999", "14:00:00", "20:20:00", "21:05:00", "21:16:00")
    claude_calls(shared, *(f"{day}{time}Z" for time in times))
    at = f"{day}21:15:00Z"
    found = blocks(shared, at)
    assert outline(found) == [
        ("estimated", "10T09:00:00", "10T14:00:00", 2),
        ("estimated", "10T14:00:00", "10T19:00:00", 1),
        ("estimated", "10T20:00:00", "11T01:00:00", 2),
    ]
    assert [(block["active"], block["cost_usd"]) for block in found] == [
        (False, 3),
        (False, 1.5),
        (True, 3),
    ]
    assert not any("used_percent" in block for block in found)
    # $3 in the hour since 20:15, and 3.75 hours to go.
    burn = {"tokens_per_minute": 200_000 / 60, "usd_per_hour": 3, "projected_usd": 14.25}
    assert found[2]["burn"] == pytest.approx({"minutes": 60, **burn})
    week = blocks(shared, at, "--active", minutes=10080)
    assert outline(week) == [("estimated", "10T09:00:00", "17T09:00:00", 5)]

    shown = shared.run("blocks", "--at", at, "--active", env={"TZ": "Asia/Kolkata"}).stdout
    assert "2025-01-11 01:30  2025-01-11 06:30  estimate" in shown
    assert "estimated to end in 3h 45m" in shown
    assert "$3.00 an hour; at this pace $14.25 by its end" in shown
    early = shared.run("blocks", "--at", f"{day}09:45:00Z", "--active").stdout
    assert "an hour.\n" in early
    assert "at this pace" not in early


def test_a_reported_window_takes_the_calls_between_its_edges(shared):
    day = "2025-02-10T"
    times = ("10:07:29", "10:07:30", "11:00:00", "15:07:29", "15:07:30")
    rollout = codex_calls(shared, *(f"{day}{time}Z" for time in times))
    resets = f"{day}15:07:30Z"
    append(rollout, report(f"{day}10:08:00Z", 1, resets), report(f"{day}11:00:01Z", 40, resets))
    assert outline(blocks(shared, f"{day}16:00:00Z")) == [
        ("estimated", "10T10:00:00", "10T10:07:30", 1),
        ("reported", "10T10:07:30", "10T15:07:30", 3),
        ("estimated", "10T15:07:30", "10T20:00:00", 1),
    ]
    # 40% in its first hour leaves an hour and a half.
    [block] = blocks(shared, f"{day}11:07:30Z", "--active")
    assert (block["used_percent"], block["plan"], block["cost_usd"]) == (40, "pro", 3)
    assert block["burn"]["full_at"] == f"{day}12:37:30.000Z"
    [block] = blocks(shared, f"{day}10:30:00Z", "--active")
    assert block["used_percent"] == 1
    assert "full_at" not in block["burn"]
    shown = shared.run("blocks", "--at", f"{day}11:07:30Z").stdout
    assert "Codex, 5 hours: 40% used as of 2025-02-10 11:00; resets in 4h 0m" in shown
    assert "the limit is reached at 2025-02-10 12:37" in shown


def test_wavering_reset_times_are_one_window_and_an_early_reset_ends_it(shared):
    day = "2025-03-10T"
    append(
        codex_calls(shared, f"{day}10:30:00Z", f"{day}12:30:00Z"),
        report(f"{day}10:30:00Z", 12.5, window_minutes=299, resets_in_seconds=16_203),
        report(f"{day}11:00:00Z", 12, window_minutes=299, resets_in_seconds=14_400),
        report(f"{day}12:30:00Z", 2, f"{day}17:20:00Z"),
    )
    found = blocks(shared, f"{day}13:00:00Z")
    assert outline(found) == [
        ("reported", "10T10:00:00", "10T12:20:00", 1),
        ("reported", "10T12:20:00", "10T17:20:00", 1),
    ]
    assert [block["used_percent"] for block in found] == [12.5, 2]


def test_an_unknown_price_is_no_cost_of_zero(shared):
    claude_calls(shared, "2025-04-10T10:00:00Z", model="claude-unheard-of")
    [block] = blocks(shared, "2025-04-10T11:00:00Z")
    assert (block["cost_usd"], block["unpriced_calls"]) == (None, 1)
    assert block["burn"]["usd_per_hour"] is None
    assert blocks(shared, "2025-04-10T11:00:00Z", "--agent", "codex") == []


@pytest.mark.parametrize(
    ("flag", "value"), [("since", "2025-02-30"), ("at", "noon"), ("agent", "x")]
)
def test_a_bad_flag_is_refused(shared, flag, value):
    result = shared.run("blocks", f"--{flag}", value, check=False)
    assert result.returncode == 1
    assert f"'{value}'" in result.stderr
    if flag != "since":
        assert shared.http("GET", f"/api/blocks?{flag}={value}").status == 400
