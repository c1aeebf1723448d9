"""`tma1 replay`, and through its clock the rules' windows."""

import pytest
from harness import files, new_id
from harness.agent import GO_TEST_FAILS, Agent, compiler_error

REPEATED = "repeated_failed_build"
BLOCK = (REPEATED, "stop_block")
STUCK = ("test_stuck", "post_tool_use")


@pytest.fixture
def agent(shared):
    return Agent(shared, minute=0)


@pytest.mark.parametrize(("gap", "expected"), [(14, [BLOCK]), (16, [])])
def test_three_failures_count_within_half_an_hour(agent, gap, expected):
    for name in "abc":
        agent.wait(gap)
        agent.run("make", compiler_error(name), 2)
    agent.stop()
    assert agent.replayed() == expected
    assert agent.emitted() == []


def test_a_stop_is_blocked_once_however_long_the_failures_last(agent):
    for name in "abcdefghi":
        agent.wait(12)
        agent.run("make", compiler_error(name), 2)
        agent.stop()
    assert agent.replayed() == [BLOCK]


def test_a_finding_returns_after_ten_minutes_with_new_evidence(agent):
    for minutes in (0, 0, 0, 0, 0, 9, 2):
        agent.wait(minutes)
        agent.run("go test", GO_TEST_FAILS, 1)
    agent.wait(11)
    agent.prompt()
    assert agent.replayed() == [STUCK, STUCK]
    assert agent.replayed("--rules", "test_stuck=notify") == [("test_stuck", "dashboard")] * 2
    assert agent.replayed("--rules", "all=off") == []


@pytest.mark.parametrize(
    ("gap", "edits", "expected"),
    [(6, True, [(REPEATED, "post_tool_use")]), (4, True, []), (6, False, [])],
)
def test_an_error_that_is_back_after_a_long_struggle(agent, gap, edits, expected):
    for _ in range(3):
        agent.wait(gap)
        if edits:
            agent.edit("logger.go")
        agent.run("go build ./cart", "imports shop/cart: import cycle not allowed\n", 1)
    assert agent.replayed() == expected


@pytest.mark.parametrize(("ends_with_reply", "expected"), [(True, 1), (False, 0)])
def test_a_transcript_alone_shows_where_a_turn_stopped(shared, ends_with_reply, expected):
    session = new_id()
    lines = [files.claude_user(session, "Fix the build.")]
    for at in (10, 20, 30):
        use = {"type": "tool_use", "id": new_id(), "name": "Bash"}
        use["input"] = {"command": "make 2>&1 | tail"}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": compiler_error(at)}
        lines.append(files.claude_reply(session, new_id(), at=at, content=[use]))
        lines.append(files.claude_user(session, [result], at + 1))
    if ends_with_reply:
        lines.append(files.claude_reply(session, new_id(), at=40))
    files.append(files.claude_path(shared.home, session), *lines)
    printed = shared.run("replay", "--session", session[:8], "--project", "shop").stdout
    heading = f"2026-11-20 12:00 shop {session[:8]}: {REPEATED} (high, stop_block)"
    assert printed.count(heading) == expected
    assert f"Sessions: 1. Findings: {expected}." in printed


def test_an_empty_history_and_bad_flags(machine):
    assert machine.run("replay").stdout == "Sessions: 0. Findings: 0.\n"
    for flags, cause in ((["--last", "soon"], "--last"), (["--rules", "x=y"], "rules")):
        failed = machine.run("replay", *flags, check=False)
        assert failed.returncode == 1
        assert cause in failed.stderr
