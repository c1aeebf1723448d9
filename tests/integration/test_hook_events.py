"""POST /api/hooks: the row that each event becomes, the spool and the event stream."""

import json
import time

import pytest
from harness import new_id
from harness.files import append, claude_path, claude_reply, claude_user

TABLE = "tma1_hook_events"
DERIVED = ("tool_file_path", "tool_command_prefix", "tool_success", "tool_error_summary")
PATCH = "*** Begin Patch\n*** Update File: /src/cart.js\n@@\n-a\n+b\n*** End Patch"


def event(session, name="PostToolUse", **fields):
    return {"session_id": session, "hook_event_name": name, **fields}


def stored(machine, *payloads, source=None):
    """The row of each payload, which has a session to itself."""
    sessions = [new_id() for _ in payloads]
    for session, fields in zip(sessions, payloads, strict=True):
        machine.hook(event(session, **fields), source)
    machine.sync()
    rows = [machine.rows(TABLE, session) for session in sessions]
    assert [len(found) for found in rows] == [1] * len(rows)
    return [row for [row] in rows]


def test_every_column(shared):
    kept = {
        "tool_name": "Read",
        "tool_use_id": new_id(),
        "agent_id": "a1",
        "agent_type": "Explore",
        "notification_type": "idle",
        "message": "It's 100% \\ done",
        "cwd": "/home/dev/shop",
        "transcript_path": str(shared.root / "absent.jsonl"),
        "permission_mode": "plan",
    }
    others = {"model": "claude-opus-5", "effort": {"level": "high"}, "ratio": 0.1}
    given = {"tool_input": {"file_path": "/a b.c", "limit": 5}, "tool_response": "text"}
    sent = time.time() * 1000
    [row] = stored(shared, {**kept, **others, **given, "title": "Left out"})

    assert {key: row[key] for key in kept} == kept
    assert (row["agent_source"], row["event_type"]) == ("claude_code", "PostToolUse")
    assert (row["tool_input"], row["tool_result"]) == ('{"file_path":"/a b.c","limit":5}', "text")
    assert json.loads(row["metadata"]) == others
    assert [row[key] for key in DERIVED] == ["/a b.c", None, True, None]
    assert int(sent) <= row["ts"] <= time.time() * 1000


def test_any_event_name_is_stored_and_missing_fields_are_empty(shared):
    [row] = stored(shared, {"name": "NotInventedYet"}, source="codex")
    assert (row["agent_source"], row["event_type"]) == ("codex", "NotInventedYet")
    for key in ("tool_name", "tool_use_id", "agent_id", "agent_type", "message", "cwd"):
        assert row[key] == "", key
    assert [row[key] for key in DERIVED] == [None] * 4


def test_a_response_that_says_so_is_a_failure(shared):
    failures = [{key: True} for key in ("isError", "is_error", "interrupted")]
    failures += [{"success": False}, {"error": "no"}, {"code": 2}, {"exitCode": -1}]
    successes = [{"isError": False}, {"success": True}, {"error": " "}, {"code": 0}, "error: x"]
    rows = stored(shared, *({"tool_response": response} for response in failures + successes))
    expected = [("PostToolUseFailure", False)] * 7 + [("PostToolUse", True)] * 5
    assert [(row["event_type"], row["tool_success"]) for row in rows] == expected


def test_the_forms_of_a_result(shared):
    failed = {"name": "PostToolUseFailure"}
    rows = stored(
        shared,
        {"tool_response": {"content": "inside"}},
        {"tool_response": [{"type": "text", "text": "one"}, {"type": "image"}, {"text": "two"}]},
        {"tool_response": {"lines": 3}},
        {**failed, "error": "Exit code 1\nboom"},
        {**failed, "message": "refused"},
    )
    results = ["inside", "one\ntwo", '{"lines":3}', "Exit code 1\nboom", ""]
    assert [row["tool_result"] for row in rows] == results
    assert [row["tool_error_summary"] for row in rows[3:]] == ["Exit code 1\nboom", "refused"]


