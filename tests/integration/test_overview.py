"""The filter bar's parameters, and the routes of the Now, Usage and Files pages."""

from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
from harness import new_id
from harness.files import START, append, claude_path, claude_reply, claude_user

T0 = int(START.timestamp() * 1000)
MINUTE = 60_000
# Its list prices, in dollars a million: input 3, output 15, cache read 0.3, cache write 3.75 for
# five minutes and 6 for an hour.
MODEL = "claude-sonnet-4-6"
# The minute of each call. Its output is a power of two, so a sum names the calls in it.
MINUTES = (0, 7, 14, 15, 22, 31, 44, 50)
ODD_PATH = '/home/dev/shop/it\'s 100%_"é".py'


def get(machine, route, **parameters):
    reply = machine.http("GET", f"{route}?{urlencode(parameters)}")
    assert reply.status == 200, reply.body
    return reply.json()


def edit(session, call, path, at, failed=False, **extra):
    given = {"file_path": path, "old_string": "a", "new_string": "b\nc"}
    use = {"type": "tool_use", "id": f"toolu_{call}", "name": "Edit", "input": given}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": "", "is_error": failed}
    return [
        claude_reply(session, call, at=at, content=[use], **extra),
        claude_user(session, [result], at + 1, **extra),
    ]


@pytest.fixture(scope="module")
def ids(shared):
    timed, cached, author, fork = (new_id() for _ in range(4))
    for index, minute in enumerate(MINUTES):
        model = "unlisted" if minute == 22 else MODEL
        usage = {"input_tokens": 0, "output_tokens": 2**index}
        reply = claude_reply(timed, f"t{index}", usage, 60 * minute, model, cwd="/home/dev/timed")
        append(claude_path(shared.home, timed), reply)

    usage = {
        "input_tokens": 1000,
        "output_tokens": 2000,
        "cache_read_input_tokens": 100_000,
        "cache_creation_input_tokens": 30_000,
        "cache_creation": {
            "ephemeral_5m_input_tokens": 20_000,
            "ephemeral_1h_input_tokens": 10_000,
        },
    }
    append(
        claude_path(shared.home, cached), claude_reply(cached, "c", usage, cwd="/home/dev/cached")
    )

    lines = [
        claude_user(author, "Rename it"),
        *edit(author, "e1", ODD_PATH, 1),
        *edit(author, "e2", ODD_PATH, 3, failed=True),
        *edit(author, "e3", f"{ODD_PATH}.bak", 5),
    ]
    append(claude_path(shared.home, author), *lines)
    copies = [
        line | {"sessionId": fork, "forkedFrom": {"sessionId": author, "messageUuid": line["uuid"]}}
        for line in lines
    ]
    append(claude_path(shared.home, fork), *copies, claude_user(fork, "Go on", 60))
    shared.sync()
    return {"timed": timed, "author": author}


@pytest.mark.parametrize(
    ("first", "end"),
    [(0, 45), (7, 45), (8, 44), (15, 23), (1, 14), (14, 16), (16, 16), (None, 22), (22, None)],
)
def test_usage_is_exact_where_a_range_cuts_a_quarter_hour(shared, ids, first, end):
    bounds = {"from": first, "to": end}
    bounds = {name: T0 + at * MINUTE for name, at in bounds.items() if at is not None}
    inside = [i for i, at in enumerate(MINUTES) if (first or 0) <= at < (end or 60)]
    priced = sum(2**i for i in inside if MINUTES[i] != 22)

    report = get(shared, "/api/usage", by="day,session", project="timed", **bounds)
    assert report["total"]["output"] == sum(2**i for i in inside)
    assert report["total"]["calls"] == len(inside)
    assert report["unpriced_models"] == ["unlisted"] * (MINUTES.index(22) in inside)
    assert report["total"]["cost_usd"] == pytest.approx(priced * 15e-6, abs=1e-12)

    dearest = get(shared, "/api/overview/dearest", project="timed", **bounds)["rows"]
    expected = [(ids["timed"], report["total"]["cost_usd"])] if priced else []
    assert [(row["session_id"], row["cost_usd"]) for row in dearest] == expected


@pytest.mark.usefixtures("ids")
def test_buckets_begin_on_local_hours(shared):
    def outputs(offset):
        chosen = {"project": "timed", "model": MODEL, "bucket": 60 * MINUTE, "offset": offset}
        rows = get(shared, "/api/overview/trend", **chosen)["rows"]
        return {(row["at_ms"] - T0) // MINUTE: row["output"] for row in rows}

    assert outputs(0) == {0: 239}
    assert outputs(345) == {-45: 1 + 2 + 4, 15: 8 + 32 + 64 + 128}
    assert outputs(-210) == {-30: 1 + 2 + 4 + 8, 30: 32 + 64 + 128}


@pytest.mark.usefixtures("ids")
def test_each_kind_of_token_has_its_own_price(shared):
    assert get(shared, "/api/overview/token-costs", project="cached") == pytest.approx(
        {"input": 0.003, "output": 0.03, "cache_read": 0.03, "cache_write": 0.135, "other": 0},
        abs=1e-12,
    )


def test_a_file_has_its_own_successful_edits_and_none_of_a_forks_copies(shared, ids):
    history = get(shared, "/api/overview/file", path=ODD_PATH)
    assert [(row["session_id"], row["tool_use_id"]) for row in history["edits"]] == [
        (ids["author"], "toolu_e1")
    ]
    assert [row["prompt"] for row in history["prompts"]] == ["Rename it"]

    def edits(**parameters):
        return sum(row["edits"] for row in get(shared, "/api/overview/files", **parameters)["rows"])

    assert edits(q='S 100%_"é') == 2
    assert edits(q="it_s") == edits(project="absent") == edits(agent="codex") == 0


def test_now_has_the_last_call_tool_and_request_of_a_recent_session(shared, session):
    at = datetime.now(UTC).isoformat()
    reply = claude_reply(session, session, {"cache_read_input_tokens": 90}, at, cwd="/home/dev/now")
    append(claude_path(shared.home, session), reply)
    about = {"session_id": session, "cwd": "/home/dev/now", "tool_name": "Bash"}
    about["tool_input"] = {"command": "git push"}
    shared.hook(about | {"hook_event_name": "PreToolUse", "tool_use_id": session})
    shared.hook(about | {"hook_event_name": "PermissionRequest"})
    shared.sync()

    now = get(shared, "/api/overview/now", project="now")
    assert [row["state"] for row in now["sessions"]] == ["waiting"]
    assert [row["context_tokens"] for row in now["calls"]] == [100]
    assert [(row["command"], row["outcome"]) for row in now["tools"]] == [("git push", "running")]
    assert [row["event_type"] for row in now["events"]] == ["PermissionRequest"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("/api/usage?from=yesterday", "from 'yesterday' is not a time"),
        ("/api/overview/trend?from=2&to=1", "'from' is after 'to'"),
        ("/api/overview/files?to=-1", "to '-1' is not a time"),
        ("/api/overview/now?agent=nobody", "unknown agent 'nobody'"),
        ("/api/overview/dearest?model=a&model=b", "'model' is given more than once"),
        ("/api/overview/file", "'path' is required"),
        ("/api/overview/files?q=" + "a" * 5000, "q is longer than 4096 bytes"),
    ],
    ids=range(7),
)
def test_a_bad_filter_is_refused_with_its_cause(shared, target, cause):
    reply = shared.http("GET", target)
    assert reply.status == 400
    assert cause in reply.json()["error"]
