"""Editors' stores, built from descriptions of their formats.

Each `write_*` records the same scene: a prompt, a thought, a command that exits with 2, an edit of
one line, and a reply. Each plants a credential where that editor keeps one.
"""

import base64
import hashlib
import json
import sqlite3
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

from .files import new_id

START_MS = 1_780_000_000_000
MODEL = "claude-sonnet-4-5"
THOUGHT, COMMAND, OUTPUT, REPLY = "Try the tests", "make test", "no rule for test", "It is fixed"
# Of no shape that masking knows, so that it would be stored if it were read.
CREDENTIAL = "plantedmarmalade"
LINUX, MACOS = ".config", "Library/Application Support"


@dataclass
class Chat:
    id: str = field(default_factory=new_id)

    def __post_init__(self):
        self.word = "w" + hashlib.sha256(self.id.encode()).hexdigest()[:12]
        self.folder = f"/work/c++ & é {self.word}"
        self.uri = "file://" + quote(self.folder, safe="/+&")
        self.file = f"{self.folder}/app.c"
        self.prompt = f"Mend the {self.word}"
        self.title = f"Mending {self.word}"
        self.run, self.edit = f"run_{self.word}", f"edit_{self.word}"


def iso(seconds=0):
    return datetime.fromtimestamp(START_MS / 1000 + seconds, UTC).isoformat()


def text(value):
    return {"type": "text", "text": value}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


class Store:
    def __init__(self, path, schema):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;")
        for table in schema:
            self.db.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    def put(self, table, **row):
        values = [json.dumps(v) if isinstance(v, dict | list) else v for v in row.values()]
        marks = ", ".join("?" * len(row))
        self.db.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", values)

    def close(self):
        self.db.close()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def proto(fields):
    """A message from {number: value}; a list repeats a field."""
    encoded = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                encoded += varint(number << 3) + varint(value)
                continue
            data = proto(value) if isinstance(value, dict) else value
            data = data.encode() if isinstance(data, str) else data
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def editor_state(path, *more):
    pair = "(key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"
    store = Store(path, [f"ItemTable {pair}", f"cursorDiskKV {pair}", *more])
    store.put("ItemTable", key="cursorAuth/accessToken", value=CREDENTIAL)
    return store


def cursor_state(home, base=LINUX):
    headers = "composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT, value TEXT)"
    return editor_state(home / base / "Cursor/User/globalStorage/state.vscdb", headers)


def put_bubble(store, chat, name, bubble):
    counts = {"inputTokens": 0, "outputTokens": 0}
    store.put(
        "cursorDiskKV", key=f"bubbleId:{chat.id}:{name}", value={"tokenCount": counts} | bubble
    )


def put_composer(store, chat, bubbles, **more):
    composer = {
        "name": chat.title,
        "createdAt": START_MS,
        "modelConfig": {"modelName": MODEL},
        "blobEncryptionKey": CREDENTIAL,
        "fullConversationHeadersOnly": [
            {"bubbleId": n, "type": b["type"]} for n, b in bubbles.items()
        ],
    }
    store.put(
        "cursorDiskKV", key=f"composerData:{chat.id}", value=json.dumps(composer | more).encode()
    )
    for name, bubble in bubbles.items():
        put_bubble(store, chat, name, bubble)


def cursor_tool(call, name, arguments, result=None, status="completed"):
    tool = {"toolCallId": call, "name": name, "status": status, "rawArgs": ""}
    tool |= {"params": json.dumps(arguments), "result": json.dumps(result)}
    return {"type": 2, "text": "", "toolFormerData": tool}


