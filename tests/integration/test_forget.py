"""`tma1 forget`: what goes, what stays, and that nothing comes back."""

import json
import os
import pty
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BUILD, Machine, new_id, otlp, recordings, traces, wait_until
from harness.files import append, claude_path, claude_reply, claude_user
from harness.knowledge import Owner, Session, repository
from harness.net import DEADLINE

# Each was forked, and the last has subagents.
FORGOTTEN = (
    "11202396-eb55-4836-8fdf-802f664cef01",
    "c70afbbb-59b7-4b13-865e-a86e95733aa9",
    "01a2acad-ecff-76c2-962a-7c7fc170a4ee",
    "01a2acae-1dc5-7661-a106-81d78fb60f87",
)


def marker():
    return "zq" + new_id().replace("-", "")


def forget(machine, *args):
    return json.loads(machine.run("forget", "--json", "--yes", *args).stdout)


def assert_gone(machine: Machine, text):
    """GreptimeDB keeps the bytes until it compacts, and raw OTLP until it expires."""
    for table in ("tma1_messages", "tma1_hook_events", "tma1_tool_calls", "tma1_sessions"):
        assert text not in json.dumps(machine.query(f"SELECT * FROM {table}")), table
    if not machine.on_greptime:
        assert traces.files_holding(machine, text) == []


def delete_ledger(machine):
    for path in machine.data.glob("state.db*"):
        path.unlink()


def test_the_recordings_that_remain_are_counted_exactly(daemon):
    truth = recordings.true_usage(files_only=False)
    remaining = {key: usage for key, usage in truth.items() if key[1] not in FORGOTTEN}
    assert len({key[1] for key in truth.keys() - remaining.keys()}) == len(FORGOTTEN)
    for channel in recordings.steps(daemon).values():
        for step in channel:
            step()
    for session in FORGOTTEN:
        assert daemon.http("POST", "/api/forget", {"session": session}).status == 200
    assert recordings.reported_usage(daemon) == remaining

    assert daemon.stop() == 0
    delete_ledger(daemon)
    daemon.start()
    assert recordings.reported_usage(daemon) == remaining
    daemon.sync()
    sessions = daemon.query("SELECT session_id, tool_calls FROM tma1_sessions WHERE tool_calls > 0")
    tool_calls = recordings.true_tool_calls()
    assert {row["session_id"]: row["tool_calls"] for row in sessions} == {
        session: made for session, (made, _) in tool_calls.items() if session not in FORGOTTEN
    }
    assert daemon.ingest()["dropped"] == 0


def test_a_session_leaves_no_byte_behind_and_does_not_come_back(daemon):
    text, kept_text, project = marker(), marker(), repository(daemon)
    agent, other = Session(daemon, project.path), Session(daemon, project.path)
    agent.remember("style")
    traces.work(other, kept_text)
    traces.send_hooks(agent, text)
    lines = traces.write_transcript(agent, text)
    traces.send_otlp(agent, text)
    fork = new_id()
    opened = claude_user(fork, "Another way.", 50, cwd=agent.cwd)
    copies = [line | {"sessionId": fork} for line in lines]
    reply = claude_reply(fork, fork, at=51, cwd=agent.cwd)
    append(claude_path(daemon.home, fork), opened, *copies, reply)

    preview = forget(daemon, "--session", agent.session[:8], "--dry-run")
    assert [row["session_id"] for row in preview["sessions"]] == [agent.session]
    assert {"state.db-wal", "state.db"} & set(traces.files_holding(daemon, text))
    assert {"knowledge.db-wal", "knowledge.db"} & set(traces.files_holding(daemon, text))

    result = forget(daemon, "--session", agent.session)
    assert (result["rows"], result["rows_left"]) == (preview["rows"], preview["rows_left"])
    assert result["rows"].items() >= {"tma1_llm_calls": 3, "tma1_tool_calls": 6}.items()
    raw = {"opentelemetry_logs": 2, "opentelemetry_traces": 1}
    assert result["rows_left"] == (raw if daemon.on_greptime else {})
    assert text not in Session(daemon, project.path).start() + json.dumps(agent.ask("bundle"))
    assert_gone(daemon, text)
    assert (daemon.data / "memory").exists() and "transcripts" in result["not_removed"][0]
    assert agent.session not in (daemon.data / "forgotten").read_text()
    found = json.loads(daemon.run("search", "--json", kept_text).stdout)
    assert other.session in json.dumps(found)

    assert daemon.stop() == 0
    delete_ledger(daemon)
    daemon.start()
    traces.send_hooks(agent, text)
    traces.send_otlp(agent, text)
    daemon.sync()
    assert daemon.spent(agent.session, fork, other.session) == [(0, 0, 0), (1, 10, 20), (2, 20, 40)]
    assert_gone(daemon.restart(), text)


def test_a_project_goes_with_its_worktrees_and_builds_and_new_work_is_stored(daemon):
    text, project = marker(), repository(daemon)
    worktree = daemon.root / new_id()
    project.git("worktree", "add", worktree)
    inside, beside = Session(daemon, project.path), Session(daemon, worktree)
    other = Session(daemon, f"{project.path}-2")
    for agent in (inside, beside):
        traces.work(agent, text)
    traces.write_transcript(other, "harmless")

    printed = daemon.run("forget", "--project", f"{project.path}/", "--yes").stdout
    assert printed.startswith("Forgot 2 sessions:") and "Not removed:" in printed
    assert_gone(daemon, text)
    assert daemon.count("tma1_build_events") == 0
    assert text not in json.dumps([agent.ask("bundle") for agent in (inside, beside)])

    restored, new = Session(daemon, project.path), Session(daemon, project.path)
    old = claude_reply(restored.session, new_id(), at="2020-01-01T00:00:00Z", cwd=restored.cwd)
    append(claude_path(daemon.home, restored.session), old)
    new.prompt()
    daemon.sync()
    stored = {row["session_id"] for row in daemon.query("SELECT session_id FROM tma1_sessions")}
    assert stored == {other.session, new.session}


