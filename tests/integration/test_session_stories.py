"""Sessions written for one case each: costs, odd text, unknowns, and no daemon."""

import json
from datetime import timedelta

from harness import new_id
from harness.files import CWD, START, append, claude_path, claude_reply, claude_user

DAY = 86400


def write(machine, session, *lines):
    append(claude_path(machine.home, session), *lines)
    machine.sync()


def story_of(machine, session):
    return machine.http("GET", f"/api/session?id={session}").json()


def reply(session, number, at, content=None, read=0, written=0, output=100, **extra):
    usage = {
        "input_tokens": 0,
        "output_tokens": output,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
    }
    return claude_reply(session, f"{session}-{number}", usage, at, content=content, **extra)


def test_the_cost_is_explained(shared, session):
    """For a million tokens this model lists $0.30 read, $3.75 written and $15 of output."""
    tool = f"toolu_{session}"
    asks = [{"type": "tool_use", "id": tool, "name": "Read", "input": {"file_path": f"{CWD}/big"}}]
    result = [{"type": "tool_result", "tool_use_id": tool, "content": "word" * 10_000}]
    write(
        shared,
        session,
        claude_user(session, "Read it."),
        reply(session, 1, 1, asks, written=20_000),
        claude_user(session, result, 2),
        reply(session, 2, 3, read=20_000, written=20_000),
        claude_user(session, "Again.", 3600),
        reply(session, 3, 3603, written=40_000),
        reply(session, 4, 3604, written=4_000),
    )
    story = story_of(shared, session)
    assert story["cost_by_kind"] == {
        "input": 0,
        "cache_read": 0.006,
        "cache_write": 0.315,
        "output": 0.006,
        "other": 0,
    }
    assert shared.http("GET", f"/api/session?id={session}&preview=only").body == b"null"
    miss = {"tokens": 40_000, "cost_usd": 0.15, "idle_ms": 3_600_000, "new_model": False}
    assert [call.get("cache_miss") for call in story["calls"]] == [None, None, miss, None]
    # The second prompt grew by the result and a reply of 100. The fourth follows a compaction.
    [carried] = story["dearest_results"]
    assert (carried["text"], carried["tokens"], carried["calls"]) == ("big", 19_900, 2)
    assert round(carried["cost_usd"], 6) == round((0.006 + 0.075 + 0.15) * 19_900 / 40_000, 6)


def test_a_range_takes_the_days_worked_and_shows_the_whole_cost(shared, session):
    later = reply(session, 2, 4 * DAY, output=1_000_000)
    write(shared, session, claude_user(session, "Go."), reply(session, 1, 1), later)

    def costs_on(day):
        date = (START + timedelta(days=day)).date()
        printed = shared.run("sessions", session, "--json", "--since", date, "--until", date)
        return [each["cost_usd"] for each in json.loads(printed.stdout)["sessions"]]

    assert [costs_on(day) for day in (0, 2, 4)] == [[15.0015], [], [15.0015]]


def test_an_unknown_price_is_not_zero(shared, session):
    write(shared, session, claude_user(session, "Go."), reply(session, 1, 1, model="unlisted-9"))
    story = story_of(shared, session)
    assert (story["session"]["cost_usd"], story["session"]["output"]) == (None, 100)
    assert "cost_usd" not in story["calls"][0]
    shown = shared.run("show", session).stdout
    assert "Cost     unknown" in shown
    assert "Tokens   input unknown, 100 output" in shown


def test_hooks_alone_tell_a_story_with_unknown_tokens(shared, session):
    call = {"tool_name": "Grep", "tool_use_id": new_id(), "tool_input": {"pattern": "total"}}
    for event, members in (
        ("UserPromptSubmit", {"prompt": "Find the total."}),
        ("PreToolUse", call),
        ("PostToolUse", {**call, "tool_response": "cart.js:3"}),
        ("Stop", {"last_assistant_message": "It is in cart.js."}),
    ):
        shared.hook({"session_id": session, "hook_event_name": event, "cwd": CWD, **members})
    shared.sync()
    story = json.loads(shared.run("show", session, "--json").stdout)
    assert {story["session"][name] for name in ("input", "output", "cost_usd")} == {None}
    told = {step["type"]: step for step in story["steps"]}
    assert [told[kind]["text"] for kind in ("prompt", "tool", "reply")] == [
        "Find the total.",
        "total",
        "It is in cart.js.",
    ]
    assert told["tool"]["result"] == "cart.js:3"


def test_long_text_is_cut_in_the_outline_and_whole_on_request(shared, session):
    prompt = "价格 " * 3000
    write(shared, session, claude_user(session, prompt))
    [step] = [step for step in story_of(shared, session)["steps"] if step["type"] == "prompt"]
    assert (step["text"], step["cut"]) == (prompt[:4000], True)
    whole = shared.http("GET", f"/api/session/step?id={session}&step={step['id']}").json()
    assert [each["text"] for each in whole["steps"]] == [prompt]


def test_a_long_session_has_a_preview_of_its_newest_steps(shared, session):
    write(shared, session, *(reply(session, number, number) for number in range(1001)))
    preview = shared.http("GET", f"/api/session?id={session}&preview=1").json()
    whole = story_of(shared, session)
    assert preview["preview"]
    assert preview["session"] == whole["session"] | {"subagents": None}
    assert preview["steps"] == whole["steps"][-500:]
    assert "calls" not in preview
    assert shared.http("GET", f"/api/session?id={session}&preview=only").json() == preview
    assert len(whole["calls"]) == 1001


def test_text_never_acts_on_a_terminal_or_as_markup(shared, session):
    controls = "\x1b]0;title\x07\x1b[2J\x9b1m\u202e"
    answer = "<img src=x> ![a](http://localhost/a.png) `<b>`\n- item\n  ```html\n  <p>open"
    command = {"command": f"echo `date` {controls}"}
    content = [
        {"type": "text", "text": answer},
        {"type": "tool_use", "id": f"toolu_{session}", "name": "Bash", "input": command},
    ]
    folder = "/home/dev/it's $HOME"
    prompt = claude_user(session, f"<b>Hello</b> {controls}", cwd=folder)
    write(shared, session, prompt, reply(session, 1, 1, content, cwd=folder))
    ways = (["show", "--full"], ["show", "--markdown"], ["show", "--json"], ["sessions"])
    text, markdown, document, table = (shared.run(*words, session).stdout for words in ways)
    for printed in (text, markdown, document, table):
        assert "Hello" in printed
        assert not set(printed) & set("\x1b\x07\x9b\u202e")
    assert controls in json.loads(document)["steps"][1]["text"]
    assert "cd '/home/dev/it'\\''s $HOME' && claude --resume" in text
    assert markdown.startswith("# \\<b\\>Hello")
    assert "> \\<img src=x> \\![a](http://localhost/a.png) \\`\\<b>\\`\n" in markdown
    assert "> ```html\n> <p>open\n> ```\n" in markdown
    assert "- Bash `` echo `date` " in markdown


def test_the_commands_work_without_a_daemon(machine, session):
    path = claude_path(machine.home, session)
    append(path, claude_user(session, "Count the rows."), reply(session, 1, 1))
    assert "Count the rows." in machine.run("sessions").stdout
    shown = machine.run("show", session[:8], "--timezone", "+05:30").stdout
    assert "Turn 1 · 2026-11-20 17:30" in shown
    for words, cause in ((["show"], "name a session"), (["sessions", "--sort=x"], "cannot sort")):
        refused = machine.run(*words, check=False)
        assert refused.returncode == 1
        assert cause in refused.stderr