def write_cursor(home, chat, base=LINUX, listed_in="table"):
    store = cursor_state(home, base)
    workspace = home / base / "Cursor/User/workspaceStorage" / chat.word
    write(workspace / "workspace.json", {"folder": chat.uri})
    entry = {"composerId": chat.id, "createdAt": START_MS, "workspaceIdentifier": {"id": chat.word}}
    if listed_in == "table":
        store.put("composerHeaders", composerId=chat.id, workspaceId=chat.word, value="{}")
    elif listed_in == "key":
        store.put("ItemTable", key="composer.composerHeaders", value={"allComposers": [entry]})
    else:
        own = editor_state(workspace / "state.vscdb")
        own.put("ItemTable", key="composer.composerData", value={"allComposers": [entry]})
        own.close()
    diff = {"diff": {"chunks": [{"diffString": "-old\n+new"}]}}
    ended = {"output": OUTPUT, "exitCode": 2}
    bubbles = {
        "z": {"type": 1, "text": chat.prompt},
        "y": {"type": 2, "text": "", "thinking": {"text": THOUGHT}},
        "x": cursor_tool(chat.run, "run_terminal_command_v2", {"command": COMMAND}, ended),
        "w": cursor_tool(chat.edit, "edit_file_v2", {"relativeWorkspacePath": chat.file}, diff),
        "v": {"type": 2, "text": REPLY, "tokenCount": {"inputTokens": 900, "outputTokens": 40}},
    }
    put_composer(store, chat, bubbles)
    put_bubble(store, chat, "a", {"type": 1, "text": "edited away"})
    store.put(
        "cursorDiskKV", key=f"agentKv:blob:{chat.word}", value=b"\0\xff" + CREDENTIAL.encode()
    )
    store.close()


def write_cursor_cli(home, chat):
    folder = home / ".cursor/chats" / chat.word / chat.id
    write(folder / "meta.json", {"cwd": chat.folder, "updatedAtMs": START_MS + 9000})
    store = Store(
        folder / "store.db", ["meta (key PRIMARY KEY, value)", "blobs (id PRIMARY KEY, data)"]
    )

    def blob(data):
        store.put("blobs", id=hashlib.sha256(data).hexdigest(), data=data)
        return hashlib.sha256(data).digest()

    def result(call, name, output):
        part = {"type": "tool-result", "toolCallId": call, "toolName": name, "result": output}
        return {"role": "tool", "content": [part]}

    model = {"providerOptions": {"cursor": {"modelName": MODEL}}}
    run = {
        "type": "tool-call",
        "toolCallId": chat.run,
        "toolName": "Shell",
        "args": {"command": COMMAND},
    }
    change = json.dumps({"path": chat.file, "old_string": "old", "new_string": "new"})
    edit = {"id": chat.edit, "function": {"name": "StrReplace", "arguments": change}}
    messages = [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": [text(f"<user_query>\n{chat.prompt}\n</user_query>")]},
        {"role": "assistant", "content": [{"type": "reasoning", "text": THOUGHT} | model, run]},
        result(chat.run, "Shell", f"Exit code: 2\n\n{OUTPUT}"),
        {"role": "assistant", "content": "", "tool_calls": [edit]} | model,
        result(chat.edit, "StrReplace", "done"),
        {"role": "assistant", "content": [text(REPLY) | model]},
    ]
    blob(proto({1: blob(b'{"role": "user", "content": "under an old root"}')}))
    root = blob(proto({5: 7, 1: [blob(json.dumps(m).encode()) for m in messages], 8: b"turn"}))
    header = {"agentId": chat.id, "latestRootBlobId": root.hex(), "name": chat.title}
    header |= {"createdAt": START_MS, "blobEncryptionKey": CREDENTIAL}
    store.put("meta", key="0", value=json.dumps(header).encode().hex())
    store.close()


def vscode_path(home, chat, suffix=".jsonl", base=LINUX, product="Code"):
    workspace = home / base / product / "User/workspaceStorage" / chat.word
    write(workspace / "workspace.json", {"folder": chat.uri})
    editor_state(workspace / "state.vscdb").close()
    return workspace / "chatSessions" / f"{chat.id}{suffix}"


def vscode_state(chat, *requests):
    state = {"version": 3, "sessionId": chat.id, "creationDate": START_MS}
    return state | {"customTitle": chat.title, "requests": list(requests)}


