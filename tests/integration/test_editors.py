"""The editors' readers. The stores follow descriptions, so this checks our reading of those."""

import json
import shutil
import sqlite3
from functools import partial
from urllib.parse import urlencode

import pytest
from harness import editors, new_id, wait_until
from harness.editors import CREDENTIAL, MACOS, MODEL, START_MS, Chat, lines, write
from harness.machine import REPOSITORY

# How each is written, its agent_source, and its calls, input, output and cached tokens.
CASES = {
    "cursor": (editors.write_cursor, "cursor", (1, 900, 40, 0)),
    "cursor-macos-key": (
        partial(editors.write_cursor, base=MACOS, listed_in="key"),
        "cursor",
        (1, 900, 40, 0),
    ),
    "cursor-workspace": (partial(editors.write_cursor, listed_in="own"), "cursor", (1, 900, 40, 0)),
    "cursor-cli": (editors.write_cursor_cli, "cursor", (3, None, None, None)),
    "vscode": (editors.write_vscode, "vscode", (1, 900, 40, 100)),
    "vscode-macos-json": (
        partial(editors.write_vscode, suffix=".json", base=MACOS),
        "vscode",
        (1, 900, 40, 100),
    ),
    "vscode-insiders": (
        partial(editors.write_vscode, product="Code - Insiders"),
        "vscode",
        (1, 900, 40, 100),
    ),
    "zed": (editors.write_zed, "zed", (2, 900, 40, 100)),
    "zed-macos": (partial(editors.write_zed, folder=f"{MACOS}/Zed"), "zed", (2, 900, 40, 100)),
    "devin": (partial(editors.write_devin, fork="a-fork"), "devin", (3, 900, 40, 100)),
    "antigravity": (editors.write_antigravity, "antigravity", (2, 900, 40, 100)),
    "antigravity-macos": (
        partial(editors.write_antigravity, folder="antigravity-ide", base=MACOS),
        "antigravity",
        (2, 900, 40, 100),
    ),
    "goose": (editors.write_goose, "goose", (2, 900, 40, 100)),
    "goose-no-ledger": (
        partial(editors.write_goose, folder=f"{MACOS}/Block/goose", has_ledger=False),
        "goose",
        (2, 900, 40, 100),
    ),
}
AGENTS = {agent for _, agent, _ in CASES.values()}


@pytest.fixture(scope="module")
def chats(shared):
    written = {name: Chat() for name in CASES}
    for name, chat in written.items():
        CASES[name][0](shared.home, chat)
    shared.sync()
    return written


def get(machine, path, **parameters):
    reply = machine.http("GET", f"{path}?{urlencode(parameters)}")
    assert reply.status == 200, reply.body
    return reply.json()


def columns(machine, table, chat, names, where="1 = 1"):
    return [tuple(row.values()) for row in machine.rows(table, chat.id, names, where)]


def said(machine, chat):
    where = "message_type IN ('user', 'thinking', 'assistant')"
    return [content for (content,) in columns(machine, "tma1_messages", chat, "content", where)]


def tokens(machine, chat):
    return columns(machine, "tma1_llm_calls", chat, "input_tokens, output_tokens")


def files_in_doctor(machine):
    return {agent["agent"]: agent.get("files") for agent in get(machine, "/api/doctor")["agents"]}


