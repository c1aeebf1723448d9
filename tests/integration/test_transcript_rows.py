"""The messages, events and tool calls that a transcript becomes."""

import json

import pytest
from harness import new_id
from harness.files import (
    CWD,
    START,
    append,
    claude_path,
    claude_reply,
    claude_user,
    codex_line,
    codex_path,
    codex_start,
)

START_MS = int(START.timestamp()) * 1000


def messages(machine, session):
    rows = machine.rows("tma1_messages", session, where="message_type <> 'usage'")
    return [(row["message_type"], row["role"], row["content"]) for row in rows]


def events(machine, session):
    return [row["event_type"] for row in machine.rows("tma1_hook_events", session)]


def write_claude(machine, session, *lines):
    append(claude_path(machine.home, session), *lines)
    machine.sync()


def write_codex(machine, thread, *lines, **meta):
    append(codex_path(machine.home, thread), *codex_start(thread, **meta), *lines)
    machine.sync()


def claude_tool(session, name, given, result, at=0, **flags):
    tool = new_id()
    use = {"type": "tool_use", "id": tool, "name": name, "input": given}
    answer = {"type": "tool_result", "tool_use_id": tool, "content": result, **flags}
    return claude_reply(session, tool, at=at, content=[use]), claude_user(session, [answer], at + 2)


def codex_tool(name, given, output, at=1):
    call = {"call_id": new_id()}
    arguments = json.dumps(given)
    return (
        codex_line(
            "response_item", at, type="function_call", name=name, arguments=arguments, **call
        ),
        codex_line("response_item", at + 1, type="function_call_output", output=output, **call),
    )


def codex_message(role, kind, text, at):
    content = [{"type": kind, "text": text}]
    return codex_line("response_item", at, type="message", role=role, content=content)


def test_a_claude_code_conversation(shared, session):
    parts = [{"type": "text", "text": "one"}, {"type": "image"}, {"type": "text", "text": "two"}]
    human = claude_user(session, [{"type": "text", "text": "continue"}], 7)
    human["message"]["role"] = "human"
    write_claude(
        shared,
        session,
        claude_user(session, "continue"),
        claude_reply(session, session, at=1, content=[{"type": "thinking", "thinking": "Hmm."}]),
        claude_reply(session, session, at=2, content=[{"type": "text", "text": "Reading."}]),
        *claude_tool(session, "Read", {"file_path": "/a.c"}, parts, at=3),
        claude_user(session, "continue", 6),
        human,
    )
    assert messages(shared, session) == [
        ("user", "user", "continue"),
        ("thinking", "assistant", "Hmm."),
        ("assistant", "assistant", "Reading."),
        ("tool_use", "assistant", '{"file_path":"/a.c"}'),
        ("tool_result", "user", "one\ntwo"),
        ("user", "user", "continue"),
        ("user", "user", "continue"),
    ]
    rows = shared.rows("tma1_messages", session, where="message_type <> 'usage'")
    assert [row["ts"] - START_MS for row in rows] == [n * 1000 for n in (0, 1, 2, 3, 5, 6, 7)]
    assert rows[2]["model"] == "claude-sonnet-4-6"
    assert (rows[3]["tool_name"], rows[3]["tool_use_id"]) == ("Read", rows[4]["tool_use_id"])

    [start] = shared.rows("tma1_hook_events", session, where="event_type = 'SessionStart'")
    assert (start["ts"], start["cwd"], start["agent_source"]) == (START_MS, CWD, "claude_code")
    [row] = shared.rows("tma1_sessions", session)
    assert (row["ts"], row["last_activity"]) == (START_MS, START_MS + 7000)
    assert (row["project"], row["branch"], row["calls"], row["tool_calls"]) == (
        "shop",
        "main",
        2,
        1,
    )


def test_equal_blocks_in_one_line_are_each_stored(shared, session):
    blocks = [{"type": "text", "text": "Again."}] * 3
    write_claude(shared, session, claude_reply(session, session, content=blocks))
    assert messages(shared, session) == [("assistant", "assistant", "Again.")] * 3


def test_text_is_capped_after_facts_are_taken_from_it(shared, session):
    long = "日" * 20_000
    output = f"Exit code 3\n{long}\nerror: no rule to make target"
    tool = claude_tool(session, "Bash", {"note": long, "command": "make"}, output, 1, is_error=True)
    write_claude(shared, session, claude_user(session, long), *tool)

    sizes = [len(content.encode()) for _, _, content in messages(shared, session)]
    assert all(cap - 3 < n <= cap for n, cap in zip(sizes, (32768, 2048, 4096), strict=True))
    [row] = shared.rows("tma1_tool_calls", session)
    assert (row["command"], row["outcome"], row["exit_code"]) == ("make", "failed", 3)
    assert (row["result_bytes"], row["duration_ms"]) == (len(output.encode()), 2000)
    assert "no rule to make target" in row["error_signature"]


def test_tools_have_kinds(shared, session):
    kinds = {"Read": "read", "Edit": "edit", "Write": "edit", "Bash": "shell", "Grep": "search"}
    kinds |= {"WebFetch": "web", "Agent": "agent", "mcp__db__run": "mcp", "Novel": "other"}
    tools = [line for name in kinds for line in claude_tool(session, name, {}, "Done.")]
    write_claude(shared, session, *tools)
    rows = shared.rows("tma1_tool_calls", session)
    assert {row["tool_name"]: row["kind"] for row in rows} == kinds


