"""Each call in Claude Code's transcripts is counted once, for the session that made it."""

import pytest
from harness import new_id
from harness.files import append, claude_line, claude_path, claude_reply, claude_user


def write(machine, session, *lines):
    append(claude_path(machine.home, session), *lines)


def write_below(machine, session, name, *lines):
    append(claude_path(machine.home, session).with_suffix("") / name, *lines)


def copies(lines, session, **mark):
    return [{**line, "sessionId": session, **mark} for line in lines]


@pytest.mark.parametrize("counts", [(2, 2, 340), (340, 2, 2), (2, 340, 2)])
def test_a_reply_on_three_lines_is_one_call(shared, session, counts):
    write(shared, session, *(claude_reply(session, session, {"output_tokens": n}) for n in counts))
    assert shared.spent(session) == (1, 10, 340)


def test_each_field_takes_its_largest_value_even_when_it_comes_later(shared, session):
    early = {"input_tokens": 50, "output_tokens": 2, "cache_read_input_tokens": 7}
    write(shared, session, claude_reply(session, session, early))
    assert shared.spent(session) == (1, 50, 2)

    write(shared, session, claude_reply(session, session, {"output_tokens": 340}, at=1000))
    assert shared.spent(session) == (1, 50, 340)
    tokens = "input_tokens, output_tokens, cache_read_tokens"
    expected = [{"input_tokens": 50, "output_tokens": 340, "cache_read_tokens": 7}]
    assert shared.rows("tma1_llm_calls", session, tokens) == expected
    assert shared.rows("tma1_messages", session, tokens, "output_tokens > 0") == expected
    assert shared.rows("tma1_sessions", session, tokens) == expected


def test_equal_replies_are_separate_calls(shared, session):
    text = [{"type": "text", "text": "Trying again."}]
    write(shared, session, *(claude_reply(session, new_id(), content=text) for _ in range(2)))
    assert shared.spent(session) == (2, 20, 40)


def test_lines_without_a_request_id_are_joined_by_message_id(shared, session):
    lines = [claude_reply(session, call) for call in (session, session, new_id())]
    for line in lines:
        del line["requestId"]
    write(shared, session, *lines)
    assert shared.spent(session) == (2, 20, 40)


def test_subagents_at_any_depth_count_under_their_session(shared, session):
    write(shared, session, claude_reply(session, new_id()))
    for agent, folder in (("a1", "subagents"), ("a2", "subagents/workflows/run-1")):
        reply = claude_reply(session, new_id(), isSidechain=True, agentId=agent)
        write_below(shared, session, f"{folder}/agent-{agent}.jsonl", reply)
    flat = claude_reply(session, new_id(), isSidechain=True, agentId="a3")
    write(shared, f"agent-{session[:8]}", flat)
    journal = "subagents/workflows/run-1/journal.jsonl"
    write_below(shared, session, journal, claude_reply(session, new_id()))

    assert shared.spent(session) == (4, 40, 80)
    agents = [row["agent_id"] or "" for row in shared.rows("tma1_llm_calls", session)]
    assert sorted(agents) == ["", "a1", "a2", "a3"]


def test_a_sidechain_that_repeats_a_message_id_adds_no_call(shared, session):
    write(shared, session, claude_reply(session, session))
    repeat = claude_reply(session, session, at=5, requestId=new_id(), isSidechain=True, agentId="a")
    write_below(shared, session, "subagents/agent-a.jsonl", repeat)
    assert shared.spent(session) == (1, 10, 20)


@pytest.mark.parametrize("has_own_file", [False, True])
def test_a_subagent_reported_in_progress_lines_counts_once(shared, session, has_own_file):
    reply = claude_reply(session, session, isSidechain=True, agentId="a1")
    data = {"type": "agent_progress", "agentId": "a1", "message": reply}
    progress = claude_line("progress", session, {}, data=data)
    del progress["message"]
    write(shared, session, progress, {**progress, "uuid": new_id()})
    if has_own_file:
        write_below(shared, session, "subagents/agent-a1.jsonl", reply)
    assert shared.spent(session) == (1, 10, 20)


