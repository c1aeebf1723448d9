"""Cursor, and its command-line agent."""

import hashlib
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
    proto,
    text,
    write,
)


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