@pytest.mark.parametrize("hook_first", [False, True], ids=["file-first", "hook-first"])
@pytest.mark.parametrize("agent", ["claude_code", "codex"])
def test_a_session_starts_once(shared, session, agent, hook_first):
    def hook():
        shared.hook({"session_id": session, "hook_event_name": "SessionStart"}, agent)
        shared.sync()

    def file():
        if agent == "codex":
            write_codex(shared, session)
        else:
            write_claude(shared, session, claude_user(session, "Hello."))

    for deliver in (hook, file) if hook_first else (file, hook):
        deliver()
    assert events(shared, session) == ["SessionStart"]
    assert len(shared.rows("tma1_sessions", session)) == 1


def test_a_codex_conversation(shared, session):
    summary = [{"type": "summary_text", "text": "Hmm."}]
    write_codex(
        shared,
        session,
        codex_line("event_msg", 1, type="task_started", turn_id="turn-1"),
        codex_message("developer", "input_text", "Instructions.", 2),
        codex_message("user", "input_text", "continue", 3),
        codex_line("event_msg", 3, type="user_message", message="continue"),
        codex_line("response_item", 4, type="reasoning", summary=summary),
        *codex_tool("exec_command", {"cmd": "ls"}, "Process exited with code 0\nOutput:\na", 5),
        codex_line("event_msg", 7, type="agent_message", message="Done."),
        codex_message("assistant", "output_text", "Done.", 7),
        codex_line("event_msg", 8, type="task_complete", turn_id="turn-1"),
        codex_message("user", "input_text", "continue", 9),
        codex_line("event_msg", 9, type="user_message", message="continue"),
    )
    found = messages(shared, session)
    assert [row[:2] for row in found[2:4]] == [("tool_use", "assistant"), ("tool_result", "user")]
    assert found[:2] + found[4:] == [
        ("user", "user", "continue"),
        ("thinking", "assistant", "Hmm."),
        ("assistant", "assistant", "Done."),
        ("user", "user", "continue"),
    ]
    order = ["SessionStart", "TaskCreated", "PreToolUse", "PostToolUse", "TaskCompleted"]
    assert events(shared, session) == order
    rows = shared.rows("tma1_hook_events", session)
    assert {(row["agent_source"], row["conversation_id"]) for row in rows} == {("codex", session)}
    assert rows[1]["tool_use_id"] == rows[4]["tool_use_id"] == "turn-1"
    assert (rows[3]["tool_name"], rows[3]["tool_command_prefix"]) == ("exec_command", "ls")


@pytest.mark.parametrize(
    ("name", "given", "output"),
    [
        ("exec_command", {"cmd": "make"}, "Process exited with code 2\nOutput:\nerror: no"),
        ("shell", {"command": ["make"]}, '{"output":"error: no","metadata":{"exit_code":2}}'),
    ],
)
def test_a_codex_command_that_exits_non_zero_failed(shared, session, name, given, output):
    write_codex(shared, session, *codex_tool(name, given, output))
    assert events(shared, session) == ["SessionStart", "PreToolUse", "PostToolUseFailure"]
    [row] = shared.rows("tma1_tool_calls", session)
    columns = ("kind", "command", "outcome", "exit_code")
    assert [row[key] for key in columns] == ["shell", "make", "failed", 2]


@pytest.mark.parametrize("hook_first", [False, True], ids=["file-first", "hook-first"])
def test_a_codex_tool_seen_by_hook_and_file_has_one_start_and_end(shared, session, hook_first):
    lines = codex_tool("exec_command", {"cmd": "make"}, "Process exited with code 2\nOutput:\nno")
    call = {"session_id": session, "tool_use_id": lines[0]["payload"]["call_id"]}
    call |= {"tool_name": "Bash", "tool_input": {"command": "make"}}

    def hooks():
        shared.hook({**call, "hook_event_name": "PreToolUse"}, "codex")
        shared.hook({**call, "hook_event_name": "PostToolUse", "tool_response": "no"}, "codex")
        shared.sync()

    def file():
        write_codex(shared, session, *lines)

    for deliver in (hooks, file) if hook_first else (file, hooks):
        deliver()
    assert sorted(events(shared, session)) == ["PostToolUseFailure", "PreToolUse", "SessionStart"]
    [row] = shared.rows("tma1_tool_calls", session)
    assert (row["outcome"], row["exit_code"]) == ("failed", 2)


def test_a_codex_web_search(shared, session):
    search = codex_line("event_msg", 1, type="web_search_end", call_id=session, query="libuv")
    write_codex(shared, session, search)
    assert sorted(events(shared, session)) == ["PostToolUse", "PreToolUse", "SessionStart"]
    [(kind, _, content)] = messages(shared, session)
    assert kind == "tool_use" and "libuv" in content
    [row] = shared.rows("tma1_tool_calls", session)
    assert (row["tool_name"], row["kind"], row["outcome"]) == ("web_search", "web", "ok")


@pytest.mark.parametrize(
    ("source", "name"), [("review", "review"), ({"other": "guardian"}, "codex-auto-review")]
)
def test_a_codex_subagent_starts_and_stops(shared, session, source, name):
    thread, done = new_id(), codex_line("event_msg", 5, type="task_complete", turn_id="turn-1")
    write_codex(shared, thread, done, source={"subagent": source}, session_id=session)
    rows = shared.rows("tma1_hook_events", session, where="event_type LIKE 'Subagent%'")
    assert [row["event_type"] for row in rows] == ["SubagentStart", "SubagentStop"]
    assert {(row["agent_id"], row["agent_type"]) for row in rows} == {(thread, name)}


def test_a_hook_can_name_a_transcript_anywhere(shared, session):
    path = append(shared.root / "elsewhere" / f"{session}.jsonl", claude_reply(session, session))
    shared.hook({"session_id": session, "hook_event_name": "Stop", "transcript_path": str(path)})
    assert shared.spent(session) == (1, 10, 20)
