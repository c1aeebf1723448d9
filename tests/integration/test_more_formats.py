"""What the recordings of Copilot CLI, OpenClaw, pi, OpenCode and Gemini CLI do not show: older
formats, forks, and sources that give no counts."""

import hashlib
import json
import shutil
import sqlite3
from datetime import timedelta

import pytest
from harness import FIXTURES, new_id, otlp, wait_until
from harness.files import START
from harness.opencode import FOLDER, START_MS, Database, reply

COUNTS = "input_tokens, output_tokens, cost_source"


def stamp(at):
    return (START + timedelta(seconds=at)).isoformat()


def append(path, *entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in entries)


def values(rows):
    return [tuple(row.values()) for row in rows]


def event(kind, at, **data):
    return {"type": kind, "id": new_id(), "timestamp": stamp(at), "data": data}


def copilot_file(machine, session):
    return machine.home / ".copilot/session-state" / session / "events.jsonl"


def shutdown(at, prompt, cached, output):
    usage = {"inputTokens": prompt, "cacheReadTokens": cached, "outputTokens": output}
    return event("session.shutdown", at, modelMetrics={"claude-sonnet-4.5": {"usage": usage}})


def test_old_copilot_counts_are_unknown_until_its_totals_come(shared, session):
    path, stored = copilot_file(shared, session), f"cp:{session}"
    append(
        path,
        event("session.start", 0, sessionId=session),
        event("session.model_change", 1, newModel="claude-sonnet-4.5"),
        event("assistant.message", 2, content="", outputTokens=30),
    )
    assert shared.spent(stored) == (1, None, 30)
    assert values(shared.rows("tma1_llm_calls", stored, COUNTS)) == [(None, 30, "unknown")]
    assert values(shared.rows("tma1_sessions", stored, "input_tokens, cost_usd")) == [(None, None)]
    table = shared.run("usage", "--by", "session", "--agent", "copilot").stdout
    assert "unknown" in next(line for line in table.splitlines() if session[:8] in line)
    assert "incomplete for 1 call " in table

    append(path, shutdown(3, 1000, 400, 30), event("assistant.message", 4, outputTokens=5))
    assert shared.spent(stored) == (2, 600, 35)
    append(path, shutdown(5, 3000, 1400, 35))
    assert shared.spent(stored) == (2, 1600, 35)
    (row,) = shared.rows("tma1_sessions", stored)
    assert (row["uncounted_calls"], row["unpriced_calls"]) == (0, 0)
    assert row["cost_usd"] == pytest.approx((1600 * 3 + 1400 * 0.3 + 35 * 15) / 1e6)


def test_copilot_rolls_over_to_a_new_session_in_one_file(shared, session):
    second = new_id()
    entries = [
        event("session.start", 0, sessionId=session, context={"cwd": "/work/a"}),
        event("user.message", 0, content="continue"),
        event("session.start", 0, sessionId=second, context={"cwd": "/work/b", "branch": "fix"}),
        event("user.message", 0, content="continue"),
        event("skill.invoked", 0, name="review"),
        event("subagent.completed", 0, toolCallId="t1", agentName="explore", totalTokens=12),
        event("tool.execution_start", 0, toolCallId=second, toolName="bash", arguments={}),
        event(
            "tool.execution_complete",
            0,
            toolCallId=second,
            success=True,
            result={"content": "boom\n<exited with exit code 3>"},
        ),
    ]
    for number, entry in enumerate(entries):
        entry["timestamp"] = f"03/04/2026 05:06:0{number}"
    append(copilot_file(shared, session), *entries)
    shared.sync()
    columns = "CAST(ts AS BIGINT) AS ms, cwd, branch, title"
    assert values(shared.rows("tma1_sessions", f"cp:{session}", columns)) == [
        (1772600760000, "/work/a", None, "continue")
    ]
    assert values(shared.rows("tma1_sessions", f"cp:{second}", columns)) == [
        (1772600762000, "/work/b", "fix", "continue")
    ]
    events = shared.rows("tma1_hook_events", f"cp:{second}", "event_type, agent_id, metadata")
    assert values(events[1:3]) == [
        ("SkillInvoked", "", '{"skill":"review"}'),
        ("SubagentStop", "t1", '{"total_tokens":"12"}'),
    ]
    tools = shared.rows("tma1_tool_calls", f"cp:{second}", "outcome, exit_code, error_signature")
    assert values(tools) == [("failed", 3, "boom")]