@pytest.mark.builtin
def test_raw_otlp_goes_that_names_a_session_without_its_prefix(daemon):
    copilot = "250c864c-1630-4b13-a7d5-2a9c03eda50c"
    openclaw = "2b1b93dc-d62e-41eb-932c-f81f27222e94"

    def send():
        named = [{"gen_ai.conversation.id": copilot}, {"openclaw.sessionId": openclaw}, {}]
        spans = [otlp.span("work", names) for names in named]
        assert daemon.otlp("traces", otlp.traces("mine", *spans)).status == 200
        daemon.sync()
        return daemon.count("opentelemetry_traces")

    assert daemon.http("POST", "/api/settings", {"excluded_projects": "/home/dev"}).status == 200
    for agent in ("copilot-cli", "openclaw"):
        daemon.add_recording(agent)
    daemon.sync()
    assert send() == 1

    assert daemon.http("POST", "/api/settings", {"excluded_projects": ""}).status == 200
    assert send() == 1 + 3
    for session in (f"cp:{copilot}", f"oc:main:{openclaw}"):
        assert forget(daemon, "--session", session)["rows"]["opentelemetry_traces"] == 1
    assert send() == 2 + 1


def test_it_is_finished_after_a_kill(daemon):
    text, agent = marker(), Session(daemon, repository(daemon).path)
    agent.remember("style")
    traces.send_hooks(agent, text)
    traces.write_transcript(agent, text)
    daemon.sync()
    Owner(daemon).get("memories")
    orders = daemon.data / "forgetting"
    # The work stops half-way, where it comes to the knowledge layer.
    with traces.locked(daemon.data / "knowledge.db"), ThreadPoolExecutor() as pool:
        pool.submit(daemon.http, "POST", "/api/forget", {"session": agent.session})
        wait_until(lambda: list(orders.glob("*.json")), "the order")
        daemon.stop(signal.SIGKILL)
    assert traces.files_holding(daemon, text)

    daemon.start()
    wait_until(lambda: not list(orders.glob("*.json")), "the order to be finished")
    assert_gone(daemon, text)
    assert daemon.spent(agent.session) == (0, 0, 0)
    assert traces.knowledge_rows(daemon, "SELECT * FROM steps") == []


def answer_in_terminal(machine, answer, *args):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    try:
        return subprocess.run(
            [BUILD / "tma1", "forget", *args],
            env=machine.env,
            stdin=theirs,
            capture_output=True,
            text=True,
            timeout=DEADLINE,
            check=False,
        )
    finally:
        os.close(ours)
        os.close(theirs)


@pytest.mark.builtin
def test_without_a_daemon_it_asks_first(machine):
    text, agent = marker(), Session(machine)
    traces.write_transcript(agent, text)
    unasked = machine.run("forget", "--session", agent.session, check=False)
    assert unasked.returncode == 1 and "--yes" in unasked.stderr

    declined = answer_in_terminal(machine, b"\n", "--session", agent.session)
    assert declined.returncode == 1 and "This would forget 1 session:" in declined.stderr
    assert traces.files_holding(machine, text)
    assert answer_in_terminal(machine, b"y\n", "--session", agent.session).returncode == 0
    assert traces.files_holding(machine, text) == []

    (machine.data / "forgotten").write_text("tma1-forgotten 2\n")
    refused = machine.run("sync", check=False)
    assert refused.returncode == 1 and "format 2, from a newer tma1" in refused.stderr


def abandon_copy(machine):
    """What an export leaves that is killed. No process has so high an id."""
    folder = machine.data / f"staging.{2**31 - 1}"
    folder.mkdir(parents=True)
    (folder / "knowledge.db").write_text("A copy.")
    return folder


@pytest.mark.builtin
def test_other_copies_in_the_data_directory_are_removed_or_named(machine):
    copy = abandon_copy(machine)
    machine.start().hook({"session_id": "s", "hook_event_name": "Stop"})
    assert not copy.exists()
    abandon_copy(machine)
    assert "earlier" not in str(forget(machine, "--session", "s", "--dry-run")["not_removed"])
    assert copy.exists()
    (machine.data / "data" / "metadata").mkdir()
    assert "GreptimeDB used earlier" in forget(machine, "--session", "s")["not_removed"][-1]
    assert not copy.exists()


def test_a_request_that_is_unclear_removes_nothing(shared):
    for session in ("twin-1", "twin-2"):
        shared.hook({"session_id": session, "hook_event_name": "Stop"})
    for body, status, cause in [
        ({}, 400, "either a session or a project"),
        ({"session": "twin-1", "project": "/a"}, 400, "either a session or a project"),
        ({"session": ""}, 400, "invalid session"),
        ({"project": "shop"}, 400, "full path"),
        ({"project": "/"}, 400, "full path"),
        ({"project": "/gone//shop"}, 400, "without ., .. or //"),
        ({"project": "/gone/a/../shop"}, 400, "without ., .. or //"),
        ({"session": "twin-1", "dry_run": "true"}, 400, "invalid dry_run"),
        ({"session": "twin"}, 400, "2 sessions start with"),
        ({"session": "x' OR '1' = '1"}, 404, "nothing is stored"),
    ]:
        reply = shared.http("POST", "/api/forget", body)
        assert reply.status == status and cause in reply.json()["error"], body
    assert shared.count("tma1_sessions") == 2
