"""Copilot CLI, OpenClaw, OpenCode and Gemini CLI, against what their model server counted."""

import json
from collections import Counter, defaultdict

import pytest
from harness import FIXTURES, GREPTIME, Machine, otlp

AGENTS = {
    "copilot-cli": "copilot_cli",
    "openclaw": "openclaw",
    "opencode": "opencode",
    "gemini-cli": "gemini_cli",
}
PREFIXES = {"copilot-cli": "cp:", "openclaw": "oc:main:"}
EXPORTING = ["copilot-cli", "opencode", "gemini-cli"]
BUCKETS = ("calls", "input", "cache_read", "output", "reasoning")
CART = "/home/dev/shop/cart.js"


def truth(folder):
    return json.loads((FIXTURES / folder / "expected.json").read_text())


def session_named(folder, name):
    found = next(session for session in truth(folder)["sessions"] if session["name"] == name)
    return PREFIXES.get(folder, "") + found["id"]


def true_usage(folder, parts):
    """{(root session, model): buckets}"""
    totals = defaultdict(Counter)
    for session in truth(folder)["sessions"]:
        root = PREFIXES.get(folder, "") + (session["parent_id"] or session["id"])
        for part in parts:
            for model, counts in session[part].items():
                totals[root, model].update(counts)
    return {key: [counts[name] for name in BUCKETS] for key, counts in totals.items()}


def reported_usage(machine, folder):
    rows = machine.usage("--by", "session,model", "--agent", AGENTS[folder])["rows"]
    return {(row["session"], row["model"]): [row[name] for name in BUCKETS] for row in rows}


def session_totals(machine, folder):
    return machine.query(
        "SELECT count(*) AS sessions, sum(tool_calls) AS tools, sum(failed_tool_calls) AS failed,"
        f" sum(failed_calls) AS errors FROM tma1_sessions WHERE agent_source = '{AGENTS[folder]}'"
    )[0]


def replay(machine):
    for folder in EXPORTING:
        for _, signal, body in otlp.recorded(folder):
            assert machine.otlp(signal, body).status == 200


@pytest.fixture(scope="module")
def files(shared):
    for folder in AGENTS:
        shared.add_recording(folder)
    shared.sync()
    return shared


@pytest.fixture(scope="module", params=["files first", "OTLP first"])
def both(request, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("both"), bool(GREPTIME))
    try:
        machine.start()
        if request.param == "OTLP first":
            replay(machine)
            machine.sync()
        for folder in EXPORTING:
            machine.add_recording(folder)
        machine.sync()
        if request.param == "files first":
            replay(machine)
            machine.sync()
        yield machine
    finally:
        faults = machine.close()
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("folder", AGENTS)
def test_files_alone_give_the_true_totals(files, folder):
    assert reported_usage(files, folder) == true_usage(folder, ["models"])
    total = truth(folder)["total"]
    assert session_totals(files, folder) == {
        "sessions": 2,
        "tools": total["tool_calls"],
        "failed": total["failed_tool_calls"],
        "errors": 0,
    }
    assert files.ingest()["skipped_lines"] == 0


@pytest.mark.parametrize("folder", EXPORTING)
def test_otlp_adds_only_what_files_lack(both, folder):
    assert reported_usage(both, folder) == true_usage(folder, ["models", "side_calls"])
    total = truth(folder)["total_with_side_calls"]
    assert session_totals(both, folder) == {
        "sessions": 2,
        "tools": total["tool_calls"],
        "failed": total["failed_tool_calls"],
        "errors": total["failed_calls"],
    }
    assert both.count("tma1_llm_calls", "agent_source = 'otel'") == 0


def test_copilot_is_found_and_resumed_by_its_own_id(files):
    own = session_named("copilot-cli", "fix").removeprefix("cp:")
    assert f"copilot --resume={own}" in files.run("show", own[:8]).stdout


def test_opencodes_titles_are_named_as_such(both):
    assert both.count("tma1_llm_calls", "purpose = 'title'") == 2


@pytest.mark.parametrize("folder", AGENTS)
def test_tool_calls_have_their_details(files, folder):
    tools = files.rows("tma1_tool_calls", session_named(folder, "fix"))
    read, failing, edit, passing = tools[:4]
    assert [tool["kind"] for tool in tools[:4]] == ["read", "shell", "edit", "shell"]
    assert json.loads(read["files"]) == json.loads(edit["files"]) == [CART]
    assert [failing[name] for name in ("command", "outcome", "exit_code", "error_signature")] == [
        "node test.js",
        "failed",
        1,
        "FAIL total: want 6, got 3",
    ]
    assert (passing["outcome"], passing["exit_code"]) == ("ok", 0)
    assert (edit["lines_added"], edit["lines_removed"]) == (1, 1)
    added = "+exports.total = items => items.reduce((sum, i) => sum + i.price * i.qty, 0);"
    assert edit["patch"].startswith(f"+++ {CART}\n@@ -1")
    assert added in edit["patch"].splitlines()
    missing = next(tool for tool in tools if "CHANGELOG" in (tool["files"] or ""))
    assert missing["outcome"] == "failed"
    assert missing["error_signature"].startswith(("File not found", "Path does not exist"))


@pytest.mark.parametrize("folder", AGENTS)
def test_sessions_have_their_conversation(files, folder):
    for session in truth(folder)["sessions"]:
        if session["parent_id"]:
            continue
        stored = session_named(folder, session["name"])
        prompts = files.rows("tma1_messages", stored, "content", "origin = 'person'")
        assert [row["content"] for row in prompts] == session["prompts"]
        (row,) = files.rows("tma1_sessions", stored)
        generated = {"fix": "Fix the cart total", "ask": "Price units"}[session["name"]]
        title = generated if folder == "opencode" else session["prompts"][0]
        assert (row["cwd"], row["title"]) == (session["cwd"], title)
        assert row["state"] in ("idle", "ended")

    fix = session_named(folder, "fix")
    messages = files.rows("tma1_messages", fix)
    kinds = Counter(row["message_type"] for row in messages)
    assert (kinds["tool_use"], kinds["tool_result"], kinds["usage"]) == (7, 7, 8)
    (thinking,) = (row["content"] for row in messages if row["message_type"] == "thinking")
    assert thinking.endswith("Read the code before changing it.")
    assert [row["content"] for row in messages].count("I will read the cart first.") == 1
    events = Counter(row["event_type"] for row in files.rows("tma1_hook_events", fix))
    del events["SessionEnd"]
    assert events == {"SessionStart": 1, "PreToolUse": 7, "PostToolUse": 5, "PostToolUseFailure": 2}


@pytest.mark.parametrize("folder", AGENTS)
def test_a_subagents_work_is_its_parents(files, folder):
    (subagent,) = (session for session in truth(folder)["sessions"] if session["parent_id"])
    calls = files.rows("tma1_llm_calls", session_named(folder, "ask"), where="agent_id <> ''")
    assert [(call["agent_id"], call["purpose"]) for call in calls] == [
        (subagent["id"], "subagent")
    ] * 2
    tools = files.rows("tma1_tool_calls", session_named(folder, "ask"))
    assert [(tool["kind"], tool["agent_id"]) for tool in tools[:2]] == [
        ("agent", ""),
        ("read", subagent["id"]),
    ]
