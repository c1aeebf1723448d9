"""Goose's sessions."""

from .scene import COMMAND, CREDENTIAL, MODEL, OUTPUT, REPLY, START_MS, THOUGHT, Store, iso, text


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