def test_lines_that_only_look_like_calls_are_not_counted(shared, session):
    nothing = {"input_tokens": 0, "output_tokens": 0}
    large = {"input_tokens": 5000, "output_tokens": 5000}
    result = [{"type": "tool_result", "tool_use_id": new_id(), "content": "Done."}]
    write(
        shared,
        session,
        claude_reply(session, new_id()),
        claude_reply(session, new_id(), nothing, model="<synthetic>"),
        {**claude_reply(session, new_id(), large), "type": "api-request-blob"},
        claude_user(session, result, toolUseResult={"agentId": "a1", "usage": large}),
        {"type": "cost-state", "sessionId": session, "modelUsage": {"m": {"inputTokens": 5000}}},
    )
    assert shared.spent(session) == (1, 10, 20)


def test_an_advisor_is_one_more_call_for_its_own_model(shared, session):
    def iteration(kind, fresh, output, cached=0, **extra):
        counts = {"input_tokens": fresh, "output_tokens": output}
        return {"type": kind, **counts, "cache_read_input_tokens": cached, **extra}

    iterations = [
        iteration("message", 100, 10, 1000),
        iteration("advisor_message", 3000, 400, model="claude-opus-5"),
        iteration("message", 200, 30, 1100),
    ]
    usage = {"input_tokens": 300, "output_tokens": 40, "cache_read_input_tokens": 2100}
    lines = [claude_reply(session, session, {**usage, "iterations": iterations}) for _ in range(2)]
    write(shared, session, *lines)

    assert shared.spent(session) == (2, 3300, 440)
    rows = {row["model"]: row for row in shared.rows("tma1_llm_calls", session)}
    assert rows["claude-opus-5"]["input_tokens"] == 3000
    assert rows["claude-sonnet-4-6"]["context_tokens"] == 200 + 1100


MARKS = {
    "unmarked": lambda parent: {},
    "requestSessionId": lambda parent: {"requestSessionId": parent},
    "forkedFrom": lambda parent: {"forkedFrom": {"sessionId": parent, "messageUuid": new_id()}},
}


def history(session):
    tool = new_id()
    use = [{"type": "tool_use", "id": tool, "name": "Bash", "input": {"command": "ls"}}]
    return [
        claude_user(session, "List the files."),
        claude_reply(session, new_id(), at=1, content=use),
        claude_user(session, [{"type": "tool_result", "tool_use_id": tool, "content": "a"}], at=2),
        claude_reply(session, new_id(), at=3),
    ]


@pytest.mark.parametrize("fork_first", [False, True], ids=["parent-first", "fork-first"])
@pytest.mark.parametrize("mark", MARKS)
def test_a_fork_adds_only_its_new_calls(shared, mark, fork_first):
    # The ids favour the fork, should anything be decided by their order.
    fork, parent = sorted([new_id(), new_id()])
    lines = history(parent)
    own = claude_reply(fork, new_id(), {"input_tokens": 7}, at=5000)
    files = {parent: lines, fork: [*copies(lines, fork, **MARKS[mark](parent)), own]}
    # The parent's file is the older one, wherever it waits until it is seen.
    staged = {key: append(shared.root / key, *content) for key, content in files.items()}
    for key in (fork, parent) if fork_first else (parent, fork):
        target = claude_path(shared.home, key)
        target.parent.mkdir(parents=True, exist_ok=True)
        staged[key].rename(target)
        shared.sync()

    assert shared.spent(parent, fork) == [(2, 20, 40), (1, 7, 20)]
    assert len(shared.rows("tma1_tool_calls", parent)) == 1
    assert shared.rows("tma1_tool_calls", fork) == []
    assert [row["calls"] for row in shared.rows("tma1_sessions", fork)] == [1]
    prompts = f"message_type = 'user' AND session_id IN ('{parent}', '{fork}')"
    found = shared.query(f"SELECT session_id FROM tma1_messages WHERE {prompts}")
    assert found == [{"session_id": parent}]