def vscode_request(prompt, seconds=1, **more):
    request = {"requestId": f"request_{seconds}", "timestamp": START_MS + seconds * 1000}
    return request | {"message": {"text": prompt}, "modelId": f"copilot/{MODEL}"} | more


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def write_vscode(home, chat, suffix=".jsonl", **where):
    def call(name, call_id, **arguments):
        return {"id": call_id, "name": name, "arguments": json.dumps(arguments)}

    shown = {"kind": "toolInvocationSerialized", "isConfirmed": {"type": 1}, "isComplete": True}
    terminal = {"toolSpecificData": {"terminalCommandState": {"exitCode": 2}}}
    parts = [
        {"kind": "thinking", "value": THOUGHT},
        shown | {"toolId": "run_in_terminal", "toolCallId": new_id()} | terminal,
        shown | {"toolId": "copilot_replaceString", "toolCallId": chat.edit},
        {"value": REPLY},
    ]
    edit = call(
        "replace_string_in_file", chat.edit, filePath=chat.file, oldString="old", newString="new"
    )
    rounds = [
        {"response": "", "toolCalls": [call("run_in_terminal", chat.run, command=COMMAND), edit]},
        {"response": REPLY, "toolCalls": []},
    ]
    results = {chat.run: {"content": [{"value": {"node": {"children": [{"text": OUTPUT}]}}}]}}
    request = vscode_request(
        chat.prompt,
        response=parts,
        result={"metadata": {"toolCallRounds": rounds, "toolCallResults": results}},
        modelTotals=[
            {"model": MODEL, "inputTokens": 1000, "cachedTokens": 100, "outputTokens": 40}
        ],
    )
    log = lines(
        {"kind": 0, "v": vscode_state(chat)}, {"kind": 2, "k": ["requests"], "v": [request]}
    )
    write(
        vscode_path(home, chat, suffix, **where),
        log if suffix == ".jsonl" else vscode_state(chat, request),
    )


def zed_store(home, folder=".local/share/zed"):
    columns = "id PRIMARY KEY, summary, updated_at, data_type, data, parent_id, folder_paths"
    store = Store(home / folder / "threads/threads.db", [f"threads ({columns})", "secrets (value)"])
    store.put("secrets", value=CREDENTIAL)
    return store


def put_thread(store, chat, thread, seconds=9, parent=None):
    data = json.dumps({"version": "0.3.0", "model": {"model": MODEL}} | thread).encode()
    # One raw block, in a frame that does not state its size.
    frame = b"\x28\xb5\x2f\xfd\x00\x38" + (len(data) << 3 | 1).to_bytes(3, "little") + data
    row = {"summary": chat.title, "updated_at": iso(seconds), "data_type": "zstd", "data": frame}
    store.put("threads", id=chat.id, parent_id=parent, folder_paths=f"{chat.folder}\n/other", **row)


def write_zed(home, chat, **where):
    def use(call, name, arguments):
        return {"ToolUse": {"id": call, "name": name, "raw_input": json.dumps(arguments)}}

    failure = f'Command "{COMMAND}" failed with exit code 2.\n\n{OUTPUT}'
    results = {
        chat.run: {"is_error": False, "content": {"Text": failure}},
        chat.edit: {"content": [{"Text": "done"}], "output": {"diff": "@@ -1 +1 @@\n-old\n+new\n"}},
    }
    content = [
        {"Thinking": {"text": THOUGHT}},
        use(chat.run, "terminal", {"command": COMMAND}),
        use(chat.edit, "edit_file", {"path": chat.file.removeprefix("/work/")}),
    ]
    thread = {
        "messages": [
            {"User": {"id": "u1", "content": [{"Text": chat.prompt}]}},
            {"Agent": {"content": content, "tool_results": results}},
            "Resume",
            {"Agent": {"content": [{"Text": REPLY}], "tool_results": {}}},
        ],
        "request_token_usage": {"u1": {"input_tokens": 500, "output_tokens": 10}},
        "cumulative_token_usage": {
            "input_tokens": 900,
            "output_tokens": 40,
            "cache_read_input_tokens": 100,
        },
    }
    store = zed_store(home, **where)
    put_thread(store, chat, thread)
    store.close()


