"""Budgets: their sums, their file, and what a hook is told."""

import json
from datetime import UTC, datetime

import pytest
from harness import new_id, wait_until
from harness.agent import Agent
from harness.files import append, claude_path, claude_reply

NOTICE = "tma1 budget — "
TOOL = {"tool_name": "Bash", "tool_input": {"command": "true"}}


def spend(machine, cwd, cents, at=None, session=None):
    """With Haiku, 2,000 tokens of output cost a cent."""
    session = session or new_id()
    usage = {"input_tokens": 0, "output_tokens": cents * 2000}
    at = at or datetime.now(UTC).isoformat()
    reply = claude_reply(session, new_id(), usage, at, "claude-haiku-4-5", cwd=cwd)
    append(claude_path(machine.home, session), reply)


def listed(machine, project, query=""):
    budgets = machine.http("GET", f"/api/budgets{query}").json()["budgets"]
    return [budget for budget in budgets if budget.get("project") == project]


def spend_and_settle(agent, cents):
    spend(agent.machine, agent.cwd, cents, session=agent.session)
    assert agent.machine.http("POST", "/api/sync").status == 200
    return listed(agent.machine, agent.cwd)


def put(machine, **budget):
    reply = machine.http("POST", "/api/budgets", budget)
    assert reply.status == 200, reply.body


def midday_zone():
    """A zone in which no day ends while the test runs."""
    return f"{12 - datetime.now(UTC).hour:+03}:00"


@pytest.mark.parametrize(
    ("period", "zone", "start", "end"),
    [
        ("day", "America/New_York", "2025-03-09T05:00", "2025-03-10T04:00"),  # 23 hours
        ("day", "America/New_York", "2025-11-02T04:00", "2025-11-03T05:00"),  # 25 hours
        ("day", "Australia/Lord_Howe", "2025-10-04T13:30", "2025-10-05T13:00"),  # 23.5 hours
        ("day", "Asia/Kolkata", "2025-06-01T18:30", "2025-06-02T18:30"),
        ("week", "Europe/Paris", "2025-03-23T23:00", "2025-03-30T22:00"),
        ("month", "Asia/Kathmandu", "2024-01-31T18:15", "2024-02-29T18:15"),
        ("month", "America/St_Johns", "2024-12-01T03:30", "2025-01-01T03:30"),
    ],
)
def test_a_period_is_local_and_exact(shared, period, zone, start, end):
    def at(minute, ms):
        edge = datetime.fromisoformat(minute + "Z").timestamp()
        return datetime.fromtimestamp(edge + ms / 1000, UTC).isoformat()[:-6] + "Z"

    project = f"/home/dev/{new_id()}"
    for cents, time in ((1, at(start, -1)), (2, at(start, 0)), (4, at(end, -1)), (8, at(end, 0))):
        spend(shared, project, cents, time)
    spend(shared, project + "-other", 16, at(start, 0))
    put(shared, period=period, usd=0.08, project=project, timezone=zone)
    assert shared.http("POST", "/api/sync").status == 200
    for moment in (at(start, 0), at(end, -1)):
        [budget] = listed(shared, project, f"?at={moment}")
        assert (budget["start"][:16], budget["end"][:16]) == (start, end)
        assert (budget["spent_usd"], budget["used_percent"], budget["state"]) == (0.06, 75, "ok")


@pytest.mark.parametrize(("source", "period"), [("claude_code", "session"), ("codex", "day")])
def test_each_threshold_is_told_once(shared, source, period):
    agent = Agent(shared, source=source)
    put(shared, period=period, usd="1", project=agent.cwd, timezone=midday_zone())
    assert spend_and_settle(agent, 79)[0]["state"] == "ok"
    assert NOTICE not in agent.prompt()

    assert spend_and_settle(agent, 1)[0]["state"] == "warning"
    assert NOTICE not in Agent(shared, source=source).prompt(), "it is another project's"
    assert NOTICE not in agent.hook("PostToolUse", agent_id="helper", **TOOL)
    assert f"{NOTICE}$0.80 of the $1.00 budget" in agent.run("true")
    assert NOTICE not in agent.run("true") + agent.prompt()
    other_session = Agent(shared, cwd=f"{agent.cwd}/src", source=source)
    assert (NOTICE in other_session.start()) == (period == "day")

    assert spend_and_settle(agent, 20)[0]["state"] == "over"
    assert "is spent (100%)" in agent.prompt()
    assert NOTICE not in agent.run("true") + agent.prompt()