@pytest.mark.parametrize("fork_first", [False, True], ids=["parent-first", "fork-first"])
def test_copies_that_keep_their_session_id_stay_with_it(shared, fork_first):
    parent, fork = new_id(), new_id()
    lines = history(parent)
    files = [(parent, lines), (fork, [*lines, claude_reply(fork, new_id(), at=60)])]
    for key, content in reversed(files) if fork_first else files:
        write(shared, key, *content)
        shared.sync()
    assert shared.spent(parent, fork) == [(2, 20, 40), (1, 10, 20)]


def test_an_unmarked_fork_of_a_session_that_goes_on(shared):
    fork, parent = sorted([new_id(), new_id()])
    lines = history(parent)
    write(shared, parent, *lines)
    shared.sync()
    write(shared, fork, *copies(lines, fork), claude_reply(fork, new_id(), at=60))
    shared.sync()
    write(shared, parent, claude_reply(parent, new_id(), at=9000))
    assert shared.spent(parent, fork) == [(3, 30, 60), (1, 10, 20)]


def test_sibling_forks_of_a_deleted_session_count_its_calls_once(shared):
    parent, first, second = new_id(), new_id(), new_id()
    lines = history(parent)
    for fork in (first, second):
        own = claude_reply(fork, new_id(), at=60)
        write(shared, fork, *copies(lines, fork, requestSessionId=parent), own)
    assert shared.spent(parent, first, second) == [(2, 20, 40), (1, 10, 20), (1, 10, 20)]


@pytest.mark.parametrize("fork_first", [False, True], ids=["parent-first", "fork-first"])
def test_a_zeroed_copy_takes_nothing_away(shared, fork_first):
    parent, fork = new_id(), new_id()
    split = {"cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 500}}
    zeroed = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 0, **split}
    files = [
        (parent, claude_reply(parent, parent, {"cache_creation_input_tokens": 500, **split})),
        (fork, claude_reply(fork, parent, zeroed, requestSessionId=parent)),
    ]
    for key, line in reversed(files) if fork_first else files:
        write(shared, key, line)
        shared.sync()

    assert shared.spent(parent, fork) == [(1, 10, 20), (0, 0, 0)]
    [row] = shared.rows("tma1_llm_calls", parent)
    assert (row["cache_write_tokens"], row["cache_write_1h_tokens"]) == (500, 500)


@pytest.mark.parametrize("count", [-5, None, "many", [1], 1e300])
def test_a_senseless_count_spoils_no_total(shared, session, count):
    senseless = claude_reply(session, new_id(), {"input_tokens": count})
    write(shared, session, senseless, claude_reply(session, new_id(), at=1))
    assert shared.spent(session) in [(2, 10, 40), (1, 10, 20)]


@pytest.mark.parametrize("sidechain_first", [False, True])
def test_a_sidechain_that_repeats_a_line_does_not_take_it_over(shared, session, sidechain_first):
    use = [{"type": "tool_use", "id": new_id(), "name": "Bash", "input": {"command": "ls"}}]
    line = claude_reply(session, new_id(), content=use)
    main = claude_path(shared.home, session)
    aside = main.with_suffix("") / "subagents" / "agent-aside.jsonl"
    writes = [(main, line), (aside, {**line, "isSidechain": True, "agentId": "aside"})]
    for path, written in reversed(writes) if sidechain_first else writes:
        append(path, written)
        shared.sync()
    for table, count in (("tma1_llm_calls", 1), ("tma1_tool_calls", 1), ("tma1_messages", 2)):
        assert [row["agent_id"] for row in shared.rows(table, session)] == [""] * count


@pytest.mark.parametrize("tool_id", ["call_0", "functions.Bash:0"])
def test_sessions_that_number_their_tool_calls_keep_them_apart(shared, tool_id):
    sessions = new_id(), new_id()
    for at, session in enumerate(sessions):
        use = [{"type": "tool_use", "id": tool_id, "name": "Bash", "input": {"command": session}}]
        append(
            claude_path(shared.home, session), claude_reply(session, new_id(), at=at, content=use)
        )
    shared.sync()
    for session in sessions:
        assert [row["command"] for row in shared.rows("tma1_tool_calls", session)] == [session]