@pytest.mark.parametrize("name", CASES)
def test_a_chat_fills_every_record_and_every_view(shared, chats, name):
    chat, (_, agent, spent) = chats[name], CASES[name]
    [row] = [
        row
        for row in get(shared, "/api/usage", by="session,agent,model")["rows"]
        if row["session"] == chat.id
    ]
    assert (row["agent"], row["model"]) == (agent, MODEL)
    assert (row["calls"], row["input"], row["output"], row["cache_read"]) == spent
    assert (row["cost_usd"] is None) == (spent[1] is None)

    assert columns(shared, "tma1_sessions", chat, 'title, cwd, "state", tool_calls') == [
        (chat.title, chat.folder, "idle", 2)
    ]
    assert said(shared, chat) == [chat.prompt, editors.THOUGHT, editors.REPLY]
    tools = {row["tool_use_id"]: row for row in shared.rows("tma1_tool_calls", chat.id)}
    run, edit = tools[chat.run], tools[chat.edit]
    assert [run[key] for key in ("kind", "command", "exit_code", "outcome")] == [
        "shell",
        editors.COMMAND,
        2,
        "failed",
    ]
    assert run["duration_ms"] == (1000 if agent == "antigravity" else None)
    [(output,)] = columns(
        shared,
        "tma1_messages",
        chat,
        "content",
        f"tool_use_id = '{chat.run}' AND message_type = 'tool_result'",
    )
    assert editors.OUTPUT in output
    assert (edit["kind"], edit["outcome"], json.loads(edit["files"])) == ("edit", "ok", [chat.file])
    assert (edit["lines_added"], edit["lines_removed"]) == (1, 1)
    assert edit["patch"].endswith("-old\n+new\n")

    everywhere = {"since_min": "all", "agent_source": agent}
    assert chat.id in json.dumps(get(shared, "/api/sessions", agent=agent))
    assert chat.id in json.dumps(
        get(shared, "/api/search", query=chat.word, project="*", **everywhere)
    )
    assert chat.id in json.dumps(
        get(shared, "/api/peers", caller="codex", limit=5, project=chat.folder, **everywhere)
    )
    assert [row["edits"] for row in get(shared, "/api/overview/files", q=chat.word)["rows"]] == [1]


def test_doctor_shows_each_and_no_credential_is_kept(shared, chats):
    files = files_in_doctor(shared)
    assert {
        agent: (files[agent]["found"] > 0, files[agent]["unreadable"]) for agent in AGENTS
    } == dict.fromkeys(AGENTS, (True, 0))
    tables = [next(iter(row.values())) for row in shared.query("SHOW TABLES")]
    stored = json.dumps(
        [shared.query(f"SELECT * FROM {table}") for table in tables if "tma1_" in table]
    )
    assert all(chat.prompt in stored for chat in chats.values())
    assert CREDENTIAL not in stored
    for path in [shared.log, *shared.data.glob("state.db*")]:
        assert CREDENTIAL.encode() not in path.read_bytes()


def test_writing_the_same_again_adds_nothing(shared, chats):
    def counts():
        return [
            shared.count(f"tma1_{table}")
            for table in ("messages", "llm_calls", "tool_calls", "hook_events")
        ]

    before = counts()
    for name in ("cursor", "vscode", "devin", "antigravity", "goose"):
        CASES[name][0](shared.home, chats[name])
    editors.write_antigravity(shared.home, chats["antigravity"], "antigravity-cli")
    editors.write_vscode(shared.home, chats["vscode"], ".json")
    shared.sync()
    assert counts() == before


def test_a_vscode_log_is_replayed_and_followed(shared):
    chat = Chat()
    first, undone = editors.vscode_request("one"), editors.vscode_request("undone", 2)
    second = editors.vscode_request("two", 3, response=[{"value": "draft"}], promptTokens=7)
    path = editors.vscode_path(shared.home, chat)
    log = lines(
        {"kind": 0, "v": editors.vscode_state(chat, first)},
        {"kind": 2, "k": ["requests", 0, "response"], "v": [{"value": "un"}, {"value": "o"}]},
        {
            "kind": 1,
            "k": ["requests", 0, "result"],
            "v": {"metadata": {"toolCallRounds": [{}, {}]}},
        },
        {"kind": 1, "k": ["requests", 0, "promptTokens"], "v": 70},
        {"kind": 1, "k": ["requests", 0, "completionTokens"], "v": 5},
        {"kind": 2, "k": ["requests"], "v": [undone]},
        {"kind": 2, "k": ["requests"], "i": 1, "v": [second]},
        {"kind": 3, "k": ["customTitle"]},
        {"kind": 1, "k": ["requests", 99, "result"], "v": {}},
    )
    ending = lines(
        {"kind": 2, "k": ["requests", 1, "response"], "i": 0, "v": [{"value": "dos"}]},
        {"kind": 1, "k": ["requests", 1, "completionTokens"], "v": 3},
        {"kind": 1, "k": ["requests", 1, "modelState"], "v": {"value": 1}},
    )
    write(path, log + ending[:20])
    shared.sync()
    assert said(shared, chat) == ["one", "uno", "two"]
    assert columns(shared, "tma1_sessions", chat, 'title, "state"') == [("one", "running")]
    assert files_in_doctor(shared)["vscode"]["skipped_lines"] == 1
    write(path, log + ending)
    wait_until(lambda: said(shared, chat) == ["one", "uno", "two", "dos"], "the reply")
    shared.sync()
    # The first turn made two calls, and only the last one's prompt is recorded.
    assert tokens(shared, chat) == [(None, 5), (7, 3)]