def test_new_calls_are_noticed_without_anyone_asking(shared):
    agent = Agent(shared)
    put(shared, period="session", usd=1, project=agent.cwd)
    spend(shared, agent.cwd, 90, session=agent.session)
    wait_until(lambda: "(90%)" in agent.prompt(), "the notice")


def test_a_hard_budget_stops_both_agents_until_it_is_lifted(shared):
    claude = Agent(shared, cwd=f"/home/dev/it's {new_id()}")
    codex = Agent(shared, cwd=claude.cwd, source="codex")
    spend_and_settle(claude, 100)
    name = claude.cwd.rpartition("/")[2]
    flags = ("--hard", "--project", name, "--timezone", midday_zone())
    shown = shared.run("budget", "set", "day", "$1", *flags).stdout
    assert [claude.cwd in row for row in shown.splitlines() if "100%  stops" in row] == [True]

    for agent in (claude, codex):
        prompt = json.loads(agent.send("UserPromptSubmit", prompt="Go on."))
        reason = prompt.pop("reason")
        assert prompt == {"decision": "block"}
        assert "`tma1 budget unset day --project '/home/dev/it'\\''s " in reason
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        ending = {"continue": False, "stopReason": reason} if agent is claude else {}
        before = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}
        assert json.loads(agent.send("PreToolUse", **TOOL)) == ending | before
        assert json.loads(agent.send("PostToolUse", **TOOL)) == ending
        assert agent.stop() == ""
    assert Agent(shared).run("true") == ""

    put(shared, period="day", usd=5, hard=True, project=claude.cwd, timezone=midday_zone())
    assert codex.run("true") == ""
    shared.run("budget", "set", "day", "1", *flags)
    shared.run("budget", "unset", "day", "--project", name)
    assert claude.run("true") == ""


def test_a_restart_forgets_nothing_and_needs_no_store(machine):
    told, stopped = Agent(machine), Agent(machine)
    for agent in (told, stopped):
        spend(machine, agent.cwd, 100, session=agent.session)
    machine.start()
    put(machine, period="session", usd=1, project=told.cwd)
    put(machine, period="session", usd=1, project=stopped.cwd, hard=True)
    spend_and_settle(told, 0)
    assert NOTICE in told.prompt()
    assert machine.stop() == 0

    # From here on its store is a server that is not there.
    machine.env |= {
        "TMA1_ENGINE": "auto",
        "TMA1_GREPTIMEDB_URL": machine.env["TMA1_GREPTIMEDB_MIRROR"],
    }
    machine.start(wait=False)
    wait_until(
        lambda: "ingest" in machine.run("status", "--json", check=False).stdout, "the daemon"
    )
    assert NOTICE not in told.prompt()
    assert "Stopped by tma1" in stopped.send("UserPromptSubmit")
    machine.run("budget", "unset", "session", "--project", stopped.cwd)
    assert "Stopped by tma1" not in stopped.send("UserPromptSubmit")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("set day 0", "more than 0"),
        ("set day -5", "a positive number"),
        ("set day 1,50", "such as 20 or 7.50"),
        ("set day 99999999999999999999", "more than $1,000,000"),
        ("set year 5", "not 'year'"),
        ("set day", "set session|day|week|month USD"),
        ("set day 5 --timezone Mars/Olympus", "Mars/Olympus"),
        ("set day 5 --project nowhere", "no known project is called 'nowhere'"),
        ("unset week", "no week budget for all projects"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(shared, words, cause):
    put(shared, period="month", usd=1_000_000)
    before = (shared.data / "budgets.json").read_bytes()
    result = shared.run("budget", *words.split(), check=False)
    assert result.returncode == 1
    assert cause in result.stderr
    assert (shared.data / "budgets.json").read_bytes() == before


def test_a_file_that_cannot_be_read_is_left_alone(shared):
    path = shared.data / "budgets.json"
    entry = {"period": "day", "usd": 5}
    for content, cause in (
        ({"version": 2, "budgets": []}, "a newer tma1"),
        ({"version": 1, "budgets": [entry, {"period": "week", "usd": -5}]}, "budget 2: bad amount"),
        ({"version": 1, "budgets": [entry, entry]}, "budget 2 has the period and project"),
    ):
        path.write_text(json.dumps(content))
        assert cause in shared.http("POST", "/api/budgets", entry).json()["error"]
        assert json.loads(path.read_text()) == content

    text = json.dumps({"budgets": [entry], "version": 1}, indent="\t")
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert [budget["usd"] for budget in listed(shared, None)] == [5]
    path.unlink()
    assert listed(shared, None) == []
