"""`tma1 import` keeps out what the directory has forgotten, excludes, or stores no text of."""

import json
import shutil
from types import SimpleNamespace

import pytest
from harness import Machine, new_id, traces
from harness.files import append, claude_path, claude_reply, claude_user
from harness.knowledge import Owner, Session, repository

SECRET, BUILT, VISITED, HARMLESS = "zqsecret", "zqbuilt", "zqvisited", "zqharmless"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A private project's session, one in its worktree, a fork, and a visitor from elsewhere."""
    machine = Machine(tmp_path_factory.mktemp("old"))
    try:
        project, worktree = repository(machine.start()), machine.root / new_id()
        project.git("worktree", "add", worktree)
        inside, beside = Session(machine, project.path), Session(machine, worktree)
        visitor, other = (Session(machine, repository(machine).path) for _ in range(2))
        inside.remember("style")
        other.remember("style")
        traces.send_hooks(inside, SECRET)
        lines = traces.write_transcript(inside, SECRET)
        traces.send_otlp(inside, SECRET)
        traces.build(inside, BUILT)
        traces.send_hooks(beside, SECRET)
        traces.work(other, HARMLESS)

        traces.write_transcript(visitor, HARMLESS)
        said = [{"type": "text", "text": VISITED}]
        visit = claude_reply(visitor.session, new_id(), at=9, content=said, cwd=inside.cwd)
        append(claude_path(machine.home, visitor.session), visit)
        fork = new_id()
        opened = claude_user(fork, "Another way.", 50, cwd=other.cwd)
        copies = [line | {"sessionId": fork} for line in lines]
        reply = claude_reply(fork, fork, at=51, cwd=other.cwd)
        append(claude_path(machine.home, fork), opened, *copies, reply)

        machine.sync()
        Owner(machine).get("memories")
        machine.run("export", machine.root / "old.tar.gz")
    finally:
        faults = machine.close()
    assert not faults, "\n".join(faults)
    return SimpleNamespace(
        path=machine.root / "old.tar.gz",
        data=machine.data,
        project=project.path,
        sessions=(inside.session, beside.session, visitor.session, fork, other.session),
    )


def take_in(machine, old):
    preview = json.loads(machine.run("import", old.path, "--json", "--dry-run").stdout)
    result = json.loads(machine.run("import", old.path, "--json").stdout)
    assert result == preview | {"dry_run": False}
    machine.start().sync()
    return result


@pytest.mark.builtin
def test_a_forgotten_session_stays_forgotten(old, machine):
    shutil.copytree(old.data, machine.data)
    for session in old.sessions[:2]:
        machine.run("forget", "--session", session, "--yes")
    result = take_in(machine, old)
    assert result["withheld_sessions"] == 2
    assert [name for name, count in result["counts"].items() if count["added"]] == []
    assert traces.files_holding(machine, SECRET) == []
    assert machine.spent(*old.sessions) == [
        (0, 0, 0),
        (0, 0, 0),
        (3, 30, 60),
        (1, 10, 20),
        (2, 20, 40),
    ]


def test_an_excluded_project_stays_out(old, machine):
    machine.env["TMA1_EXCLUDED_PROJECTS"] = str(old.project)
    assert take_in(machine, old)["withheld_sessions"] == 2
    assert traces.files_holding(machine, SECRET, BUILT, VISITED) == []
    assert [calls for calls, _, _ in machine.spent(*old.sessions)] == [0, 0, 2, 1, 2]
    other = old.sessions[-1]
    assert len(machine.rows("tma1_messages", other, where=f"content = '{HARMLESS}'")) == 4
    assert machine.count("opentelemetry_traces") == 1
    steps = traces.knowledge_rows(machine, "SELECT DISTINCT session FROM steps")
    assert steps == [(other,)]


def test_numbers_only_as_the_last_run_had_it_takes_no_text(old, machine):
    machine.run("sync", env={"TMA1_STORE_TEXT": "off"})
    assert take_in(machine, old)["withheld_sessions"] == 0
    assert traces.files_holding(machine, SECRET, BUILT, VISITED, HARMLESS) == []
    assert [calls for calls, _, _ in machine.spent(*old.sessions)] == [2, 0, 3, 1, 2]
    other = old.sessions[-1]
    [session] = machine.rows("tma1_sessions", other)
    assert (session["tool_calls"], session["failed_tool_calls"]) == (6, 5)
    assert len(machine.rows("tma1_hook_events", other, where="event_type = 'Notification'")) == 1
    assert machine.count("tma1_build_events", "exit_code = 3") == 2