def write_devin(home, chat, fork=None):
    sessions = "id PRIMARY KEY, working_directory, model, title, main_chain_id"
    sessions += ", created_at, last_activity_at"
    nodes = "session_id, node_id, parent_node_id, chat_message, UNIQUE (session_id, node_id)"
    schema = [f"sessions ({sessions})", f"message_nodes ({nodes})", "app_state (value)"]
    store = Store(home / ".local/share/devin/cli/sessions.db", schema)
    store.put("app_state", value=CREDENTIAL)

    def message(number, role, content, metadata=None, **more):
        metadata = {"created_at": iso(number), "generation_model": MODEL} | (metadata or {})
        return {
            "message_id": f"{chat.word}{number}",
            "role": role,
            "content": content,
            "metadata": metadata,
        } | more

    def spent(tokens_in, out, cached=None):
        return {
            "metrics": {
                "input_tokens": tokens_in,
                "output_tokens": out,
                "cache_read_tokens": cached,
            }
        }

    change = {"file_path": "app.c", "old_string": "old", "new_string": "new"}
    calls = [
        {"id": chat.run, "name": "exec", "arguments": {"command": COMMAND}},
        {"id": chat.edit, "name": "edit", "arguments": change},
    ]
    ended = {"extensions": {"chisel/terminal_output": {"exit": {"exit_code": 2}}}}
    first = message(
        2, "assistant", "", spent(400, 25), tool_calls=calls, thinking={"thinking": THOUGHT}
    )
    forest = [
        (None, message(1, "user", chat.prompt, {"is_user_input": True})),
        (0, first),
        (0, first),
        (2, message(3, "tool", OUTPUT, ended, tool_call_id=chat.run)),
        (3, message(4, "tool", "done", tool_call_id=chat.edit)),
        (4, message(5, "assistant", "taken back", spent(100, 5))),
        (4, message(6, "assistant", REPLY, spent(400, 10, 100))),
    ]
    for age, session in enumerate([chat.id, fork] if fork else [chat.id]):
        for node, (parent, content) in enumerate(forest):
            store.put(
                "message_nodes",
                session_id=session,
                node_id=node,
                parent_node_id=parent,
                chat_message=content,
            )
        times = {
            "created_at": START_MS // 1000 + 60 * age,
            "last_activity_at": START_MS // 1000 + 99 * age,
        }
        store.put(
            "sessions",
            id=session,
            working_directory=chat.folder,
            model="adaptive",
            main_chain_id=6,
            title=chat.title,
            **times,
        )
    store.close()