def test_a_vscode_window_without_a_folder(shared):
    chat = Chat()
    edit = {"kind": "textEditGroup", "uri": {"path": chat.file}}
    refused = {
        "kind": "toolInvocationSerialized",
        "toolId": "run_in_terminal",
        "toolCallId": chat.run,
    }
    refused |= {"isConfirmed": False, "toolSpecificData": {"commandLine": {"original": "rm x"}}}
    state = editors.vscode_state(
        chat,
        editors.vscode_request("a", response=[edit, refused], result={}),
        editors.vscode_request("b", 2, result={"errorDetails": {"message": "rate limited"}}),
    )
    write(
        shared.home / f".config/Code/User/globalStorage/emptyWindowChatSessions/{chat.id}.json",
        state,
    )
    shared.sync()
    assert columns(shared, "tma1_llm_calls", chat, '"status", calls') == [("ok", 1), ("error", 0)]
    assert tokens(shared, chat)[0] == (None, None)
    assert columns(shared, "tma1_tool_calls", chat, "kind, command, outcome") == [
        ("edit", None, "ok"),
        ("shell", "rm x", "denied"),
    ]


def test_cursor_is_followed_by_reading_only_what_changed(shared):
    chat, other, old = Chat(), Chat(), Chat()
    store = editors.cursor_state(shared.home)
    running = editors.cursor_tool(chat.run, "run_terminal_cmd", {"command": "ls"}, status="loading")
    bubbles = {"p": {"type": 1, "text": "go", "filler": "x" * 50_000}, "t": running}
    editors.put_composer(
        store, other, {f"b{n}": {"type": 2, "filler": "x" * 50_000} for n in range(20)}
    )
    editors.put_composer(store, chat, bubbles | {"big": {"type": 2, "filler": "x" * 500_000}})
    inline = [{"type": 1, "text": "hi"}, {"type": 2, "text": "hello"}]
    editors.put_composer(store, old, {}, conversation=inline)
    for junk in (None, "{", '{"fullConversationHeadersOnly": [1, "a", {}]}'):
        store.put("cursorDiskKV", key=f"composerData:{new_id()}", value=junk)
    shared.sync()
    assert said(shared, old) == ["hi", "hello"]
    assert tokens(shared, chat) == [(None, None)]
    assert columns(shared, "tma1_tool_calls", chat, "outcome") == [("running",)]

    before = shared.ingest()["bytes_read"]
    editors.put_bubble(
        store, chat, "t", editors.cursor_tool(chat.run, "run_terminal_cmd", {"command": "ls"})
    )
    wait_until(lambda: columns(shared, "tma1_tool_calls", chat, "outcome") == [("ok",)], "its end")
    shared.sync()
    assert shared.ingest()["bytes_read"] - before < 250_000

    # Neither a long burst of other rows nor new rowids hide a change.
    late = Chat()
    with store.db:
        store.db.execute("BEGIN")
        for number in range(5000):
            store.put("cursorDiskKV", key=f"agentKv:blob:{number}", value=b"")
        editors.put_composer(store, late, {"p": {"type": 1, "text": "late"}})
    shared.sync()
    assert said(shared, late) == ["late"]
    store.db.executescript("DELETE FROM cursorDiskKV WHERE key GLOB 'agentKv:*'; VACUUM;")
    editors.put_composer(
        store, late, {"p": {"type": 1, "text": "late"}, "q": {"type": 1, "text": "later"}}
    )
    shared.sync()
    assert said(shared, late) == ["late", "later"]
    store.close()


