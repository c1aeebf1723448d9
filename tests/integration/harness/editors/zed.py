"""Zed's threads."""

import json

from .scene import COMMAND, CREDENTIAL, MODEL, OUTPUT, REPLY, THOUGHT, Store, iso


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
