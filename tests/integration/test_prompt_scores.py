"""GET /api/prompts. Each figure is worked out from the points in docs/reference/prompts.md."""

from datetime import timedelta

import pytest
from harness import files, new_id

DAY = 86400
TRACE = 'Traceback (most recent call last):\n  File "x", line 3, in y\n'
# The text, its specificity and context, and its verb.
WORDINGS = [
    ("make it nicer and/or faster before 12/25/2026", 0, 0, "other"),
    ("Please, fix src/cart.py:42", 15 + 15, 0, "fix"),
    ("test.py a.go ./make test.py", 25, 0, "other"),
    ("Rename parseTotal, add_item and run() please", 20, 0, "rename"),
    ("ordinary English words are No Identifiers, fix", 0, 0, "other"),
    ("see https://example.com/a/b/c.html", 0, 0, "other"),
    ('it says "no such table: carts" on line 7', 10 + 15, 0, "other"),
    ("explain E0382 in `a`, `b` and `c`", 10 + 20, 0, "explain"),
    ("it should add, I want that instead; currently not", 0, 20, "add"),
    ("why?\n```\nx = 1\n```", 0, 20, "other"),
    (f"why?\n```\n{'x ' * 101}```", 0, 30 + 5, "other"),
    (TRACE, 10 + 15, 15, "other"),
    ("word " * 700, 0, 20 - 10, "other"),
    ("请看src/cart.py第12行的报错，应该返回3", 15 + 15 + 10, 7, "other"),  # noqa: RUF001
]


def at_day(day):
    return int((files.START + timedelta(days=day)).timestamp() * 1000)


def tool(session, at, name, target, failed=False):
    use = {"type": "tool_use", "id": new_id(), "name": name}
    use["input"] = {"command": target} if name == "Bash" else {"file_path": target}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": "x", "is_error": failed}
    call = files.claude_reply(session, new_id(), at=at, content=[use])
    return [call, files.claude_user(session, [result], at + 0.5)]


def write_struggle(home):
    """Day 0: a vague prompt with much work, its follow-up, and then a new task."""
    session = "struggle"
    steps = [("Read", f"/a/{name}.c", False) for name in "abcd"]
    steps += [("Edit", "/a/a.c", False)] * 3 + [("Bash", "make", True)] * 3
    lines = [files.claude_user(session, "fix it", 0)]
    for index, step in enumerate(steps):
        lines += tool(session, 1 + index, *step)
    lines += [
        files.claude_reply(session, "big", {"input_tokens": 150_000, "output_tokens": 0}, 20),
        files.claude_user(session, "Text that the agent added", 25, isMeta=True),
        files.claude_user(session, "no, the other one", 30),
        files.claude_reply(session, "again", {"input_tokens": 1000, "output_tokens": 1000}, 31),
        files.claude_user(session, "Add a total to src/cart.c", 60),
        files.claude_reply(session, "next", at=61, model="no-such-model"),
    ]
    files.append(files.claude_path(home, session), *lines)


@pytest.fixture(scope="module")
def report(shared):
    write_struggle(shared.home)
    for index, (text, *_) in enumerate(WORDINGS):
        line = files.claude_user(f"wording-{index}", text, DAY + index, cwd="/home/dev/blog")
        files.append(files.claude_path(shared.home, f"wording-{index}", "-home-dev-blog"), line)
    many = [files.claude_user("many", f"Step {n}", -DAY + n) for n in range(501)]
    files.append(files.claude_path(shared.home, "many"), *many)
    shared.sync()

    def ask(first=0, last=1, more=""):
        reply = shared.http("GET", f"/api/prompts?from={at_day(first)}&to={at_day(last)}{more}")
        assert reply.status == 200, reply.body
        return reply.json()

    return ask


def test_wording_earns_its_points(report):
    found = [
        (one["dimensions"]["specificity"], one["dimensions"]["context"], one["verb"])
        for one in reversed(report(1, 2)["prompts"])
    ]
    assert found == [tuple(expected) for _, *expected in WORDINGS]


def test_each_typed_prompt_gets_the_work_that_follows_it(report):
    task, follow_up, vague = report()["prompts"]
    assert [one["turns"] for one in (vague, follow_up, task)] == [2, 1, 1]
    assert [one["total_tokens"] for one in (vague, follow_up, task)] == [150_300, 2000, 30]
    assert (vague["tool_calls"], vague["tool_failures"], follow_up["tool_calls"]) == (10, 3, 0)
    assert vague["tools_used"] == ["Read", "Edit", "Bash"]
    patterns = ["exploration_loop", "edit_retry", "consecutive_failures", "high_cost"]
    assert (vague["patterns"], vague["suggestions"]) == (patterns, [*patterns, "no_path"])
    assert list(vague["dimensions"].values()) == [0, 0, 85 - 12 - 10 - 8, 100 - 83 - 10, 70]
    assert (vague["score"], vague["tier"]) == (28, "poor")

    assert list(task["dimensions"].values()) == [15, 0, 100, 100 - 17, 70]
    assert (task["score"], task["tier"], task["project"]) == (60, "fair", "shop")
    assert task["suggestions"] == ["vague", "little_context", "no_behaviour", "low_cache"]
    # $3 and $15 for a million tokens in and out.
    assert follow_up["cost_usd"] == pytest.approx(0.018)
    assert (task["cost_usd"], task["unpriced_calls"]) == (None, 1)


def test_totals_groups_and_trend(report):
    found = report(more="&bucket=86400000")
    average = pytest.approx((28 + 51 + 60) / 3)
    assert (found["count"], found["sessions"], found["avg_score"]) == (3, 1, average)
    assert found["cost_per_session"] == pytest.approx(0.45 + 10 * 0.00033 + 0.018)
    assert found["tiers"] == {"poor": 1, "fair": 2, "good": 0, "excellent": 0}
    assert found["trend"] == [{"time_ms": at_day(-0.5), "count": 3, "avg_score": average}]
    verbs = [(verb["name"], verb["avg_score"], verb["avg_turns"]) for verb in found["verbs"]]
    assert verbs == [("add", 60, 1), ("fix", 28, 2), ("other", 51, 1)]
    assert [one["count"] for one in found["suggestions"]] == [2] * 5


def test_the_end_of_the_range_moves_no_work(report):
    (vague,) = report(0, 10 / DAY)["prompts"]
    assert (vague["total_tokens"], vague["turns"]) == (150_300, 2)


def test_filters_and_the_limit(report):
    assert report(0, 2, "&project=blog")["count"] == len(WORDINGS)
    assert report(0, 2, "&project=shop&agent=claude_code")["count"] == 3
    for nothing in ("&project=none", "&agent=codex"):
        found = report(0, 2, nothing)
        assert (found["prompts"], found["avg_score"]) == ([], None)
    newest = report(-1, 0)["prompts"]
    assert [len(newest), newest[0]["content"], newest[-1]["content"]] == [500, "Step 500", "Step 1"]
    assert newest[-1]["dimensions"]["clarity"] == 15
