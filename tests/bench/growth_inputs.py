"""Inputs that grow in one dimension each. `n` counts what they hold many of."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]
SESSION = "01a2acad-ecff-76c2-962a-7c7fc170a4ee"
START_MS = int(time.time() - 600) * 1000
CLAUDE = ".claude/projects/shop"
VSCODE = ".config/Code/User/workspaceStorage/w/chatSessions"


@dataclass
class Input:
    posts: list[tuple[str, Json]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    # With a command there is no daemon, and the command is what is measured.
    command: list[str] = field(default_factory=list)
    stdin: bytes = b""


def stamp(ms: int = 0) -> str:
    return datetime.fromtimestamp((START_MS + ms) / 1000, UTC).isoformat()


def lines(values: Iterable[Json]) -> bytes:
    return b"".join(json.dumps(value, separators=(",", ":")).encode() + b"\n" for value in values)


def hook(tool: str, arguments: Json, output: str = "", source: str = "claude_code") -> Input:
    body = {"session_id": SESSION, "hook_event_name": "PostToolUse", "cwd": "/work/shop"}
    call = {"tool_name": tool, "tool_use_id": "call", "tool_input": arguments}
    return Input([(f"/api/hooks?source={source}", body | call | {"tool_response": output})])


def hook_output(n: int) -> Input:
    errors = "".join(f"src/a{i}.c:{i}: error: no\nFAILED t.py::test_{i}\n" for i in range(n))
    return hook("Bash", {"command": "make test"}, errors)


def hook_command(n: int) -> Input:
    return hook("Bash", {"command": " && ".join(f"cd d{i}; cat f{i}" for i in range(n))})


def hook_members(n: int) -> Input:
    return hook("mcp__a__b", {f"name{i}": f"token={i}" for i in range(n)})


def hook_patch(n: int) -> Input:
    files = "".join(f"*** Add File: src/file{i}.c\n+int a;\n" for i in range(n))
    patch = f"*** Begin Patch\n{files}*** End Patch\n"
    return hook("apply_patch", {"command": patch}, source="codex")


def reply(i: int, content: list[Json], session: str = SESSION) -> Json:
    usage = {"input_tokens": 10, "output_tokens": 20}
    message = {"id": f"msg_{i}", "model": "claude-sonnet-4-6", "content": content, "usage": usage}
    line = {"type": "assistant", "sessionId": session, "uuid": f"u{i}", "cwd": "/work/shop"}
    return line | {"timestamp": stamp(i), "requestId": f"req_{i}", "message": message}


def read_of(i: int) -> Json:
    return {
        "type": "tool_use",
        "id": f"toolu_a{i}",
        "name": "Read",
        "input": {"file_path": f"/{i}"},
    }


def line_text(n: int) -> Input:
    text = {"type": "text", "text": "Some words of a reply.\n" * n}
    return Input(files={f"{CLAUDE}/{SESSION}.jsonl": lines([reply(0, [text])])})


def line_blocks(n: int) -> Input:
    blocks = [read_of(i) for i in range(n)]
    return Input(files={f"{CLAUDE}/{SESSION}.jsonl": lines([reply(0, blocks)])})


def claude_calls(n: int) -> Input:
    replies = (reply(i, [read_of(i)]) for i in range(n))
    return Input(files={f"{CLAUDE}/{SESSION}.jsonl": lines(replies)})


def claude_files(n: int) -> Input:
    return Input(files={f"{CLAUDE}/s{i}.jsonl": lines([reply(i, [], f"s{i}")]) for i in range(n)})


def codex_calls(n: int) -> Input:
    """They have no ids and the same counts, so each is a candidate for matching every other."""

    def count(i: int) -> Json:
        usage = {"last_token_usage": {"input_tokens": 10, "output_tokens": 2}}
        total = {"total_token_usage": {"input_tokens": 10 * i, "output_tokens": 2 * i}}
        payload = {"type": "token_count", "info": usage | total}
        return {"timestamp": stamp(i), "type": "event_msg", "payload": payload}

    meta = {"timestamp": stamp(), "type": "session_meta", "payload": {"id": SESSION, "cwd": "/a"}}
    name = f".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{SESSION}.jsonl"
    return Input(files={name: lines([meta, *(count(i + 1) for i in range(n))])})


def gemini_messages(n: int) -> Input:
    said = {"type": "gemini", "model": "m", "content": "A", "tokens": {"input": 9, "output": 1}}
    messages = [said | {"id": f"m{i}", "timestamp": stamp(i)} for i in range(n)]
    chat = {"sessionId": SESSION, "startTime": stamp(), "messages": messages}
    return Input(files={".gemini/tmp/shop/chats/session-a.json": lines([chat])})


def vscode_changes(n: int) -> Input:
    request = {"requestId": "r", "timestamp": START_MS, "message": {"text": "Go"}, "response": []}
    state = {"version": 3, "sessionId": SESSION, "creationDate": START_MS, "requests": [request]}
    call = {"kind": "toolInvocationSerialized", "toolId": "run_in_terminal", "isComplete": True}
    push = {"kind": 2, "k": ["requests", 0, "response"]}
    changes = (push | {"v": [call | {"toolCallId": f"c{i}"}]} for i in range(n))
    end = {"kind": 1, "k": ["requests", 0, "result"], "v": {"metadata": {}}}
    log = lines([{"kind": 0, "v": state}, *changes, end])
    return Input(files={f"{VSCODE}/{SESSION}.jsonl": log})


def vscode_rounds(n: int) -> Input:
    """The calls that were shown have other ids than those of the rounds, as in older releases."""
    shown = {"kind": "toolInvocationSerialized", "toolId": "run_in_terminal"}
    rounds = [{"toolCalls": [{"id": f"c{i}", "name": "run_in_terminal"}]} for i in range(n)]
    results = {f"c{i}": {"content": [{"value": "done"}]} for i in range(n)}
    request = {
        "requestId": "r",
        "timestamp": START_MS,
        "response": [shown | {"toolCallId": f"s{i}"} for i in range(n)],
        "result": {"metadata": {"toolCallRounds": rounds, "toolCallResults": results}},
    }
    state = {"version": 3, "sessionId": SESSION, "creationDate": START_MS, "requests": [request]}
    return Input(files={f"{VSCODE}/{SESSION}.json": lines([state])})


def zed_turns(n: int) -> Input:
    turns = ([{"User": {"id": f"u{i}"}}, {"Agent": {"content": [{"Text": "A"}]}}] for i in range(n))
    thread = {
        "messages": [message for turn in turns for message in turn],
        "request_token_usage": {f"u{i}": {"input_tokens": 9} for i in range(n)},
    }
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.execute("CREATE TABLE threads (id, summary, updated_at, data_type, data)")
        row = (SESSION, stamp(), json.dumps(thread))
        db.execute("INSERT INTO threads VALUES (?, '', ?, 'json', ?)", row)
        return Input(files={".local/share/zed/threads/threads.db": db.serialize()})


def attributes(values: dict[str, str]) -> list[Json]:
    return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]


def span(i: int, more: dict[str, str]) -> Json:
    values = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4.1"}
    values |= {"gen_ai.usage.input_tokens": "9", "gen_ai.conversation.id": SESSION}
    times = dict.fromkeys(("startTimeUnixNano", "endTimeUnixNano"), (START_MS + i) * 10**6)
    ids = {"traceId": "ab" * 16, "spanId": f"{i + 1:016x}"}
    return ids | times | {"name": "chat", "attributes": attributes(values | more)}


def traces(spans: list[Json]) -> Input:
    return Input([("/v1/traces", {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})])


def otlp_spans(n: int) -> Input:
    return traces([span(i, {}) for i in range(n)])


def otlp_attributes(n: int) -> Input:
    return traces([span(0, {f"gen_ai.prompt.{i}.content": "Hello" for i in range(n)})])


def token_points(points: list[dict[str, str]]) -> Input:
    common = {"session.id": SESSION, "model": "claude-sonnet-4-6", "type": "input"}
    data = [
        {
            "timeUnixNano": (START_MS + i) * 10**6,
            "asInt": 1,
            "attributes": attributes(common | more),
        }
        for i, more in enumerate(points)
    ]
    total = {"aggregationTemporality": 1, "isMonotonic": True, "dataPoints": data}
    scope = {"metrics": [{"name": "claude_code.token.usage", "sum": total}]}
    resource = {"attributes": attributes({"service.name": "claude-code"})}
    body = {"resourceMetrics": [{"resource": resource, "scopeMetrics": [scope]}]}
    return Input([("/v1/metrics", body)])


def otlp_points(n: int) -> Input:
    return token_points([{}] * n)


def otlp_labels(n: int) -> Input:
    return token_points([{f"label.{i}": "a" for i in range(n)}])


def sql_values(n: int) -> Input:
    listed = ", ".join(f"'s{i}'" for i in range(n))
    sql = f"SELECT count(*) FROM tma1_sessions WHERE session_id IN ({listed})"
    return Input([("/api/query", {"sql": sql})])


def mcp_members(n: int) -> Input:
    params = {"name": "exec_query", "arguments": {f"name{i}": i for i in range(n)}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return Input(command=["mcp-serve"], stdin=lines([message]))


def json_settings(n: int) -> Input:
    entries = [{"hooks": [{"type": "command", "command": f"run {i}"}]} for i in range(n)]
    settings = json.dumps({"hooks": {"PreToolUse": entries}}, indent=2)
    files = {".claude/settings.json": settings.encode()}
    return Input(files=files, command=["install", "--adapter", "claude-code"])


def toml_settings(n: int) -> Input:
    tables = "".join(f'[projects."/work/p{i}"]\ntrust_level = "trusted"\n\n' for i in range(n))
    files = {".codex/config.toml": tables.encode()}
    return Input(files=files, command=["install", "--adapter", "codex"])


# Each with the smaller of its two sizes, which is at or above what is usual.
CASES: dict[str, tuple[Callable[[int], Input], int]] = {
    "hook: lines of output": (hook_output, 20_000),
    "hook: commands in a line": (hook_command, 10_000),
    "hook: arguments": (hook_members, 20_000),
    "hook: files in a patch": (hook_patch, 5_000),
    "transcript line: text": (line_text, 100_000),
    "transcript line: tool calls": (line_blocks, 1_000),
    "session: Claude Code calls": (claude_calls, 1_000),
    "session: equal Codex calls": (codex_calls, 1_000),
    "session: Gemini CLI messages": (gemini_messages, 1_000),
    "session: VS Code changes": (vscode_changes, 1_000),
    "session: VS Code rounds": (vscode_rounds, 1_000),
    "session: Zed turns": (zed_turns, 1_000),
    "files: transcripts": (claude_files, 500),
    "OTLP: spans": (otlp_spans, 1_000),
    "OTLP: attributes of a span": (otlp_attributes, 3_000),
    "OTLP: points of a counter": (otlp_points, 1_000),
    "OTLP: labels of a point": (otlp_labels, 3_000),
    "SQL: values in a list": (sql_values, 5_000),
    "MCP: arguments": (mcp_members, 15_000),
    "settings: JSON hooks": (json_settings, 500),
    "settings: TOML tables": (toml_settings, 1_000),
}
