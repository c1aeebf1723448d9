"""GET /api/search and `tma1 search`, over a history that the test writes."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from harness import new_id
from harness.files import (
    append,
    claude_path,
    claude_reply,
    claude_user,
    codex_line,
    codex_path,
    codex_start,
)
from harness.stores import store_run

NOW = datetime.now(UTC).replace(microsecond=0)
IDS = {name: new_id() for name in ("shop", "scripts", "old", "codex", "windows", "hooks", "asker")}
WRITTEN = "#" * 200 + '\nzebra = "hi there"\n\tokapi(1)'
NAMES = {session: name for name, session in IDS.items()}


def ago(**age):
    return (NOW - timedelta(**age)).isoformat(timespec="milliseconds")[:-6] + "Z"


def tool_use(session, name, tool_input, at):
    block = {"type": "tool_use", "id": f"toolu_{new_id()}", "name": name, "input": tool_input}
    return claude_reply(session, new_id(), at=at, content=[block])


def write_claude(home, name, *lines):
    append(claude_path(home, IDS[name]), *lines)


@pytest.fixture(scope="module")
def history(shared):
    home, shop = shared.home, IDS["shop"]
    write_claude(
        home,
        "shop",
        claude_user(shop, "Why does the walrus login fail?", ago(hours=3)),
        claude_user(shop, "я" * 200 + " logins, then Walrus log " + "ю" * 200, ago(minutes=150)),
        tool_use(shop, "Bash", {"command": "cd lib\npytest -k parse_config"}, ago(minutes=140)),
        tool_use(shop, "Read", {"file_path": "/home/dev/shop/src/cart/total.py"}, ago(minutes=130)),
        tool_use(shop, "Grep", {"pattern": "narwhal"}, ago(minutes=125)),
        tool_use(shop, "Write", {"file_path": "/w\\x.py", "content": WRITTEN}, ago(minutes=126)),
        {"type": "custom-title", "sessionId": shop, "customTitle": "Quokka repairs"},
    )
    write_claude(
        home,
        "scripts",
        *(
            claude_user(IDS["scripts"], text, ago(minutes=50 - place), cwd="/home/dev/shop2")
            for place, text in enumerate(
                ("Привет, МИР", "登录手机号的动态key", "これはテストです", "it's 100% \x1b[2J done")
            )
        ),
    )
    write_claude(home, "old", claude_user(IDS["old"], "an old walrus", ago(days=400)))
    write_claude(
        home, "windows", claude_user(IDS["windows"], "walrus", ago(days=3), cwd="C:\\work\\till")
    )
    write_claude(
        home,
        "asker",
        tool_use(IDS["asker"], "mcp__tma1__search_sessions", {"query": "walr"}, ago(minutes=1)),
        tool_use(IDS["asker"], "exec", {"js": "mcp__tma1__search_sessions('walr')"}, ago(hours=1)),
    )
    said = [{"type": "output_text", "text": "The walrus is fixed."}]
    append(
        codex_path(home, IDS["codex"]),
        *codex_start(IDS["codex"], ago(hours=1), cwd="/home/dev/shop/web"),
        codex_line("response_item", ago(hours=1), type="message", role="assistant", content=said),
    )
    hook = {"session_id": IDS["hooks"], "cwd": "/srv/till", "hook_event_name": "PreToolUse"}
    call = {"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "make axolotl"}}
    shared.hook(hook | call)
    shared.sync()
    return shared


def ask(machine, query, **more):
    return machine.http("GET", "/api/search?" + urlencode({"query": query, **more}))


def search(machine, query, **more):
    reply = ask(machine, query, **more)
    assert reply.status == 200, reply.body
    return reply.json()


def names(result):
    assert result["count"] == len(result["sessions"])
    return [NAMES[session["session_id"]] for session in result["sessions"]]


FOUND = {
    "walrus": ("term", ["codex", "shop", "windows"]),
    "Walrus": ("term", ["shop"]),
    "WALRUS": ("substring", ["codex", "shop", "windows"]),
    "walr": ("substring", ["codex", "shop", "windows"]),
    "the walrus login": ("term", ["shop"]),
    "parse_config": ("term", ["shop"]),
    "config": ("term", ["shop"]),
    "pytest": ("term", ["shop"]),
    "src/cart/total.py": ("term", ["shop"]),
    "rc/CART/tot": ("substring", ["shop"]),
    "narwhal": ("term", ["shop"]),
    "zebra": ("term", ["shop"]),
    "okapi": ("term", ["shop"]),
    '= "hi there"': ("term", ["shop"]),
    'here"\n\tokapi(': ("substring", ["shop"]),
    "w\\x.py": ("term", ["shop"]),
    "quokka": ("term", ["shop"]),
    "axolotl": ("term", ["hooks"]),
    "мир": ("term", ["scripts"]),
    "прив": ("substring", ["scripts"]),
    "手机": ("term", ["scripts"]),
    "key": ("term", ["scripts"]),
    "テスト": ("term", ["scripts"]),
    "it's 100%": ("term", ["scripts"]),
    "w_lrus": ("substring", []),
    "') OR 1=1 --": ("substring", []),
}


def test_words_paths_commands_titles_and_scripts_are_found(history):
    results = {query: search(history, query) for query in FOUND}
    assert {query: (r["match_mode"], names(r)) for query, r in results.items()} == FOUND


def test_a_session_comes_with_its_facts_and_newest_hits(history):
    result = search(history, "walrus", agent_source="CC", project="shop", snippet_limit=1)
    [session] = result["sessions"]
    assert session.pop("last_activity_ago").endswith("h ago")
    assert session == {
        "session_id": IDS["shop"],
        "agent_source": "claude_code",
        "title": "Quokka repairs",
        "project": "shop",
        "cwd": "/home/dev/shop",
        "last_activity_at": ago(minutes=125),
        "last_hit_at": ago(minutes=150),
        "hit_count": 2,
        "snippets": [
            {
                "ts": ago(minutes=150),
                "role": "user",
                "message_type": "user",
                "text": "…" + "я" * 106 + " logins, then Walrus log " + "ю" * 115 + "…",
            }
        ],
    }
    assert (result["agent_filter"], result["since_min"]) == ("claude_code", 10080)


def test_a_snippet_surrounds_the_whole_word_and_not_its_first_likeness(history):
    [snippet] = search(history, "log")["sessions"][0]["snippets"]
    assert snippet["text"].endswith(" log " + "ю" * 119 + "…")


def test_a_snippet_surrounds_a_hit_that_is_escaped(history):
    [snippet] = search(history, '"hi there"')["sessions"][0]["snippets"]
    assert "hi there" in snippet["text"]


def test_a_tool_call_is_one_hit(history):
    for query, text in (
        ("parse_config", "cd lib\npytest -k parse_config"),
        ("total.py", "/home/dev/shop/src/cart/total.py"),
        ("quokka", "Quokka repairs"),
    ):
        [session] = search(history, query)["sessions"]
        assert (session["hit_count"], session["snippets"][0]["text"]) == (1, text)


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({"project": "/home/dev/shop/"}, ["codex", "shop"]),
        ({"project": "/home/dev/shop/web"}, ["codex"]),
        ({"project": "/home/dev/sho"}, []),
        ({"project": "sho"}, ["codex", "shop"]),
        ({"project": "hop"}, []),
        ({"project": "C:/work"}, ["windows"]),
        ({"project": "C:\\work\\till"}, ["windows"]),
        ({"project": "*", "since_min": "all"}, ["codex", "shop", "windows", "old"]),
        ({"since_min": 10**15, "limit": 3}, ["codex", "shop", "windows"]),
        ({"since_min": 120}, ["codex"]),
        ({"since_min": -1, "limit": 0}, ["codex", "shop", "windows"]),
        ({"agent_source": "me", "caller": "codex"}, ["codex"]),
    ],
)
def test_the_scope(history, scope, expected):
    result = search(history, "walrus", **scope)
    assert names(result) == expected
    assert result["has_more"] == (scope.get("limit") == 3)
    assert ("note" in result) == (not expected or result["has_more"])


def test_bad_arguments_are_named(history):
    for reply, cause in (
        (ask(history, " "), "'query' is required"),
        (ask(history, "x" * 1001), "longer than 1000"),
        (ask(history, "x", agent_source="clippy"), "unknown agent 'clippy'"),
        (ask(history, "x", agent_source="self"), "TMA1_MCP_CALLER"),
    ):
        assert reply.status == 400
        assert cause in reply.json()["error"]


def test_the_command_prints_hits_safely_and_keeps_them_in_a_narrow_terminal(history):
    lines = history.run("search", "Walrus", "log", env={"COLUMNS": "70"}).stdout.splitlines()
    when = ago(minutes=150)[:16].replace("T", " ")
    assert lines[:2] == [f"{when}  claude_code  shop  Quokka repairs", f"  {IDS['shop']}, 1 hit"]
    assert "Walrus log" in lines[2]
    assert max(map(len, lines)) == 70
    assert "100% \ufffd[2J done" in history.run("search", "100%").stdout
    assert history.run("search", "no such words").stdout == "Nothing found.\n"


def test_the_commands_flags(history):
    def found(*flags):
        return names(json.loads(history.run("search", "walrus", "--json", *flags).stdout))

    assert found() == ["codex", "shop", "windows", "old"]
    assert found("--last", "1d", "--agent", "claude") == ["shop"]
    assert found("--project", "shop", "--limit", "1") == ["codex"]
    for words, cause in (
        ([], "give the text"),
        (["x", "--last", "soon"], "--last takes"),
        (["x", "--limit", "0"], "--limit takes"),
    ):
        assert cause in history.run("search", *words, check=False).stderr


@pytest.mark.greptime
def test_greptimedb_finds_the_same_once_its_index_is_built(history):
    for table in ("tma1_messages", "tma1_tool_calls", "tma1_sessions"):
        store_run(history, f"ADMIN FLUSH_TABLE('{table}')")
    test_words_paths_commands_titles_and_scripts_are_found(history)


def test_a_word_in_thousands_of_rows_is_found_in_each_kind_and_age(machine):
    common, command, old = new_id(), new_id(), new_id()
    blocks = [{"type": "text", "text": "gnu"}] * 2001
    append(claude_path(machine.home, common), claude_user(common, blocks, ago(hours=1)))
    append(claude_path(machine.home, old), claude_user(old, "an old gnu", ago(days=90)))
    call = {"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "make gnu"}}
    machine.start().hook({"session_id": command, "hook_event_name": "PreToolUse"} | call)
    machine.sync()
    found = search(machine, "gnu", since_min="all")["sessions"]
    hits = [(session["session_id"], session["hit_count"]) for session in found]
    assert hits == [(command, 1), (common, 2001), (old, 1)]


@pytest.mark.builtin
def test_commands_are_found_in_a_store_that_could_not_index_them(daemon):
    session = new_id()
    call = {"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "make gnu"}}
    daemon.hook({"session_id": session, "hook_event_name": "PreToolUse"} | call)
    daemon.sync()
    store_run(daemon, "ALTER TABLE tma1_tool_calls MODIFY COLUMN command SET SKIPPING INDEX")
    found = search(daemon, "gnu")
    assert [hit["session_id"] for hit in found["sessions"]] == [session]
