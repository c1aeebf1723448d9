"""A secret that passes through any channel is nowhere in what tma1 writes or sends."""

import gzip
import json

from harness import new_id, otlp
from harness.files import (
    append,
    claude_path,
    claude_reply,
    claude_user,
    codex_line,
    codex_path,
    codex_start,
)

# Made up, and put together here so that scanners leave this file alone.
KEY, TOKEN, PASSWORD = (
    "Zq8xV3mK9pLw2RtY7uNc5BhJ4dFg6SaE",
    "x7Kp2Qm9Vt4Lw8Rz3Nc6Bh5Jd1Fg0SaEyUiO",
    "tr0ub4dor",
)
TEXT = f"use sk-ant-api03-{KEY} or ghp_{TOKEN} on postgres://app:{PASSWORD}@localhost/shop today"


def holds_secret(data):
    # A search index keeps words in lower case.
    return any(secret.lower().encode() in data.lower() for secret in (KEY, TOKEN, PASSWORD))


def assert_none_on_disk(machine):
    leaks = []
    for path in [machine.log, *machine.data.rglob("*")]:
        try:
            if path.is_file() and not path.is_symlink() and holds_secret(path.read_bytes()):
                leaks.append(path)
        except FileNotFoundError:
            continue
    assert leaks == []


def write_transcripts(machine, session):
    thread = new_id()
    edit = {"file_path": f"/ghp_{TOKEN}/a", "old_string": "a", "new_string": TEXT}
    uses = [
        {"type": "thinking", "thinking": TEXT},
        {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": TEXT}},
        {"type": "tool_use", "id": "t2", "name": "Edit", "input": edit},
    ]
    failure = {"type": "tool_result", "tool_use_id": "t1", "is_error": True}
    failure["content"] = f"Exit code 1\nerror: {TEXT}"
    arguments = json.dumps({"cmd": TEXT})
    call = {"type": "function_call", "name": "exec_command", "call_id": "c", "arguments": arguments}
    append(
        codex_path(machine.home, thread),
        *codex_start(thread),
        codex_line("event_msg", type="user_message", message=TEXT),
        codex_line("response_item", **call),
        codex_line("response_item", type="function_call_output", call_id="c", output=TEXT),
    )
    return append(
        claude_path(machine.home, session),
        claude_user(session, TEXT),
        claude_reply(session, session, at=1, content=uses),
        claude_user(session, [failure], 2),
        {"type": "ai-title", "sessionId": session, "aiTitle": TEXT},
    )


def send_otlp(machine, session):
    failed = {"event.name": "api_error", "session.id": session, "error": TEXT}
    logs = otlp.logs("claude-code", otlp.log_record("claude_code.api_error", failed))
    span = otlp.span(TEXT, {"note": TEXT, "db.password": PASSWORD}, status={"message": TEXT})
    counter = otlp.counter("orders", 1, {"note": TEXT}, 0, 1, cumulative=True)
    packed = gzip.compress(json.dumps(otlp.logs("shop", otlp.log_record(TEXT, {}))).encode())
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    replies = [
        machine.otlp("logs", logs),
        machine.otlp("logs", packed, headers),
        machine.otlp("traces", otlp.traces("shop", span)),
        machine.otlp("metrics", otlp.metrics("shop", counter)),
    ]
    assert [reply.status for reply in replies] == [200] * 4


def test_no_channel_leaves_a_secret_behind(machine, session):
    hook = {"session_id": session, "hook_event_name": "PostToolUse", "tool_name": "Bash"}
    hook |= {"tool_use_id": "t3", "tool_input": {"command": TEXT}, "tool_response": TEXT}
    hook |= {"message": TEXT, "prompt": TEXT}
    machine.env["TMA1_LOG_LEVEL"] = "debug"
    machine.run(program="tma1-hook", stdin=json.dumps(hook))
    assert_none_on_disk(machine)

    transcript = write_transcripts(machine, session)
    with machine.start().events() as stream:
        machine.hook({**hook, "hook_event_name": "Stop"})
        while (sent := stream.next())["hook_event_name"] != "Stop":
            pass
    assert not holds_secret(json.dumps(sent).encode())
    machine.hook(json.dumps(hook)[:-1])
    send_otlp(machine, session)
    assert_none_on_disk(machine)
    machine.sync()
    assert_none_on_disk(machine)

    tables = ["tma1_hook_events", "tma1_messages", "tma1_tool_calls", "tma1_sessions"]
    tables += ["tma1_llm_calls", "opentelemetry_logs", "opentelemetry_traces", "orders_total"]
    for table in tables:
        stored = json.dumps(machine.query(f"SELECT * FROM {table}"))
        assert "***" in stored and not holds_secret(stored.encode()), table
    [prompt] = machine.rows("tma1_messages", session, where="message_type = 'user'")
    assert all(
        kept in (original, "*") for kept, original in zip(prompt["content"], TEXT, strict=True)
    )
    assert prompt["content"].endswith("@localhost/shop today")

    assert machine.stop() == 0
    assert_none_on_disk(machine)
    assert holds_secret(transcript.read_bytes())


def test_a_cap_that_falls_inside_a_secret_leaves_none_of_it(daemon, session):
    def straddling(cap):
        return "." * (cap - 17) + f" ghp_{TOKEN}"

    hook = {"session_id": session, "hook_event_name": "PostToolUse", "tool_name": "Bash"}
    daemon.hook({**hook, "tool_input": {"command": straddling(200)}, "message": straddling(4096)})
    append(claude_path(daemon.home, session), claude_user(session, straddling(32768)))
    daemon.sync()
    for table in ("tma1_hook_events", "tma1_messages"):
        stored = json.dumps(daemon.rows(table, session))
        assert "ghp_***" in stored and TOKEN[:8] not in stored
