"""What an agent is told of builds and tests that fail."""

import pytest
from harness import files, new_id, wait_until
from harness.agent import GO_TEST_FAILS, Agent, compiler_error

REPEATED = "repeated_failed_build"


@pytest.fixture(params=["claude_code", "codex"])
def agent(shared, request):
    agent = Agent(shared, source=request.param)
    agent.start()
    return agent


@pytest.fixture
def claude(shared):
    agent = Agent(shared)
    agent.start()
    return agent


def fail_thrice(agent, command="make"):
    return "".join(agent.run(command, compiler_error(name), 2) for name in "abc")


def test_red_then_green_costs_no_tokens(agent):
    said = agent.prompt() + agent.read("src/cart.c")
    for name in "abcd":
        said += agent.edit("src/cart.c") + agent.run("make", compiler_error(name), 2)
    said += agent.edit("src/cart.c") + agent.run("make") + agent.stop() + agent.prompt()
    assert said == ""
    assert agent.emitted() == []


def test_three_failures_wait_and_block_one_stop(agent):
    assert fail_thrice(agent) == ""
    assert REPEATED not in agent.prompt()
    assert agent.standing() == agent.standing() == [REPEATED]
    assert agent.stop(active=True) == ""

    reason = agent.stop()
    assert f"[HIGH] {REPEATED}" in reason
    assert '"make" failed 3 times' in reason
    assert "'c' undeclared" in reason
    assert agent.run("make", compiler_error("d"), 2) + agent.stop() == ""
    assert agent.emitted() == [(REPEATED, "stop_block")]


def test_failures_after_a_pass_are_a_new_finding(agent):
    fail_thrice(agent)
    assert agent.stop()
    agent.run("make")
    assert agent.standing() == []
    fail_thrice(agent)
    assert REPEATED in agent.stop()


def test_one_command_is_known_through_cd_variables_and_pipes(agent):
    agent.run(f"cd {agent.cwd} && make", compiler_error("a"), 2)
    agent.run("CC=clang make 2>&1 | tail -20", compiler_error("b"))
    agent.run("make | head", compiler_error("c"))
    assert '"make" failed 3 times' in agent.stop()


@pytest.mark.parametrize("other", ["ls", "make lint", "cd other && make", "npm test"])
def test_an_unrelated_pass_ends_nothing(claude, other):
    fail_thrice(claude)
    claude.run(other)
    assert claude.standing() == [REPEATED]


def test_what_is_no_failed_check_is_not_counted(claude):
    for _ in range(5):
        said = claude.run("grep -r total src", "", 1)
        said += claude.run("cat build.log", compiler_error())
        said += claude.run("go test ./... | grep FAIL", "", 1)
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": new_id()}
        said += claude.hook("PostToolUseFailure", error="Interrupted", is_interrupt=True, **call)
        assert said == ""
    assert claude.stop() == ""


def test_a_run_sent_to_the_background_is_no_pass(claude):
    fail_thrice(claude)
    claude.tool("Bash", {"command": "make"}, {"stdout": "", "backgroundTaskId": "b1"})
    assert claude.standing() == [REPEATED]


def test_an_error_that_survives_five_failures_is_quoted_in_mid_turn(agent):
    said = [agent.run("make", compiler_error(line=10 + i), 2) for i in range(7)]
    assert [bool(text) for text in said] == [False] * 4 + [True, False, False]
    assert said[4].startswith(f"ℹ️ tma1 [HIGH] {REPEATED} — ")  # noqa: RUF001
    assert "\"src/cart.c:14:5: error: 'total' undeclared\"" in said[4]
    assert REPEATED in agent.stop()
    assert agent.emitted() == [(REPEATED, "post_tool_use"), (REPEATED, "stop_block")]


def test_a_stuck_test_replaces_the_waiting_finding_across_commands(agent):
    commands = ["go test ./..."] * 3 + ["go test ./cart -run TestTotal 2>&1 | tail"] * 2
    said = [agent.run(command, GO_TEST_FAILS, int("|" not in command)) for command in commands]
    assert said[:4] == [""] * 4
    assert '[MEDIUM] test_stuck — The test "TestTotal" has failed 5 times' in said[4]
    assert agent.standing() == ["test_stuck"]
    assert agent.stop() == ""
    agent.run("go test ./...", "ok  \tshop/cart\t0.01s\n")
    assert agent.standing() == []


def test_changing_errors_are_ordinary_fixing(agent):
    assert [agent.run("make", compiler_error(name), 2) for name in "abcdefg"] == [""] * 7


def test_hooks_without_ids_from_an_unknown_agent_count_too(shared):
    agent = Agent(shared, source="homemade")
    agent.start()
    response = {"exitCode": 2, "stderr": compiler_error()}
    for _ in range(3):
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
        agent.hook("PostToolUse", tool_response=response, **call)
    assert REPEATED in agent.stop()