def test_copilot_takes_a_name_and_a_missing_folder_from_its_workspace(shared, session):
    path = copilot_file(shared, session)
    path.parent.mkdir(parents=True)
    workspace = f"id: {session}\r\ncwd: /work/c\r\nname: 'Fix: the cart'\r\nuser_named: true\r\n"
    path.with_name("workspace.yaml").write_text(workspace)
    append(
        path, event("session.start", 0, sessionId=session), event("user.message", 1, content="Go")
    )
    shared.sync()
    rows = shared.rows("tma1_sessions", f"cp:{session}", "title, cwd")
    assert values(rows) == [("Fix: the cart", "/work/c")]


def test_copilot_calls_with_a_reused_id_stay_apart(shared, session):
    usage = {"model": "m", "apiCallId": "chatcmpl-7", "inputTokens": 10, "outputTokens": 1}
    records = [event("session.usage_record", at, usage=usage) for at in (1, 2)]
    append(copilot_file(shared, session), *records)
    assert shared.spent(f"cp:{session}") == (2, 20, 2)


def test_a_copilot_failure_in_both_its_file_and_a_span_is_one(shared, session):
    append(copilot_file(shared, session), event("session.error", 2, statusCode=429, message="No"))
    chat = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
    chat["gen_ai.conversation.id"] = session
    tries = [otlp.span("chat m", chat, at, status={"code": 2}) for at in (0, 1)]
    shared.otlp("traces", otlp.traces("github-copilot", *tries))
    shared.sync()
    assert values(shared.rows("tma1_sessions", f"cp:{session}", "calls, failed_calls")) == [(0, 2)]


def pi_entry(at, **message):
    return {"type": "message", "timestamp": stamp(at), "message": {**message, "timestamp": at}}