def test_finding_a_change_in_cursor_takes_no_more_steps_in_a_larger_database():
    statements = (REPOSITORY / "sql/sources/cursor.sql").read_text()
    listing = statements.partition("-- name: chats\n")[2].partition("-- name:")[0]

    def steps(chats):
        db, taken = sqlite3.connect(":memory:"), []
        db.execute("CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        keys = [[key] for n in range(chats) for key in (f"composerData:{n}", f"bubbleId:{n}:b")]
        db.executemany("INSERT INTO cursorDiskKV VALUES (?, '{}')", [*keys, ["bubbleId:3:b"]])
        db.set_progress_handler(lambda: taken.append(1), 1)
        assert "3" in dict(db.execute(listing, [str(len(keys))]))
        db.close()
        return len(taken)

    assert steps(5000) < 1.1 * steps(50)


def test_a_zed_thread_grows_and_has_a_subagent_in_the_older_format(shared):
    chat, child = Chat(), Chat()
    store = editors.zed_store(shared.home)

    def turn(word):
        return [
            {"User": {"id": word, "content": [{"Text": word}]}},
            {"Agent": {"content": [{"Text": "ok"}]}},
        ]

    editors.put_thread(store, chat, {"messages": turn("a")})
    shared.sync()
    assert tokens(shared, chat) == [(None, None)]
    spent = {"cumulative_token_usage": {"input_tokens": 50, "output_tokens": 5}}
    editors.put_thread(store, chat, {"messages": turn("a") + turn("b")} | spent, seconds=500)
    older = {"role": "assistant", "segments": [{"type": "text", "text": "sub"}]}
    older |= {"tool_uses": [{"id": chat.run, "name": "grep", "input": {}}]}
    older |= {"tool_results": [{"tool_use_id": chat.run, "is_error": True, "content": "bad"}]}
    editors.put_thread(
        store, child, {"version": "0.2.0", "messages": [older]} | spent, 600, chat.id
    )
    store.close()
    shared.sync()
    assert said(shared, chat) == ["a", "ok", "b", "ok", "sub"]
    assert columns(shared, "tma1_messages", chat, "ts", "content = 'ok'") == [
        (START_MS + 9000,),
        (START_MS + 500_000,),
    ]
    assert shared.spent(chat.id) == (3, 100, 10)
    assert columns(shared, "tma1_tool_calls", chat, "agent_id, kind, outcome") == [
        (child.id, "search", "failed")
    ]


def test_goose_does_not_count_an_agent_that_it_only_drives(shared):
    chat = Chat()
    editors.write_goose(shared.home, chat, provider="claude-code")
    shared.sync()
    assert (tokens(shared, chat), len(said(shared, chat))) == ([], 3)


def test_a_bad_store_is_reported_once_and_harms_no_other(machine):
    home, good = machine.home, Chat()
    editors.write_antigravity(home, good)
    unknown = editors.Store(
        home / ".config/Cursor/User/globalStorage/state.vscdb", ["ItemTable (key, value)"]
    )
    unknown.close()
    editors.write_goose(home, Chat())
    locked = editors.goose_store(home)
    locked.db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE;")
    newer = lines({"kind": 0, "v": editors.vscode_state(good) | {"version": 4}})
    bad = {
        "cursor": (unknown.path, "version is unknown"),
        "goose": (locked.path, "locked"),
        "zed": (
            write(home / ".local/share/zed/threads/threads.db", "junk" * 999),
            "not a database",
        ),
        "vscode": (write(editors.vscode_path(home, good), newer), "version is unknown"),
    }
    machine.start().sync()
    machine.sync()
    assert machine.spent(good.id) == (2, 900, 40)
    report = machine.run("doctor", check=False).stdout
    for agent, (path, cause) in bad.items():
        for text in (report, machine.log.read_text()):
            [line] = [line for line in text.splitlines() if str(path) in line]
            assert cause in line, agent
    locked.close()
    shutil.rmtree(home / ".local/share/zed")
    machine.sync()
    files = files_in_doctor(machine)
    assert [files[agent]["unreadable"] for agent in bad] == [1, 0, 0, 1]
