"""The list of sessions and one session's story, on the recordings of Claude Code and Codex."""

import json
from urllib.parse import urlencode

import pytest
from harness.recordings import CLAUDE, CLAUDE_ANSWERED, steps, true_tool_calls

FIX = "11202396-eb55-4836-8fdf-802f664cef01"
FIX_FORK = "b96d7b9e-38e2-4d1b-9c2c-7f39dc33fff2"
AUDIT = "d9c704d6-12d8-4d72-acdb-ed5b87cd9982"
RETRIES = "43728b43-a2d2-48fb-bbeb-38207ae3d195"
REVIEW = "01a2acae-1dc5-7661-a106-81d78fb60f87"
MEASURES = ("calls", "input", "output", "reasoning", "cache_read", "cache_write", "cost_usd")


@pytest.fixture(scope="module")
def recorded(shared):
    channels = steps(shared)
    for deliver in channels["files"] + channels["otlp"]:
        deliver()
    shared.sync()
    return shared


def get(machine, path, **parameters):
    reply = machine.http("GET", f"/api/{path}?{urlencode(parameters)}")
    assert reply.status == 200, reply.body
    return reply.json()


def listed(machine, **parameters):
    return get(machine, "sessions", flat=1, limit=100, **parameters)["sessions"]


def ids(sessions):
    return [session["session_id"] for session in sessions]


def billionths(parts):
    return sum(round((part or 0) * 1e9) for part in parts)


def test_every_figure_equals_the_usage_report(recorded):
    usage = recorded.usage("--by", "session")
    expected = {row["session"]: [row[name] for name in MEASURES] for row in usage["rows"]}
    printed = json.loads(recorded.run("sessions", "--json", "--sort=cost", "--limit=100").stdout)
    assert printed["total"]["cost_usd"] == usage["total"]["cost_usd"]
    assert len(expected) > 20
    for session in printed["sessions"]:
        story = get(recorded, "session", id=session["session_id"])
        assert story["session"] | {"children": []} == session
        if session["calls"]:
            assert [session[name] for name in MEASURES] == expected.pop(session["session_id"])
        whole = billionths([session["cost_usd"]])
        for parts in ("turns", "threads", "models", "calls"):
            assert billionths(part.get("cost_usd") for part in story[parts]) == whole, parts
        assert billionths(story["cost_by_kind"].values()) == whole
    assert not any(calls for calls, *_ in expected.values())


def test_each_tool_call_is_one_step(recorded):
    for session, (made, failed) in true_tool_calls().items():
        story = get(recorded, "session", id=session)
        tools = [step for step in story["steps"] if step["type"] == "tool"]
        assert len(tools) == len({step["id"] for step in tools}) == made
        assert sum(step["outcome"] not in ("ok", "running") for step in tools) == failed


def test_forks_stand_under_their_parent_and_pages_cover_all(recorded):
    whole = get(recorded, "sessions", limit=100)
    fix = next(session for session in whole["sessions"] if session["session_id"] == FIX)
    assert ids(fix["children"]) == [FIX_FORK]
    forks = sum(len(session["children"]) for session in whole["sessions"])
    assert whole["count"] + forks == whole["total"]["sessions"] == len(listed(recorded))
    pages = [get(recorded, "sessions", limit=7, skip=skip) for skip in range(0, whole["count"], 7)]
    assert [session for page in pages for session in page["sessions"]] == whole["sessions"]
    related = get(recorded, "session", id=FIX_FORK)["related"]
    assert [(each["session_id"], each["is"]) for each in related] == [(FIX, "parent")]


def test_filters_and_orders(recorded):
    haiku = {call["session_id"] for call in CLAUDE_ANSWERED if call["model"] == "claude-haiku-5-5"}
    assert set(ids(listed(recorded, model="claude-haiku-5-5"))) == haiku
    assert set(ids(listed(recorded, agent="claude"))) == set(CLAUDE["sessions"])
    assert ids(listed(recorded, q="PRICE audit")) == [AUDIT]
    assert ids(listed(recorded, q=FIX[:8], project="shop", branch="main")) == [FIX]
    assert listed(recorded, project="no-such-project") == listed(recorded, branch="none") == []
    costs = [session["cost_usd"] or 0 for session in listed(recorded, sort="cost")]
    assert costs == sorted(costs, reverse=True)