def write_antigravity(home, chat, folder="antigravity", base=LINUX):
    steps = "steps (idx INTEGER PRIMARY KEY, step_type, status, metadata, step_payload)"
    schema = [
        "gen_metadata (idx INTEGER PRIMARY KEY, data)",
        steps,
        "trajectory_metadata_blob (id, data)",
    ]
    store = Store(home / ".gemini" / folder / "conversations" / f"{chat.id}.db", schema)

    def at(seconds):
        return {1: START_MS // 1000 + seconds, 2: 5}

    def tool(call, name, **arguments):
        return {4: {1: call, 2: name, 3: json.dumps(arguments)}}

    store.put("trajectory_metadata_blob", id="main", data=proto({1: {1: chat.uri}, 2: at(0)}))
    edit = tool(
        chat.edit,
        "replace_file_content",
        TargetFile=chat.file,
        TargetContent="old",
        ReplacementContent="new",
    )
    scene = [
        (14, {}, {19: {2: chat.prompt}}),
        (15, {9: {2: 400, 3: 30}}, {20: {3: THOUGHT, 7: {2: "run_command"}}}),
        (21, tool(chat.run, "run_command", CommandLine=COMMAND), {28: {6: 2, 21: {1: OUTPUT}}}),
        (5, edit, {}),
        (15, {}, {20: {1: REPLY}}),
    ]
    for index, (kind, about, payload) in enumerate(scene):
        about = proto({1: at(2 * index), 8: at(2 * index + 1)} | about)
        store.put(
            "steps",
            idx=index,
            step_type=kind,
            status=3,
            metadata=about,
            step_payload=proto(payload),
        )
    calls = [
        {1: {19: MODEL, 9: {4: at(2)}, 4: {2: 400, 3: 30, 9: 20, 10: 10}}},
        {1: {19: MODEL, 4: {2: 500, 5: 100, 3: 10}}, 2: varint(4)},
    ]
    for index, call in enumerate(calls):
        store.put("gen_metadata", idx=index, data=proto(call))
    store.close()
    state = editor_state(home / base / "Antigravity/User/globalStorage/state.vscdb")
    summaries = proto({1: {1: chat.id, 2: {1: base64.b64encode(proto({1: chat.title, 2: 5}))}}})
    state.put(
        "ItemTable",
        key="antigravityUnifiedStateSync.trajectorySummaries",
        value=base64.b64encode(summaries).decode(),
    )
    state.close()


def goose_store(home, folder=".local/share/goose", has_ledger=True):
    counts = "input_tokens, output_tokens, cache_read_tokens"
    totals = "accumulated_" + counts.replace(", ", ", accumulated_")
    about = (
        "name, working_dir, provider_name, model_config_json, recipe_json, created_at, updated_at"
    )
    row = "id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, created_timestamp"
    schema = [
        f"sessions (id PRIMARY KEY, {about}, {totals})",
        f"messages ({row}, role, content_json)",
    ]
    ledger = f"usage_ledger ({row}, model, {counts}, cost, cost_source)"
    return Store(
        home / folder / "sessions/sessions.db", [*schema, ledger] if has_ledger else schema
    )


def write_goose(home, chat, provider="anthropic", has_ledger=True, **where):
    store = goose_store(home, has_ledger=has_ledger, **where)

    def request(call, name, **arguments):
        return {
            "type": "toolRequest",
            "id": call,
            "toolCall": {"value": {"name": name, "arguments": arguments}},
        }

    def response(call, output, **more):
        result = {"status": "success", "value": {"content": [text(output)]} | more}
        return {"type": "toolResponse", "id": call, "toolResult": result}

    edit = request(
        chat.edit,
        "developer__text_editor",
        command="str_replace",
        path=chat.file,
        old_str="old",
        new_str="new",
    )
    run = request(chat.run, "developer__shell", command=COMMAND)
    failure = response(chat.run, f"{OUTPUT}\nCommand exited with code 2", isError=True)
    messages = [
        ("user", [text(chat.prompt)]),
        ("assistant", [{"type": "thinking", "thinking": THOUGHT}, run, edit]),
        ("user", [failure, response(chat.edit, "done")]),
        ("assistant", [text(REPLY)]),
    ]
    now = {"session_id": chat.id, "created_timestamp": START_MS // 1000}
    store.db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
    for role, content in messages:
        store.put("messages", role=role, content_json=content, **now)
    if (
        has_ledger
        and not store.db.execute(
            "SELECT 1 FROM usage_ledger WHERE session_id = ?", [chat.id]
        ).fetchall()
    ):
        store.put(
            "usage_ledger", input_tokens=300, output_tokens=5, cost_source="carried_forward", **now
        )
        store.put("usage_ledger", model=MODEL, input_tokens=200, output_tokens=25, **now)
        store.put(
            "usage_ledger",
            model=MODEL,
            input_tokens=500,
            output_tokens=10,
            cache_read_tokens=100,
            **now,
        )
    about = {"name": chat.title, "working_dir": chat.folder, "provider_name": provider}
    about |= {"model_config_json": {"model_name": MODEL}, "recipe_json": {"key": CREDENTIAL}}
    about |= {"created_at": iso()[:19].replace("T", " "), "updated_at": iso(9)}
    totals = {"accumulated_input_tokens": 1000, "accumulated_output_tokens": 40}
    store.put("sessions", id=chat.id, accumulated_cache_read_tokens=100, **about, **totals)
    store.close()
