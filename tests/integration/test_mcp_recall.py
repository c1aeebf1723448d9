"""The tools that read sessions and run SQL, through `tma1 mcp-serve` and a real daemon."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from harness import fake_greptime, new_id, wait_until
from harness.files import (
    append,
    claude_path,
    claude_reply,
    claude_user,
    codex_line,
    codex_path,
    codex_start,
)
from harness.mcp import Mcp, request, text_of, tool_call
from harness.server import serving
from harness.stores import store_run

NOW = datetime.now(UTC).replace(microsecond=0)
WORK, EARLIER, LONG, REVIEW = "abcdef", "abcdef-2", new_id(), new_id()
OPENED, ELSEWHERE = new_id(), new_id()
LONG_TEXTS = [f"{place} " + "ж" * 1500 for place in range(60)]


def ago(minutes):
    return (NOW - timedelta(minutes=minutes)).isoformat(timespec="milliseconds")[:-6] + "Z"


def write_work(home, cwd):
    def use(call, name, path):
        return {"type": "tool_use", "id": call, "name": name, "input": {"file_path": path}}

    def done(call):
        return {"type": "tool_result", "tool_use_id": call, "content": "ok"}

    reads = [use("t1", "Read", "/a.py"), use("t2", "Read", "/b.py")]
    append(
        claude_path(home, WORK),
        claude_user(WORK, "Fix the cart", ago(30), cwd=cwd),
        claude_reply(WORK, "w1", at=ago(29), content=reads, cwd=cwd),
        claude_user(WORK, [done("t1"), done("t2")], ago(28), cwd=cwd),
        claude_reply(WORK, "w2", at=ago(20), content=[use("t3", "Edit", "/a.py")], cwd=cwd),
        claude_reply(WORK, "w3", at=ago(19), cwd=cwd),
    )


def write_review(home, cwd):
    said = [{"type": "output_text", "text": "Review: " + "é" * 300}]
    append(
        codex_path(home, REVIEW),
        *codex_start(REVIEW, ago(10), cwd=cwd),
        codex_line("event_msg", ago(10), type="user_message", message="Review it"),
        codex_line("response_item", ago(9), type="message", role="assistant", content=said),
    )


@pytest.fixture(scope="module")
def shop(shared):
    home, root = shared.home, shared.home / "shop"
    (root / ".git").mkdir(parents=True)
    cwd = str(root)
    write_work(home, cwd)
    write_review(home, f"{cwd}/web")
    append(claude_path(home, EARLIER), claude_user(EARLIER, "Earlier", ago(90), cwd=cwd))
    append(claude_path(home, ELSEWHERE), claude_user(ELSEWHERE, "Other", ago(5), cwd="/srv/till"))
    append(
        claude_path(home, LONG),
        *(claude_user(LONG, text, ago(9000 - place)) for place, text in enumerate(LONG_TEXTS)),
    )
    shared.hook({"session_id": OPENED, "cwd": cwd, "hook_event_name": "SessionStart"})
    shared.sync()
    return root


@pytest.fixture(scope="module")
def claude(shared, shop):
    with Mcp(shared, "claude_code", shop) as mcp:
        yield mcp


def ids(result):
    assert result["count"] == len(result["sessions"])
    return [session["session_id"] for session in result["sessions"]]


def test_codex_reads_what_claude_did(shared, shop):
    with Mcp(shared, "codex", shop) as codex:
        result = codex.call("get_peer_sessions")
    [peer] = result["sessions"]
    assert peer.pop("last_activity_ago") == result["most_recent_session"].pop("last_activity_ago")
    messages = [(m["message_type"], m["content"]) for m in peer.pop("messages")]
    assert messages == [
        ("tool_result", "ok"),
        ("tool_use", '{"file_path":"/a.py"}'),
        ("assistant", "Reply w3."),
    ]
    assert peer == {
        "session_id": WORK,
        "agent_source": "claude_code",
        "title": "Fix the cart",
        "started_at": ago(30),
        "last_activity_at": ago(20),
        "duration_minutes": 10,
        "tool_call_count": 3,
        "tokens_input": 30,
        "tokens_output": 60,
        "cwd": str(shop),
        "recent_tool_names": ["Edit", "Read"],
        "files_touched": ["/a.py", "/b.py"],
    }
    newest = {"agent_source": "claude_code", "session_id": WORK, "last_activity": ago(20)}
    assert (result["project"], result["most_recent_session"]) == (str(shop), newest)


def test_claude_reads_codex_in_each_detail(claude):
    def last_message(**arguments):
        result = claude.call("get_peer_sessions", **arguments)
        assert ids(result) == [REVIEW]
        return result["sessions"][0].get("messages", [None])[-1]

    preview = last_message()
    assert (preview["content"], preview["truncated"]) == ("Review: " + "é" * 232, True)
    assert last_message(detail="full")["content"] == "Review: " + "é" * 300
    assert last_message(detail="summary") is None
    assert last_message(detail="summary", message_limit=1) == preview
    assert "the choices are summary" in claude.refusal("get_peer_sessions", detail="most")


def test_an_agent_can_ask_for_its_own_sessions(claude):
    own = claude.call("get_peer_sessions", agent_source="self", limit=5, project="*")
    assert ids(own) == [ELSEWHERE, WORK, EARLIER]
    assert [peer.get("is_latest_for_cwd") for peer in own["sessions"]] == [None, True, None]
    assert ids(claude.call("get_peer_sessions", agent_source="cc", since_min=60, limit=5)) == [WORK]
    none = claude.call("get_peer_sessions", agent_source="copilot")
    assert (ids(none), none["agent_filter"], "note" in none) == ([], "copilot_cli", True)


def test_another_users_sessions_are_no_peers(shared, claude):
    [own] = shared.query('SELECT DISTINCT host, "user" FROM tma1_sessions')
    now_ms = int(NOW.timestamp() * 1000)
    owners = {"us": (own["host"], own["user"]), "guest": (own["host"], "guest")}
    for name, (host, user) in (owners | {"far": ("far", own["user"])}).items():
        store_run(
            shared,
            'INSERT INTO tma1_tool_calls (ts, agent_source, tool_use_id, session_id, host, "user") '
            f"VALUES ({now_ms}, 'goose', '{name}', '{name}', '{host}', '{user}')",
        )
    result = claude.call("get_peer_sessions", agent_source="goose", project="*", limit=5)
    assert ids(result) == ["us"]


@pytest.mark.builtin
def test_one_agents_failure_leaves_the_others(machine):
    def answer(asked):
        if "WITH activity" in asked["sql"]:
            rows = [["codex", "unreadable", 2000], ["goose", "readable", 1000]]
            return 200, {"output": [{"records": {"rows": rows}}]}
        if "'unreadable'" in asked["sql"]:
            return 400, {"code": 3000, "error": "a file is damaged"}
        return None

    with serving(fake_greptime.Handler, logins=None, record=answer) as server:
        machine.env |= {"TMA1_ENGINE": "auto", "TMA1_GREPTIMEDB_URL": server.url}
        result = machine.start().http("GET", "/api/peers").json()
        assert machine.stop() == 0
    assert ids(result) == [result["most_recent_session"]["session_id"]] == ["readable"]
    assert result["partial_failures"] == {"codex": "the query failed: a file is damaged"}


def test_search_keeps_to_the_callers_project_unless_told(claude):
    assert ids(claude.call("search_sessions", query="other")) == []
    assert ids(claude.call("search_sessions", query="other", project="all")) == [ELSEWHERE]


def test_a_transcript_pages_backwards(claude):
    newest = claude.call("get_session_transcript", session_id=WORK, message_limit=4)
    assert [m["message_type"] for m in newest["messages"]] == [
        *("tool_result", "tool_result", "tool_use", "assistant")
    ]
    assert (newest["has_more"], newest["next_offset"], newest["message_count"]) == (True, 4, 4)
    assert (newest["started_at"], newest["last_activity_at"]) == (ago(30), ago(19))
    oldest = claude.call("get_session_transcript", session_id=WORK, message_limit=3, offset=4)
    first = {"ts": ago(30), "role": "user", "message_type": "user", "content": "Fix the cart"}
    assert (oldest["messages"][0], oldest["has_more"]) == (first, False)
    prompts = claude.call("get_session_transcript", session_id=WORK, message_type="user")
    assert prompts["messages"] == [first]
    assert "note" in claude.call("get_session_transcript", session_id=WORK, offset=7)


def test_a_session_is_found_by_the_start_of_its_id(shared, claude):
    def ask(start):
        return claude.call("get_session_transcript", session_id=start)

    assert ask(REVIEW[:8])["session_id"] == REVIEW
    assert ask("abcdef-")["session_id"] == EARLIER
    assert ask("abcde%")["note"].startswith("no session has this id")
    assert ask(OPENED)["note"].startswith("no messages are stored")
    assert "6 to 128" in claude.refusal("get_session_transcript", session_id="abc")
    for number in range(7):
        shared.hook({"session_id": f"twins-{number}", "hook_event_name": "SessionStart"})
    shared.sync()
    assert [c["session_id"][:6] for c in ask("twins-")["candidates"]] == ["twins-"] * 6


def test_a_transcript_that_is_cut_to_fit_loses_nothing(claude):
    seen, offset = [], 0
    while offset is not None:
        arguments = {"session_id": LONG, "content_chars": 8000, "offset": offset}
        text = text_of(claude.ask(tool_call(1, "get_session_transcript", arguments)))
        assert len(text.encode()) <= 32000
        page = json.loads(text)
        assert page["message_count"] == len(page["messages"])
        assert page.get("truncated", False) == page["has_more"]
        seen = [message["content"] for message in page["messages"]] + seen
        offset = page.get("next_offset")
    assert seen == LONG_TEXTS


NEWEST_FIRST = f"SELECT content FROM tma1_messages WHERE session_id = '{LONG}' ORDER BY ts DESC"


@pytest.mark.parametrize("ending", ["", "; -- done", " -- done", " LIMIT 50;"])
def test_the_row_cap_keeps_the_order(shared, claude, ending):
    sql = NEWEST_FIRST + ending
    result = claude.call("exec_query", sql=sql, row_limit=3, cell_chars=1)
    assert result.pop("execution_ms") >= 0
    rows = [[text[:100] + "…"] for text in LONG_TEXTS[:-4:-1]]
    assert result == {"sql": sql, "columns": ["content"], "rows": rows} | {
        "row_count": 3,
        "truncated": True,
    }
    plain = shared.http("POST", "/api/query", {"sql": sql, "row_limit": 3}).json()
    assert plain["output"][0]["records"]["rows"] == [[text] for text in LONG_TEXTS[:-4:-1]]
    assert plain["truncated"]


def test_rows_that_just_fit_are_not_called_cut(claude):
    exact = claude.call("exec_query", sql=NEWEST_FIRST + " LIMIT 2", row_limit=2)
    assert (exact["row_count"], exact["truncated"]) == (2, False)
    large = claude.call("exec_query", sql=NEWEST_FIRST)
    assert large["rows"] == [[text] for text in LONG_TEXTS[::-1][: large["row_count"]]]
    assert (large["truncated"], 0 < large["row_count"] < 60) == (True, True)


def test_every_kind_of_reading_passes_and_nothing_else(claude):
    common = "WITH one AS (SELECT 0.1 AS n, NULL AS absent) SELECT * FROM one"
    assert claude.call("exec_query", sql=common)["rows"] == [[0.1, None]]
    assert ["tma1_sessions"] in claude.call("exec_query", sql="SHOW TABLES")["rows"]
    assert claude.call("exec_query", sql="DESCRIBE tma1_sessions", row_limit=2)["row_count"] == 2
    assert "'DROP' is refused" in claude.refusal("exec_query", sql="DROP TABLE tma1_messages")
    assert "only one statement" in claude.refusal("exec_query", sql="SELECT 1; SELECT 2")
    assert "side effects" in claude.refusal("exec_query", sql="SELECT flush_table('a')")


def test_the_tool_and_its_errors_name_the_engine_tables_and_columns(shared, claude):
    engine = "The engine is GreptimeDB (" if shared.on_greptime else "The engine is SQLite"
    # The list does not wait long for a busy daemon, and then names both engines.
    wait_until(lambda: engine in str(claude.ask(request(1, "tools/list"))), "the engine's name")
    cause, dialect, *hints = claude.refusal(
        "exec_query", sql="SELECT dollars FROM tma1_llm_calls"
    ).splitlines()
    assert "dollars" in cause
    assert dialect.startswith(engine)
    assert hints[0].startswith("Columns of tma1_llm_calls: ")
    assert "cost_usd" in hints[0]
    assert "tma1_sessions" in claude.refusal("exec_query", sql="SELECT 1 FROM sessions")