def test_turns_calls_and_files(recorded):
    story = get(recorded, "session", id=FIX[:6])
    assert [turn["name"] for turn in story["turns"][1:]] == [
        "The cart total is wrong. Fix it and make the test pass.",
        "Add a changelog entry.",
    ]
    served = [call for call in CLAUDE_ANSWERED if call["session_id"] == FIX]
    assert [(call["output"], call["turn"]) for call in story["calls"]] == [
        (call["usage"]["output"], 1 if call["step"] == "fix-test.start" else 2) for call in served
    ]
    assert story["files"][0] == {"path": "/home/dev/shop/cart.js", "reads": 1, "edits": 2}
    assert story["resume"] == f"cd /home/dev/shop && claude --resume {FIX}"
    errors = [
        step for step in get(recorded, "session", id=RETRIES)["steps"] if step["type"] == "error"
    ]
    assert len(errors) == CLAUDE["sessions"][RETRIES]["api_errors"]


@pytest.mark.parametrize(
    ("session", "names"), [(AUDIT, ["Check prices", "Count rows"]), (REVIEW, ["reader", "linter"])]
)
def test_subagents_are_named_after_the_call_that_launched_them(recorded, session, names):
    story = get(recorded, "session", id=session)
    texts = {step["id"]: step["text"] for step in story["steps"]}
    assert [thread["name"] for thread in story["threads"][1:]] == names
    assert [texts[thread["launcher"]] for thread in story["threads"][1:]] == names


def test_a_step_is_fetched_whole_and_found_by_its_result(recorded):
    outline = get(recorded, "session", id=FIX)["steps"]
    edit = next(step for step in outline if step.get("kind") == "edit")
    assert "patch" not in edit
    [whole] = get(recorded, "session/step", id=FIX, step=edit["id"])["steps"]
    assert whole["patch"].startswith("+++ /home/dev/shop/cart.js\n")
    failed = {step["id"] for step in outline if step.get("outcome") == "failed"}
    assert set(get(recorded, "session/matches", id=FIX, q="EXPECTED 13, got 8")["steps"]) == failed
    assert get(recorded, "session/matches", id=FIX, q="%_'\\")["steps"] == []


def test_spans_are_those_of_the_session(recorded):
    spans = get(recorded, "session/spans", id=AUDIT)["spans"]
    served = [call["model"] for call in CLAUDE_ANSWERED if call["session_id"] == AUDIT]
    assert sorted(span["model"] for span in spans if span["model"]) == sorted(served)
    assert sum(span["is_permission"] for span in spans) == CLAUDE["sessions"][AUDIT]["tool_calls"]
    assert get(recorded, "session/spans", id=REVIEW)["spans"] == []


@pytest.mark.parametrize(
    ("target", "status", "cause"),
    [
        ("session", 400, "'id' is needed"),
        ("session?id=nothing", 404, "no session's id begins with 'nothing'"),
        ("session?id=%25", 404, "no session's id begins with '%'"),
        (f"session?id={FIX}&agent=codex", 404, "no session's id"),
        ("session?id=01a2acae", 409, "sessions' ids begin with '01a2acae': 01a2acae-"),
        (f"session/step?id={FIX}", 400, "'step' is needed"),
        (f"session/export?id={FIX}&format=pdf", 400, "no format 'pdf'"),
        (f"session/export?id={FIX}&timezone=Nowhere", 400, "Nowhere"),
        ("sessions?sort=size", 400, "cannot sort by 'size'"),
        ("sessions?limit=-1", 400, "limit '-1' is not a whole number"),
    ],
)
def test_a_bad_question_names_its_cause(recorded, target, status, cause):
    reply = recorded.http("GET", f"/api/{target}")
    assert reply.status == status
    assert cause in reply.json()["error"]


def test_show_prints_what_the_dashboard_exports(recorded):
    text = recorded.run("show", FIX[:8]).stdout
    assert "Tools    10 (3 failed)" in text
    assert text.count("Bash sh test.sh · exit 1") == 3
    assert "Edit cart.js · +1 -1" in text
    assert "Thinking" not in text
    markdown = recorded.run("show", FIX, "--markdown", "--full").stdout
    exported = recorded.http("GET", f"/api/session/export?id={FIX}&format=markdown&full=1")
    assert markdown == exported.body.decode()
    assert "```diff\n+++ /home/dev/shop/cart.js\n" in markdown
    assert "**Thinking**" in markdown


def test_the_table_fits_its_terminal(recorded):
    lines = recorded.run("sessions", "cart", "--agent=claude", env={"COLUMNS": "80"}).stdout
    rows = lines.split("\n\n")[0].splitlines()[2:]
    assert [row.split()[0] for row in rows] == [FIX[:13], FIX_FORK[:13]]
    assert max(map(len, lines.splitlines())) <= 80
    assert "↳" in rows[1]