def test_paths_and_commands_are_derived_from_the_uncut_input(shared):
    cases = [
        ("Write", {"content": "x" * 5000, "file_path": "/late.c"}, "/late.c", None),
        ("Grep", {"path": "/src"}, "/src", None),
        ("NotebookEdit", {"notebook_path": "/n.ipynb"}, "/n.ipynb", None),
        ("apply_patch", {"command": PATCH}, "/src/cart.js", None),
        ("BASH", {"description": "x" * 5000, "command": "make"}, None, "make"),
        ("exec_command", {"cmd": "ls -l"}, None, "ls -l"),
        ("shell.run", {"command": ["git", "status"]}, None, "git status"),
        ("mcp__db__run", {"command": "vacuum"}, None, None),
    ]
    rows = stored(shared, *({"tool_name": name, "tool_input": given} for name, given, *_ in cases))
    derived = [(row["tool_file_path"], row["tool_command_prefix"]) for row in rows]
    assert derived == [case[2:] for case in cases]


@pytest.mark.parametrize("character", ["x", "日"], ids=["ascii", "han"])
def test_caps_are_bytes_cut_between_characters(shared, character):
    long = character * 9000
    caps = {"tool_name": 256, "agent_type": 256, "notification_type": 256, "message": 4096}
    caps |= {"cwd": 512, "transcript_path": 512, "permission_mode": 64}
    given = {"tool_name": "Bash", "tool_input": {"command": long, "file_path": long}}
    plain, tool = stored(
        shared,
        dict.fromkeys(caps, long),
        {"name": "PostToolUseFailure", "tool_response": long, **given},
    )
    tool_caps = {"tool_result": 4096, "tool_file_path": 512, "tool_command_prefix": 200}
    for row, limits in ((plain, caps), (tool, {**tool_caps, "tool_error_summary": 400})):
        for column, cap in limits.items():
            assert row[column] == long.encode()[:cap].decode(errors="ignore"), column
    assert 2040 < len(tool["tool_input"].encode()) <= 2048


def test_metadata_shrinks_in_steps(shared):
    def notes(count, length):
        return {f"note{index}": "x" * length for index in range(count)}

    few, some, many = stored(shared, notes(2, 3000), notes(6, 3000), notes(40, 3000))
    assert json.loads(few["metadata"]) == notes(2, 2048)
    assert json.loads(some["metadata"]) == notes(6, 256)
    assert many["metadata"] == ""


def test_a_hook_of_several_megabytes(shared):
    content, tool = "a line of code\n" * 110_000, new_id()
    given = {"content": content, "file_path": "/big.txt"}
    fields = {"tool_name": "Write", "tool_use_id": tool, "tool_input": given}
    fields["tool_response"] = {"type": "create", "content": content}
    assert len(json.dumps(fields)) > 3_400_000
    [row] = stored(shared, fields)
    assert (row["tool_file_path"], row["tool_result"]) == ("/big.txt", content[:4096])
    [call] = shared.rows("tma1_tool_calls", row["session_id"])
    assert (call["outcome"], call["lines_added"]) == ("ok", 110_000)


def test_a_broken_hook_gets_an_empty_200_and_no_row(shared):
    shared.sync()
    before = shared.count(TABLE)
    whole = json.dumps(event(new_id()))
    bodies = ["", "null", "[]", "words", whole[:-1], f"[{whole}]", "[" * 99999, b"\xff\0"]
    bodies += [{"session_id": "s"}, {"hook_event_name": "Stop"}, event(""), event(7)]
    for body in bodies:
        reply = shared.hook(body)
        assert (reply.body, reply.headers["Content-Type"]) == (b"", "text/plain; charset=utf-8")
    shared.sync()
    assert shared.count(TABLE) == before


def test_bad_characters_cost_no_event(shared, session):
    body = json.dumps(event(session, message="a\ud83d b@ c\0d")).encode()
    shared.hook(body.replace(b"@", b"\xff"))
    shared.sync()
    [row] = shared.rows(TABLE, session)
    assert row["message"].startswith("a\ufffd b\ufffd c") and row["message"].endswith("d")


