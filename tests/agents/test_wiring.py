"""Real agents after a real `tma1 install`: tools, totals, and that nothing is broken."""

from dataclasses import asdict, fields

from rig.agent import Agent
from rig.machine import BROKEN_LINE, CORRECT_LINE, REPOSITORY, Machine
from rig.model import Usage
from rig.script import AskTma1, Edit, Read, Say, Shell

FIX = (Read("cart.py"), Edit("cart.py", BROKEN_LINE, CORRECT_LINE), Shell("python3 -m unittest"))


def assert_totals_equal_the_model_log(agent: Agent) -> None:
    billed: dict[str, dict[str, int]] = {}
    names = ["calls", *(field.name for field in fields(Usage))]
    for call in agent.model.calls:
        totals = billed.setdefault(call.request.session, dict.fromkeys(names, 0))
        for name, count in {"calls": 1, **asdict(call.usage)}.items():
            totals[name] += count
    rows = agent.machine.report("usage", "--by", "session", "--agent", agent.source)["rows"]
    assert {row["session"]: {name: row[name] for name in names} for row in rows} == billed


def test_a_tool_knows_the_session_that_calls_it(agent: Agent) -> None:
    earlier = agent.work("Look around.", Shell("ls"), Say("A shop."))
    later = agent.work("Look again.", Shell("ls"), Say("Still a shop."))
    turn = agent.work(
        "How is this session going?",
        AskTma1("get_session_state"),
        Say("Well."),
        flags=agent.resume_flags(earlier.session),
    )
    result = turn.news()[1]
    assert "ToolCallCount" in result
    assert earlier.session in result
    assert later.session not in result
    assert not turn.errors


def test_each_agent_reads_the_session_of_the_other(claude_code: Agent, codex: Agent) -> None:
    for writer, reader, remark in (
        (claude_code, codex, "Rounding is left for the till."),
        (codex, claude_code, "Discounts come after taxes."),
    ):
        written = writer.work("Review the cart.", Read("cart.py"), Say(remark))
        turn = reader.work(
            "What did the other agent find?",
            AskTma1("get_peer_sessions"),
            AskTma1("get_session_transcript", {"session_id": written.session}),
            Say("I have read it."),
        )
        _, peers, transcript = turn.news()
        assert written.session in peers and turn.session not in peers
        assert "Review the cart." in transcript and remark in transcript


def test_totals_equal_the_model_log(agent: Agent) -> None:
    first = agent.work("Fix the total.", *FIX, Shell("ls", fills_context=True), Say("Fixed."))
    agent.work("Thanks.", Say("Welcome."), flags=agent.resume_flags(first.session))
    # Only the OTLP that the install switched on tells of Claude Code's calls here.
    agent.work("Leave no file.", Shell("ls"), Say("None."), flags=(agent.fileless_flag,))
    assert_totals_equal_the_model_log(agent)

    checkup = agent.checkup()
    assert checkup["problems"] == []
    assert "last_heard" in checkup["hooks"] and "last_heard" in checkup["otlp"]


def test_it_works_without_the_daemon_which_then_catches_up(agent: Agent) -> None:
    agent.machine.stop_daemon()
    turn = agent.work("Fix the total.", *FIX, Say("Fixed."))
    assert not turn.errors
    assert "OK" in turn.news()[3]

    asked = agent.work("Any findings?", AskTma1("get_anomalies"), Say("I cannot tell."))
    assert "start" in asked.news()[1] and "tma1" in asked.news()[1]

    agent.machine.start_daemon()
    assert_totals_equal_the_model_log(agent)
    assert "last_heard" in agent.checkup()["hooks"], "the hooks were spooled"


def test_a_broken_hook_would_show_as_an_error(agent: Agent) -> None:
    """Without this, the other tests' "no error" could mean that the rig sees none."""
    settings = agent.machine.home / ".claude" / "settings.json"
    if settings.exists():
        settings.write_text(settings.read_text().replace("tma1-hook", "missing-program"))
    for script in agent.machine.home.glob(".tma1/hooks/*"):
        script.unlink()
    assert agent.work("Hello.", Say("Hello.")).errors
    assert ("hooks", "fail") in [
        (each["check"], each["level"]) for each in agent.checkup()["problems"]
    ]


def test_it_works_after_an_uninstall_and_is_heard_no_more(agent: Agent) -> None:
    agent.machine.tma1("uninstall", "--adapter", agent.adapter)
    turn = agent.work("Fix the total.", *FIX, Say("Fixed."))
    assert not turn.errors
    assert "tma1" not in turn.conversations()[-1]
    checkup = agent.checkup()
    assert "last_heard" not in checkup["hooks"] and "last_heard" not in checkup["otlp"]


def test_codex_still_trusts_the_hooks_after_a_move_to_another_port(codex: Agent) -> None:
    codex.machine.stop_daemon()
    codex.machine.choose_port()
    codex.machine.start_daemon()
    codex.machine.tma1("install", "--adapter", codex.adapter)
    turn = codex.work("Build it.", *[Shell("make")] * 3, Say("Done."), Say("It is broken."))
    assert turn.findings() == [(4, "repeated_failed_build")]


def test_claude_code_starts_in_a_worktree(claude_code: Agent) -> None:
    turn = claude_code.work("Where?", Shell("pwd"), Say("There."), flags=("--worktree", "sale"))
    assert not turn.errors
    assert "/worktrees/sale" in turn.news()[1]
    [row] = claude_code.machine.report("usage", "--by", "project")["rows"]
    assert row["project"] == "shop"


def test_claude_code_accepts_the_plugin_and_its_marketplace(machine: Machine) -> None:
    manifests = sorted(REPOSITORY.glob("packaging/**/.claude-plugin/*.json"))
    assert sorted(path.name for path in manifests) == ["marketplace.json", "plugin.json"]
    for manifest in manifests:
        machine.run("claude", "plugin", "validate", manifest)