def pi_reply(at, prompt, stop="stop", **extra):
    usage = {"input": prompt, "output": prompt // 10, "cost": {"total": 0}}
    return pi_entry(
        at,
        role="assistant",
        model="gpt-4.1",
        usage=usage,
        stopReason=stop,
        responseId=new_id(),
        **extra,
    )


def pi_header(session, at=0, **extra):
    return {"type": "session", "id": session, "timestamp": stamp(at), "cwd": "/work/a", **extra}


def test_a_pi_fork_and_a_converted_file_count_nothing_twice(shared, session):
    folder, fork = shared.home / ".pi/agent/sessions/--work-a--", new_id()
    original = folder / f"2026-01-01T00-00-00-000Z_{session}.jsonl"
    history = [pi_entry(1, role="user", content=f"Do {session}"), pi_reply(2, 100)]
    with_ids = [{**entry, "id": new_id()[:8]} for entry in history]
    append(
        folder / f"{fork}.jsonl",
        pi_header(fork, 10, parentSession=str(original)),
        *with_ids,
        pi_reply(11, 200),
        {"type": "compaction", "timestamp": stamp(12), "usage": {"input": 50, "output": 5}},
        {"type": "session_info", "timestamp": stamp(13), "name": "The other way"},
    )
    append(original, pi_header(session), *history)
    assert shared.spent(session, fork) == [(1, 100, 10), (2, 250, 25)]
    original.unlink()
    append(original, pi_header(session, version=3), *with_ids)
    shared.sync()
    assert shared.spent(session) == (1, 100, 10)
    assert shared.count("tma1_messages", f"content = 'Do {session}'") == 1
    assert values(shared.rows("tma1_sessions", fork, "parent_session_id, title")) == [
        (session, "The other way")
    ]


def test_pi_failures(shared, session):
    def call(name):
        return [{"type": "toolCall", "id": f"{name}{session}", "name": "bash", "arguments": {}}]

    result = {"role": "toolResult", "toolName": "bash", "isError": True}
    append(
        shared.home / f".pi/agent/sessions/a/{session}.jsonl",
        pi_header(session),
        pi_reply(1, 0, "error", errorMessage="overloaded"),
        pi_reply(2, 0, "aborted", content=call("cut")),
        pi_reply(3, 10, "toolUse", content=call("run")),
        pi_entry(
            4, **result, toolCallId=f"run{session}", content="no\n\nCommand exited with code 2"
        ),
        pi_entry(5, role="bashExecution", command="false", output="", exitCode=1),
    )
    shared.sync()
    assert values(shared.rows("tma1_llm_calls", session, '"status", "error"')) == [
        ("error", "overloaded"),
        ("cancelled", None),
        ("ok", None),
    ]
    assert values(shared.rows("tma1_tool_calls", session, "outcome, exit_code, command")) == [
        ("interrupted", None, None),
        ("failed", 2, None),
        ("failed", 1, "false"),
    ]


def test_openclaws_old_files_beside_its_database(machine):
    machine.add_recording("openclaw")
    agent = machine.home / ".openclaw/agents/main"
    copy = shutil.copy(agent / "agent/openclaw-agent.sqlite", machine.root)
    with sqlite3.connect(copy) as reader:
        query = "SELECT session_id, event_json FROM transcript_events WHERE event_json NOT NULL"
        for session, entry in reader.execute(f"{query} ORDER BY seq"):
            append(agent / "sessions" / f"{session}.jsonl", json.loads(entry))
    reader.close()
    for name in ("a.jsonl.reset.1", "b.deleted.1.jsonl", "c.bak.jsonl"):
        append(agent / "sessions" / name, pi_header(name), pi_reply(1, 1000))
    mirror = pi_entry(2, role="assistant", provider="openclaw", model="delivery-mirror")
    old = machine.home / ".clawdbot/agents/work/sessions/old.jsonl"
    append(old, pi_header("old"), pi_reply(1, 70), mirror)
    truth = json.loads((FIXTURES / "openclaw/expected.json").read_text())["total"]
    total = machine.usage()["total"]
    assert (total["calls"], total["input"]) == (truth["calls"] + 1, truth["input"] + 70)
    assert machine.spent("oc:work:old") == (1, 70, 7)

    only = {"OPENCLAW_STATE_DIR": "~/.clawdbot", "TMA1_DATA_DIR": str(machine.root / "other")}
    assert machine.usage(env=only)["total"]["calls"] == 1


def test_an_openclaw_summary_has_the_model_of_rows_read_earlier(shared, session):
    path = shared.home / f".openclaw/agents/{session}/agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True)
    writer = sqlite3.connect(path.with_name("unfinished"), isolation_level=None)
    writer.executescript(
        "CREATE TABLE session_windows (session_id); INSERT INTO session_windows VALUES ('s');"
        "CREATE TABLE transcript_events (session_id, seq INTEGER, event_json)"
    )
    writer.close()
    path.with_name("unfinished").replace(path)
    writer = sqlite3.connect(path, isolation_level=None)
    summary = {"type": "compaction", "timestamp": stamp(3), "usage": {"input": 50, "output": 5}}
    mirror = pi_entry(2, role="assistant", provider="openclaw", model="delivery-mirror")
    for seq, entry in enumerate([pi_header("s"), pi_reply(1, 100), mirror, summary]):
        writer.execute("INSERT INTO transcript_events VALUES ('s', ?, ?)", (seq, json.dumps(entry)))
        shared.sync()
    writer.close()
    calls = shared.rows("tma1_llm_calls", f"oc:{session}:s", "purpose, model")
    assert values(calls) == [("main", "gpt-4.1"), ("compaction", "gpt-4.1")]


def test_openclaws_best_source_replaces_the_others(daemon):
    model = {"openclaw.model": "gpt-4.1"}
    counter = {**model, "openclaw.token": "input"}
    points = [otlp.counter("openclaw.tokens", n, counter, 0, n, True) for n in (100.0, 300.0)]
    metrics = otlp.metrics("openclaw", *points)
    run = {**model, "openclaw.tokens.input": 300, "openclaw.tokens.output": 30}
    runs = otlp.traces("openclaw", otlp.span("openclaw.model.usage", run))
    usages = [{"gen_ai.usage.input_tokens": n, "gen_ai.usage.output_tokens": 15} for n in (90, 210)]
    calls = otlp.traces("gateway", *(otlp.span("openclaw.model.call", model | u) for u in usages))

    def totals_after(*requests):
        for request in requests:
            daemon.otlp("metrics" if request is metrics else "traces", request)
        (row,) = daemon.usage("--by", "agent,model")["rows"]
        assert (row["agent"], row["model"]) == ("openclaw", "gpt-4.1")
        return row["calls"], row["input"], row["output"]

    assert totals_after(metrics) == (0, 300, 0)
    assert totals_after(runs, metrics) == (1, 300, 30)
    assert totals_after(calls, runs) == (2, 300, 30)
    path = daemon.home / ".openclaw/agents/main/sessions/s.jsonl"
    append(path, pi_header("s"), pi_reply(1, 90), pi_reply(2, 210), pi_reply(3, 50))
    assert totals_after() == totals_after(calls, runs, metrics) == (3, 350, 35)


def test_an_opencode_fork_and_reasoning_before_it_was_kept_apart(shared, session):
    database = Database(shared.home / FOLDER / f"opencode-{session}.db")
    original, fork, old = database.session(), database.session(100), database.session(0, "1.2.9")
    for holder in (fork, original):
        database.message(holder, reply((100, 7, 3)))
    database.message(fork, reply((200, 1, 0), at=101))
    database.message(old, reply((50, 7, 3)))
    database.db.close()
    assert shared.spent(original, fork, old) == [(1, 100, 10), (1, 200, 1), (1, 50, 7)]


def test_opencodes_spans_repeat_no_failure_quotation_or_unknown_count(shared, session):
    database = Database(shared.home / FOLDER / f"opencode-{session}.db")
    own = database.session()
    database.message(own, reply((100, 7, 0)))
    database.message(own, reply((0, 0, 0), at=2, finish="stop"))
    database.message(own, reply((0, 0, 0), at=3, error={"name": "APIError"}))
    database.db.close()
    request = {"session.id": own, "gen_ai.request.model": "gpt-4.1"}
    quoting = {"ai.prompt.messages": json.dumps(["Generate a title for this conversation"])}
    spans = [
        otlp.span("ai.streamText.doStream", request | more, **extra)
        for more, extra in [
            ({**quoting, "gen_ai.usage.input_tokens": 100}, {}),
            ({"gen_ai.usage.input_tokens": 0}, {}),
            ({}, {"status": {"code": 2}}),
        ]
    ]
    shared.otlp("traces", otlp.traces("opencode", *spans))
    shared.sync()
    totals = shared.rows("tma1_sessions", own, "calls, input_tokens, failed_calls")
    assert values(totals) == [(2, 100, 1)]


def test_opencodes_subagents_started_by_a_command_and_numbering_alike(shared, session):
    database = Database(shared.home / FOLDER / f"opencode-{session}.db")
    parent = database.session()
    state = {"status": "completed", "time": {"start": START_MS + 5, "end": START_MS + 6}}
    for at in (1, 2):
        starting = database.message(parent, reply((0, 0, 0), at, finish="tool-calls"))
        task = {"type": "tool", "tool": "task", "callID": new_id(), "state": state}
        database.part(parent, starting, task)
        child = database.session(parent_id=parent)
        read = {"type": "tool", "tool": "read", "callID": "functions.read:0", "state": state}
        database.part(child, database.message(child, reply((10, 1, 0), at)), read)
    database.db.close()
    shared.sync()
    assert values(shared.rows("tma1_sessions", parent, "calls, tool_calls")) == [(2, 4)]
    call = {"session.id": child, "ai.toolCall.id": read["callID"], "ai.toolCall.name": "read"}
    shared.otlp("traces", otlp.traces("opencode", otlp.span("ai.toolCall", call)))
    shared.sync()
    assert values(shared.rows("tma1_sessions", parent, "calls, tool_calls")) == [(2, 4)]


def test_opencodes_old_files(shared, session):
    child, asking, answer = new_id(), new_id(), new_id()
    time = {"created": START_MS}
    documents = {
        f"session/p/{session}": {"title": "Old work", "directory": "/work/a", "time": time},
        f"session/p/{child}": {"parentID": session, "time": time},
        f"message/{session}/{asking}": {"role": "user", "time": time},
        f"message/{child}/{answer}": reply((31, 4, 0)),
        f"part/{asking}/{new_id()}": {"type": "text", "text": "Do it", "sessionID": session},
    }
    for name, document in documents.items():
        append(shared.home / FOLDER / "storage" / f"{name}.json", document)
    shared.sync()
    assert values(shared.rows("tma1_llm_calls", session, "agent_id, input_tokens")) == [(child, 31)]
    assert values(shared.rows("tma1_sessions", session, "title, cwd")) == [("Old work", "/work/a")]
    assert values(shared.rows("tma1_messages", session, "content", "origin = 'person'")) == [
        ("Do it",)
    ]


def test_a_gemini_reply_is_unknown_until_its_tokens_come(shared, session):
    path = shared.home / ".gemini/tmp/shop/chats" / f"session-{session}.jsonl"
    message = {"id": session, "timestamp": stamp(1), "type": "gemini", "model": "m", "content": "A"}
    append(path, {"sessionId": session, "startTime": stamp(0)}, {**message, "tokens": None})
    assert shared.spent(session) == (1, None, None)
    append(path, {**message, "tokens": {"input": 9, "output": 0}})
    assert shared.spent(session) == (1, 9, 0)


def test_a_gemini_document_that_is_rewritten_and_then_converted(shared, session):
    project = hashlib.sha256(b"/work/a").hexdigest()
    path = shared.home / ".gemini/tmp" / project / "chats" / f"session-{session}.json"
    path.parent.mkdir(parents=True)
    header = {"sessionId": session, "projectHash": project, "startTime": stamp(0)}
    tokens = {"input": 100, "cached": 40, "tool": 5, "output": 7, "thoughts": 3}
    tool = {"id": session, "name": "write_file", "args": {"file_path": "/work/a/src/b.c"}}
    messages = [
        {"id": new_id(), "timestamp": stamp(1), "type": "user", "content": "First"},
        {
            "id": new_id(),
            "timestamp": stamp(2),
            "type": "gemini",
            "content": "Yes",
            "tokens": tokens,
        },
        {"id": new_id(), "timestamp": stamp(3), "type": "info", "content": "An update is out"},
        {"id": new_id(), "timestamp": stamp(4), "type": "gemini", "toolCalls": [tool]},
    ]
    path.write_text(json.dumps({**header, "messages": messages[:2]}, indent=2))
    shared.sync()
    with shared.events(f"?session_id={session}") as stream:
        path.write_text(json.dumps({**header, "messages": messages}, indent=2))
        assert stream.next()["hook_event_name"] == "PreToolUse"
    wait_until(lambda: shared.rows("tma1_sessions", session)[0]["cwd"] == "/work/a", "the folder")

    append(path.with_suffix(".jsonl"), header, *messages, {"$rewindTo": messages[1]["id"]})
    path.write_text('{"sessionId": "cut sho')
    shared.sync()
    assert shared.spent(session) == (1, 65, 10)
    assert shared.count("tma1_messages", f"session_id = '{session}'") == 4
    assert path.name in shared.run("usage").stderr
    path.unlink()