def test_equal_events_are_each_stored(shared, session):
    for _ in range(100):
        shared.hook(event(session, "UserPromptSubmit", prompt="continue"))
    shared.sync()
    assert len(shared.rows(TABLE, session)) == 100


def test_a_burst_of_changes_to_one_file_is_thinned(shared, session):
    started = time.monotonic()
    for path in ["/a"] * 20 + ["/b"]:
        shared.hook(event(session, "FileChanged", file_path=path))
    seconds = time.monotonic() - started
    shared.sync()
    assert 2 <= len(shared.rows(TABLE, session)) <= 2 + seconds


def test_a_tool_call_runs_until_its_end_arrives(shared, session):
    call = {"tool_name": "Bash", "tool_use_id": session, "tool_input": {"command": "make test"}}
    shared.hook(event(session, "PreToolUse", **call))
    shared.sync()
    assert [row["outcome"] for row in shared.rows("tma1_tool_calls", session)] == ["running"]

    error = "Exit code 2\nerror: no rule"
    shared.hook(event(session, "PostToolUseFailure", **call, error=error, duration_ms=89))
    shared.sync()
    [row] = shared.rows("tma1_tool_calls", session)
    columns = ("kind", "command", "outcome", "exit_code", "duration_ms")
    assert [row[key] for key in columns] == ["shell", "make test", "failed", 2, 89]


def test_the_spool_drains_once_with_the_events_own_times(machine, session):
    def run_hook(name, *args):
        payload = json.dumps(event(session, name))
        machine.run(*args, program="tma1-hook", stdin=payload)

    run_hook("First")
    run_hook("Second", "--source", "codex")
    spooled = time.time() * 1000
    machine.start()
    run_hook("Third")
    machine.kill()
    run_hook("Fourth")
    machine.start().sync()
    machine.restart().sync()

    rows = machine.rows(TABLE, session)
    assert [row["event_type"] for row in rows] == ["First", "Second", "Third", "Fourth"]
    assert rows[1]["agent_source"] == "codex"
    assert rows[1]["ts"] <= spooled


def test_the_stream_sends_each_hook_on_one_line(shared, session):
    failed = event(session, tool_response={"isError": True}, extra=[1, "a\nb"])
    other = event(new_id(), "Stop", message=session)
    with shared.events() as everything, shared.events(f"?session_id={session}") as filtered:
        headers = everything.reply.headers
        assert headers["Content-Type"].startswith("text/event-stream")
        assert (headers["Cache-Control"], headers["X-Accel-Buffering"]) == ("no-cache", "no")
        shared.hook(other)
        shared.hook(json.dumps(failed, indent=2))

        corrected = {**failed, "hook_event_name": "PostToolUseFailure"}
        assert [everything.next(), everything.next()] == [other, corrected]
        assert filtered.next() == corrected


def test_the_stream_sends_what_is_appended_to_a_transcript(shared, session):
    path = append(claude_path(shared.home, session), claude_user(session, "Hello."))
    shared.sync()
    use = {"type": "tool_use", "id": session, "name": "Bash", "input": {"command": "ls"}}
    with shared.events(f"?session_id={session}") as stream:
        append(path, claude_reply(session, session, content=[use]))
        shared.sync()
        shared.hook(event(session, "Stop"))
        while (sent := stream.next()).get("tool_use_id") != session:
            assert sent["hook_event_name"] != "Stop", "the tool call was not sent"
    assert (sent["hook_event_name"], sent["tool_name"]) == ("PreToolUse", "Bash")
    assert json.loads(sent["tool_input"]) == {"command": "ls"}
    assert (sent["tool_response"], sent["agent_id"], sent["agent_type"]) == ("", "", "")


def test_a_reader_that_stalls_loses_no_row(shared, session):
    with shared.events():
        for _ in range(150):
            shared.hook(event(session, "Notification", message="words " * 10_000))
        shared.sync()
    assert len(shared.rows(TABLE, session, "ts")) == 150
