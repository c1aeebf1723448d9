"""Devin and Antigravity, which keep the same kind of steps."""

import base64
import json

from .scene import (
    COMMAND,
    CREDENTIAL,
    LINUX,
    MODEL,
    OUTPUT,
    REPLY,
    START_MS,
    THOUGHT,
    Store,
    editor_state,
    iso,
    proto,
    varint,
)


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
