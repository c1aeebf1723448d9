"""The context block, the switches, the emit log, and what survives a restart."""

import os
import signal
import sqlite3
import time
from contextlib import closing
from datetime import UTC, date, datetime

import pytest
from harness import files, new_id, wait_until
from harness.agent import GO_TEST_FAILS, Agent, compiler_error
from harness.projects import Project

REPEATED = "repeated_failed_build"


def go_project(machine):
    project = Project(machine, machine.root / new_id() / "shop", {"go.mod": "module shop\n"})
    wait_until(lambda: "language" in project.watch().ask("state"), "the index")
    return project


def work(agent):
    agent.read("cart.go")
    agent.edit("cart.go")
    agent.run("ls")
    agent.run("git status")


def fail(agent, times):
    return "".join(agent.run("make", compiler_error(f"v{i}"), 2) for i in range(times))


def add_call(agent, number, tokens):
    """Writes a model call of now to the transcript, and waits until the session shows it."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 10}
    line = files.claude_reply(agent.session, f"{agent.session}{number}", usage, now, cwd=agent.cwd)
    files.append(files.claude_path(agent.machine.home, agent.session), line)
    agent.machine.sync()
    assert agent.ask("session")["session"]["ContextTokens"] == tokens


@pytest.mark.parametrize("source", ["claude_code", "codex"])
def test_only_changes_are_sent_and_all_returns_after_compaction(shared, source):
    agent = Agent(shared, go_project(shared).path, source)
    stack = "stack: go · build=go · test=go test"
    assert agent.start() == f"<tma1-context>\nproject: shop\n{stack}\n</tma1-context>"
    assert agent.prompt() == ""

    work(agent)
    said = agent.prompt()
    assert stack not in said
    assert "\ntool_calls: 4\n" in said
    assert "cart.go\n" in said.partition("current_focus: ")[2]
    work(agent)
    assert agent.prompt() == ""

    fail(agent, 3)
    restored = agent.start("compact")
    for part in (stack, f"session: {agent.session[:8]}\n", "tool_calls: 11", "❌ make", REPEATED):
        assert part in restored
    assert REPEATED in agent.stop()


def test_the_summariser_gets_the_block_from_claude_code_only(shared):
    claude, codex = Agent(shared), Agent(shared, source="codex")
    for agent in (claude, codex):
        agent.start()
        work(agent)
    request, block = claude.send("PreCompact").split("\n", 1)
    assert "survives compaction" in request
    assert "\ntools: Bash×2, Edit×1, Read×1\n" in block  # noqa: RUF001
    assert codex.send("PreCompact") == "{}"


def test_a_previous_session_is_labelled_and_keeps_its_findings(shared):
    earlier = Agent(shared)
    earlier.start()
    fail(earlier, 3)
    later = Agent(shared, earlier.cwd)
    said = later.start()
    assert f"session: {earlier.session[:8]} (a previous session, not yours" in said
    assert REPEATED not in said + later.prompt() + later.stop()


def test_the_answer_is_stored_with_its_hook(shared):
    agent = Agent(shared)
    agent.start()
    fail(agent, 3)
    reason = agent.stop()
    shared.sync()
    rows = shared.rows("tma1_hook_events", agent.session, "injected, metadata", "event_type='Stop'")
    assert rows == [{"injected": reason, "metadata": '{"stop_hook_active":false}'}]


def test_an_answer_that_nobody_waits_for_uses_nothing_up(shared):
    agent = Agent(shared)
    agent.start()
    fail(agent, 3)
    late = {"x-tma1-event-id": new_id(), "x-tma1-event-time": str(int(time.time() - 1) * 1000)}
    stop = {"session_id": agent.session, "hook_event_name": "Stop"}
    assert shared.http("POST", "/api/hooks", stop, late).body == b""
    assert REPEATED in agent.stop()


def test_context_pressure_is_the_latest_request_once_per_crossing(shared):
    agent = Agent(shared)
    agent.start()
    agent.run("ls")
    for number, tokens in enumerate([60_000, 70_000, 99_999]):
        add_call(agent, number, tokens)
    assert agent.prompt() == ""
    add_call(agent, 3, 100_000)
    assert "[MEDIUM] context_pressure — Your context holds 100000 tokens" in agent.prompt()
    add_call(agent, 4, 150_000)
    assert agent.prompt() == ""
    add_call(agent, 5, 20_000)
    add_call(agent, 6, 120_000)
    assert "context_pressure" in agent.prompt()

    agent.hook("Stop", context_window={"context_window_size": 1_000_000})
    assert agent.standing() == []
    add_call(agent, 7, 500_000)
    assert agent.standing() == ["context_pressure"]
    assert "context_pressure" not in agent.start("compact")
    state = agent.ask("session")["session"]
    assert (state["TokensInput"], state["TokensOutput"], state["ContextTokens"]) == (80, 160, 0)


def test_the_caller_is_found_by_tool_call_or_folder(shared):
    claude = Agent(shared)
    codex = Agent(shared, claude.cwd, "codex")
    call = new_id()
    claude.hook("PreToolUse", tool_name="mcp__tma1__get_anomalies", tool_use_id=call)
    codex.run("ls")

    def caller(**more):
        return claude.ask("caller", session_id="", **more).get("session_id")

    assert caller(tool_use_id=call) == caller(agent="claude_code") == claude.session
    assert caller() == codex.session
    assert caller(cwd="/nowhere") is None


def test_actions_and_the_last_failure(shared):
    agent = Agent(shared)
    agent.read("a.go")
    agent.run("go test ./...", GO_TEST_FAILS, 1)
    state = agent.ask("session", verbose="true", action_limit=3)
    assert [(row["event_type"], row["tool_name"]) for row in state["actions"]] == [
        ("PostToolUseFailure", "Bash"),
        ("PreToolUse", "Bash"),
        ("PostToolUse", "Read"),
    ]
    assert state["session"]["LastFailingCommand"]["Command"] == "go test ./..."

    agent.run("./deploy", "no such host\n", 7)
    agent.run("./deploy")
    last = agent.ask("session")["session"]["LastFailingCommand"]
    assert (last["Command"], last["Error"]) == ("./deploy", "no such host")
    assert last["PassedSince"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_the_same_answers_come_after_a_restart(daemon, how):
    path = go_project(daemon).path
    told, waiting = Agent(daemon, path), Agent(daemon)
    for agent in (told, waiting):
        agent.start()
        work(agent)
        agent.read("other.go")
        fail(agent, 3)
    assert told.stop()
    assert told.prompt()
    before = told.ask("session"), told.ask("anomalies")

    daemon.stop(how)
    daemon.start()
    assert (told.load().ask("session"), told.ask("anomalies")) == before
    assert told.stop() + told.prompt() == ""
    assert REPEATED in waiting.load().stop()


@pytest.mark.builtin
def test_answers_need_no_store(daemon):
    agent = Agent(daemon)
    agent.start()
    store = daemon.status()["store_pid"]
    os.kill(store, signal.SIGSTOP)
    try:
        fail(agent, 3)
        assert REPEATED in agent.stop()
    finally:
        os.kill(store, signal.SIGCONT)
    assert agent.emitted() == [(REPEATED, "stop_block")]


@pytest.mark.builtin
def test_a_ledger_that_cannot_be_read_leaves_hooks_answered(daemon):
    assert daemon.stop() == 0
    with closing(sqlite3.connect(daemon.data / "state.db")) as ledger:
        ledger.execute("ALTER TABLE sessions RENAME last_ms TO broken")
    agent = Agent(daemon.start())
    assert agent.load().prompt() == ""
    assert daemon.stop() == 0


def test_rule_modes_and_the_context_file(machine):
    machine.env["TMA1_RULES"] = f"all=off, {REPEATED}=notify,unverified_edits=inject"
    machine.env["TMA1_ENABLE_FILE_CALLBACK"] = machine.env["TMA1_DEBUG_POSTTOOLUSE"] = "1"
    project = go_project(machine.start())
    agent = Agent(machine, project.path)
    agent.start()
    observed = f"[tma1] PostToolUse observed: tool=Bash session={agent.session[:8]}"
    assert [agent.run("go test", GO_TEST_FAILS, 1) for _ in range(5)] == [observed] * 5
    assert agent.stop() == ""
    assert agent.standing() == []
    assert agent.emitted() == [(REPEATED, "dashboard")]
    assert [row["channel"] for row in agent.ask("findings")["findings"]] == ["dashboard"]

    agent.run("go test")
    agent.edit("cart.go")
    file = project.path / ".tma1-context.md"
    wait_until(lambda: file.exists() and "- tool_calls: 7" in file.read_text(), "the file")
    wait_until(lambda: "unverified_edits" in file.read_text(), "its finding")
    assert "## Project\n\n- stack: go" in file.read_text()
    project.write("seen.go")
    project.expect(("file_added", "seen.go"))


def test_injection_can_be_switched_off(machine):
    machine.env["TMA1_DISABLE_INJECTION"] = "1"
    agent = Agent(machine, go_project(machine.start()).path)
    assert agent.start() + fail(agent, 3) + agent.prompt() + agent.stop() == ""
    assert agent.emitted() == []
    assert machine.count("tma1_hook_events", f"session_id = '{agent.session}'") == 9


def test_a_wrong_rule_is_refused_by_name(machine):
    failed = machine.run("serve", check=False, env={"TMA1_RULES": "test_stuck=loud"})
    assert failed.returncode == 1
    assert "TMA1_RULES" in failed.stderr


def test_budget_and_follow_rate(daemon):
    def report(what):
        daemon.sync()
        return daemon.http("GET", f"/api/anomalies/{what}").json()

    assert "note" in report("budget")
    for steps_before_reading in (0, 1, 2):
        agent = Agent(daemon)
        agent.start()
        agent.edit("src/cart.c")
        fail(agent, 1)
        assert "build_broken_after_my_edit" in agent.prompt()
        daemon.sync()
        for _ in range(steps_before_reading):
            agent.run("ls")
        daemon.sync()
        agent.run("cat src/cart.c")
    unlucky = Agent(daemon)
    unlucky.start()
    fail(unlucky, 3)
    unlucky.stop()

    budget = report("budget?budget=2&days=99")
    assert (budget["budget"], budget["days"]) == (2, 7)
    assert budget["totals_by_kind"] == {"build_broken_after_my_edit": 3, REPEATED: 1}
    assert sum(row["count"] for row in budget["rows"]) == 4
    for row in budget["rows"]:
        assert row["over_budget"] == (row["count"] > 2)
        assert abs((datetime.now(UTC).date() - date.fromisoformat(row["date"])).days) <= 1
    followed = report("follow-rate?window=2")["by_kind"]
    assert followed == {
        "build_broken_after_my_edit": {
            "emits": 3,
            "followed": 2,
            "rate": pytest.approx(2 / 3),
            "status": "ok",
        },
        REPEATED: {"emits": 1, "followed": 0, "rate": 0, "status": "no-signal"},
    }