def test_a_build_that_names_an_edited_file(agent):
    agent.run("make -C old", compiler_error(), 2)
    for name in ("src/cart.c", "src/art.c", "NOTES.md"):
        agent.edit(name)
    assert agent.standing() == []

    agent.run("make", compiler_error("a", 31) + "NOTES.md:3: error: no\n", 2)
    assert agent.stop() == ""
    said = agent.prompt()
    assert said.count("[MEDIUM] build_broken_after_my_edit") == 1
    assert "src/cart.c" in said.partition("anomalies:")[2]
    assert "around line 31" in said

    agent.run("make", compiler_error("b"), 2)
    agent.run("make", compiler_error("c"), 2)
    reason = agent.stop()
    assert "2 open findings" in reason
    assert "[HIGH] build_broken_after_my_edit" in reason


def test_edits_after_the_last_pass_are_said_once_and_never_block(agent):
    agent.run("make")
    agent.edit("README.md")
    assert agent.standing() == []
    agent.edit("src/cart.c")
    assert agent.stop() == ""
    live = agent.machine.http("GET", "/api/context/findings").json()["findings"]
    mine = [row["related_files"] for row in live if row["session_id"] == agent.session]
    assert mine == [[f"{agent.cwd}/src/cart.c"]]
    assert "[LOW] unverified_edits" in agent.prompt()
    agent.edit("src/cart.c")
    assert agent.prompt() == ""
    agent.run("make test")
    assert agent.standing() == []


def test_work_that_the_user_cut_short_is_not_unverified(agent):
    agent.run("make")
    agent.edit("src/cart.c")
    agent.hook("Interrupt")
    assert "unverified_edits" not in agent.prompt()
    agent.edit("src/tax.c")
    assert "2 source files" in agent.prompt()


def test_codex_exit_codes_come_from_its_rollout(shared):
    codex = Agent(shared, source="codex")
    rollout = files.append(
        files.codex_path(shared.home, codex.session), *files.codex_start(codex.session)
    )
    codex.extra = {"transcript_path": str(rollout)}
    codex.start()
    for _ in range(3):
        call = {"tool_name": "Bash", "tool_input": {"command": "sh test.sh"}}
        call["tool_use_id"] = f"exec-{new_id()}"
        codex.hook("PreToolUse", **call)
        item = {"type": "CommandExecution", "id": call["tool_use_id"], "exit_code": 3}
        item |= {"command": ["sh", "test.sh"], "aggregated_output": "total was 5\n"}
        files.append(rollout, files.codex_line("event_msg", type="item_completed", item=item))
        codex.hook("PostToolUse", tool_response="total was 5\n", **call)
    # The rollout's lines are dated long ago, so only the look made for the hook can know.
    wait_until(lambda: codex.standing() == [REPEATED], "the finding")


def test_an_agents_own_builds_are_the_projects_build_status(claude):
    claude.run("make 2>&1 | tail -5", compiler_error())
    build = claude.ask("bundle")["build"]
    assert (build["tag"], build["command"]) == ("make", "make")
    assert "'total' undeclared" in build["last_error_message"]
    assert "build: ❌ make" in claude.prompt()
    assert claude.prompt() == ""
    claude.run("make")
    assert "build: ✅ make exit=0" in claude.prompt()


def test_a_check_ran_where_it_started_although_the_shell_has_moved(daemon):
    """Claude Code keeps the folder of a command that succeeds, and names that at its end."""
    claude = Agent(daemon)
    claude.start()
    fail_thrice(claude, "cd api && make")
    assert claude.standing() == [REPEATED]
    call = {"tool_name": "Bash", "tool_input": {"command": "cd api && make"}}
    call["tool_use_id"] = new_id()
    claude.hook("PreToolUse", **call)
    claude.hook("PostToolUse", tool_response={"stdout": ""}, cwd=f"{claude.cwd}/api", **call)
    assert claude.standing() == []
    daemon.restart()
    assert claude.load().stop() == ""
    assert claude.replayed() == []


def test_a_build_elsewhere_is_that_folders_status(claude):
    other = Agent(claude.machine).load()
    claude.run(f"cd {other.cwd} && make", compiler_error(), 2)
    assert other.ask("bundle")["build"]["tag"] == "make"
    assert "build" not in claude.ask("bundle")


def test_a_wrapped_build_counts_for_the_rules_but_is_not_stored_twice(claude):
    fail_thrice(claude, "tma1 build -- make")
    assert "build" not in claude.ask("bundle")
    assert '"make" failed 3 times' in claude.stop()


def test_a_subagent_does_not_use_up_what_the_main_thread_is_due(claude):
    claude.run("make")
    claude.edit("src/cart.c")
    for event in ("UserPromptSubmit", "PreCompact", "SessionStart"):
        assert claude.send(event, agent_id="a1") == ""
    assert "unverified_edits" in claude.prompt()
