"""Nothing acknowledged is lost while the store is away, and what is dropped is counted."""

import json
import os
import secrets
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from subprocess import PIPE

import pytest
from harness import BUILD, free_port, new_id, otlp, wait_until
from harness.files import append, claude_path, claude_reply, claude_user
from harness.recordings import reported_usage, true_usage


def notify(machine, session, text):
    machine.hook({"session_id": session, "hook_event_name": "Notification", "message": text})


def request_event(session, **extra):
    values = {"event.name": "api_request", "session.id": session, "request_id": new_id()}
    values |= {"model": "claude-opus-5", "input_tokens": 1, "output_tokens": 2, **extra}
    return otlp.logs("claude-code", otlp.log_record("claude_code.api_request", values))


def use_every_channel(machine, session):
    notify(machine, session, "Waiting.")
    assert machine.otlp("logs", request_event(session)).status == 200
    append(claude_path(machine.home, session), claude_reply(session, new_id()))


def assert_stored(machine, session, times):
    assert machine.spent(session) == (2 * times, 11 * times, 22 * times)
    assert machine.count("tma1_hook_events", "event_type = 'Notification'") == times
    # Raw tables may repeat a batch that was sent again.
    request = "json_get_string(log_attributes, 'request_id')"
    rows = machine.query(f"SELECT DISTINCT {request} AS id FROM opentelemetry_logs")
    assert len(rows) == times
    assert machine.ingest()["dropped"] == 0


@contextmanager
def suspended_store(machine):
    pid = machine.status()["store_pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_input_is_held_while_the_store_is_starting_suspended_or_dead(machine, session):
    def listens():
        try:
            return machine.http("GET", "/health").status == 200
        except ConnectionError:
            return False

    machine.start(wait=False)
    wait_until(listens, "the daemon")
    use_every_channel(machine, session)
    machine.wait_ready()
    with suspended_store(machine):
        use_every_channel(machine, session)
    os.kill(machine.status()["store_pid"], signal.SIGKILL)
    wait_until(lambda: machine.status()["restarts"] or machine.status()["status"] == "degraded")
    use_every_channel(machine, session)
    assert_stored(machine, session, 3)


def test_a_backlog_is_joined_without_passing_a_deletion(daemon, session):
    """Each call is first reported an hour late, which fills that quarter hour and empties it."""
    rounds = 12

    def report(request, at):
        values = {"event.name": "api_request", "session.id": session, "request_id": request}
        values |= {"model": "claude-opus-5", "input_tokens": 1, "output_tokens": 2}
        record = otlp.log_record("claude_code.api_request", values, at)
        assert daemon.otlp("logs", otlp.logs("claude-code", record)).status == 200

    with suspended_store(daemon):
        for second in range(rounds):
            request = new_id()
            report(request, 3600)
            report(request, second)
        report(new_id(), 3600)
    daemon.sync()
    assert daemon.spent(session) == (rounds + 1, rounds + 1, 2 * (rounds + 1))
    assert len(daemon.rows("tma1_llm_calls", session)) == rounds + 1
    quarters = daemon.rows("tma1_usage_15m", session, "calls")
    assert sorted(quarter["calls"] for quarter in quarters) == [1, rounds]


def test_what_was_acknowledged_survives_five_kills(machine, session):
    for _ in range(5):
        use_every_channel(machine.start(), session)
        machine.kill()
    assert_stored(machine.start(), session, 5)


def test_a_full_queue_refuses_otlp_and_counts_the_hooks_it_drops(machine, session):
    machine.env["TMA1_QUEUE_LIMIT_MB"] = "0.25"
    machine.start().sync()
    accepted = 0
    with suspended_store(machine):
        for _ in range(1000):
            reply = machine.otlp("logs", request_event(session, padding=secrets.token_hex(10_000)))
            if reply.status != 200:
                break
            accepted += 1
        assert (reply.status, "Retry-After" in reply.headers) == (503, True)
        for _ in range(300):
            notify(machine, session, "Waiting. " * 400)
        append(claude_path(machine.home, session), claude_reply(session, session))

    assert machine.spent(session) == (accepted + 1, accepted + 10, 2 * accepted + 20)
    dropped = machine.ingest()["dropped"]
    assert dropped > 0
    assert machine.count("tma1_hook_events", "event_type = 'Notification'") == 300 - dropped
    assert machine.otlp("logs", request_event(session)).status == 200


@pytest.mark.builtin
def test_a_row_that_the_store_refuses_blocks_no_other(daemon, session):
    assert daemon.stop() == 0
    [database] = (daemon.data / "data").glob("*.db")
    with closing(sqlite3.connect(database)) as store:
        store.executescript(
            """CREATE TRIGGER refuse BEFORE INSERT ON tma1_messages WHEN NEW.content = 'Prompt 17'
            BEGIN SELECT RAISE(ABORT, 'this row is refused'); END"""
        )
    prompts = [claude_user(session, f"Prompt {number}", at=number) for number in range(50)]
    append(claude_path(daemon.home, session), *prompts, claude_reply(session, session, at=60))

    assert daemon.start().spent(session) == (1, 10, 20)
    rows = daemon.rows("tma1_messages", session, where="message_type = 'user'")
    assert [row["content"] for row in rows] == [f"Prompt {n}" for n in range(50) if n != 17]
    assert (daemon.ingest()["dropped"], daemon.ingest()["queued_rows"]) == (1, 0)


def test_a_backlog_of_otlp_is_stored_once_but_for_what_the_store_refuses(daemon):
    """Requests that wait are joined. The built-in store is made to refuse one whole."""
    assert daemon.otlp("logs", otlp.logs("shop", otlp.log_record("first", {}))).status == 200
    daemon.sync()
    refused = [] if daemon.on_greptime else [17]
    if refused:
        assert daemon.stop() == 0
        [database] = (daemon.data / "data").glob("*.db")
        with closing(sqlite3.connect(database)) as store:
            store.executescript(
                """CREATE TRIGGER refuse BEFORE INSERT ON opentelemetry_logs WHEN NEW.body = '17'
                BEGIN SELECT RAISE(ABORT, 'this row is refused'); END"""
            )
        daemon.start().sync()
    with suspended_store(daemon):
        for number in range(30):
            logs = otlp.logs("shop", otlp.log_record(str(number), {}))
            traces = otlp.traces("shop", otlp.span("order", {"size": number or "large"}))
            assert daemon.otlp("logs", logs).status == daemon.otlp("traces", traces).status == 200
    daemon.sync()
    rows = daemon.query("SELECT body FROM opentelemetry_logs WHERE body <> 'first'")
    assert sorted(int(row["body"]) for row in rows) == [n for n in range(30) if n not in refused]
    assert daemon.count("opentelemetry_traces") == 30
    assert (daemon.ingest()["dropped"], daemon.ingest()["queued_rows"]) == (len(refused), 0)


def test_a_deleted_store_is_filled_again(machine, session):
    def sizes():
        machine.sync()
        tables = ("tma1_llm_calls", "tma1_sessions", "tma1_tool_calls", "tma1_messages")
        return {table: machine.count(table) for table in tables}

    machine.add_recording("claude-code")
    machine.add_recording("codex")
    assert machine.start().otlp("logs", request_event(session)).status == 200
    before = sizes()
    assert machine.stop() == 0
    shutil.rmtree(machine.data / "data")

    usage = reported_usage(machine.start())
    assert usage.pop(("claude_code", session, "claude-opus-5"))["calls"] == 1
    assert usage == true_usage(files_only=True)
    assert sizes() == before


def test_a_deleted_ledger_doubles_nothing(daemon, session):
    use_every_channel(daemon, session)
    daemon.sync()
    assert daemon.stop() == 0
    for path in daemon.data.glob("state.db*"):
        path.unlink()
    use_every_channel(daemon.start(), session)
    assert_stored(daemon, session, 2)
    assert [row["calls"] for row in daemon.rows("tma1_sessions", session)] == [4]


def test_numbers_outlive_the_ttl_and_text_returns_when_it_is_raised(machine, session):
    for days in (30, 1):
        at = (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")
        use = [{"type": "tool_use", "id": new_id(), "name": "Bash", "input": {"command": "ls"}}]
        prompt = claude_user(session, f"{days} days ago", at)
        reply = claude_reply(session, new_id(), at=at, content=use)
        append(claude_path(machine.home, session), prompt, reply)

    for ttl, kept in (("7d", ["1 days ago"]), ("60d", ["30 days ago", "1 days ago"])):
        machine.env["TMA1_DATA_TTL"] = ttl
        assert machine.start().spent(session) == (2, 20, 40)
        prompts = machine.rows("tma1_messages", session, where="message_type = 'user'")
        assert [row["content"] for row in prompts] == kept
        assert len(machine.rows("tma1_tool_calls", session)) == len(kept)
        assert len(machine.rows("tma1_llm_calls", session)) == 2
        assert [row["tool_calls"] for row in machine.rows("tma1_sessions", session)] == [2]
        assert machine.ingest()["dropped"] == 0
        assert machine.stop() == 0


def test_a_deleted_ledger_is_rebuilt_to_the_same_totals(machine):
    for agent in ("claude-code", "codex"):
        machine.add_recording(agent)
    machine.start()
    for agent in ("claude-code", "codex"):
        for _, signal_name, body in otlp.recorded(agent):
            if signal_name == "logs":
                assert machine.otlp(signal_name, body).status == 200
    assert reported_usage(machine) == true_usage(files_only=False)
    assert machine.stop() == 0
    for path in machine.data.glob("state.db*"):
        path.unlink()
    shutil.rmtree(machine.home / ".claude")
    assert reported_usage(machine.start()) == true_usage(files_only=False)


@pytest.mark.builtin
def test_a_store_that_was_used_before_gets_what_it_missed(machine, session):
    store, set_aside = machine.data / "data", machine.root / "set-aside"
    path = append(claude_path(machine.home, session), claude_reply(session, new_id()))
    machine.sync()
    store.rename(set_aside)
    append(path, claude_reply(session, new_id()))
    machine.sync()
    shutil.rmtree(store)
    set_aside.rename(store)
    assert machine.usage()["total"]["calls"] == 2


def test_a_command_without_the_daemons_ttl_deletes_nothing(daemon, session):
    long_ago = "2020-01-01T00:00:00Z"
    path = append(claude_path(daemon.home, session), claude_user(session, "Keep me.", long_ago))
    daemon.sync()
    assert daemon.stop() == 0
    path.unlink()
    daemon.run("usage", env={"TMA1_DATA_TTL": ""})
    assert [row["content"] for row in daemon.start().rows("tma1_messages", session)] == ["Keep me."]


def test_a_command_waits_for_a_daemon_that_is_stopping(daemon, session):
    def has_stopped_listening():
        try:
            return not daemon.http("GET", "/health")
        except ConnectionError:
            return True

    append(claude_path(daemon.home, session), claude_reply(session, new_id()))
    daemon.sync()
    with suspended_store(daemon):
        notify(daemon, session, "Something to flush.")
        daemon.process.terminate()
        wait_until(has_stopped_listening, "the port to close")
        command = [BUILD / "tma1", "usage", "--json"]
        usage = subprocess.Popen(command, env=daemon.env, stdout=PIPE, stderr=PIPE, text=True)
        assert "waiting for another tma1" in usage.stderr.readline()
    assert json.loads(usage.communicate()[0])["total"]["calls"] == 1


@pytest.mark.builtin
def test_a_command_without_the_daemons_server_takes_no_other_store(machine):
    server = f"http://127.0.0.1:{free_port()}"
    machine.env |= {"TMA1_ENGINE": "auto", "TMA1_GREPTIMEDB_URL": server}
    machine.start(wait=False)
    wait_until((machine.data / "state.db").exists, "the daemon")
    assert machine.stop() == 0
    failure = machine.run("usage", check=False, env={"TMA1_GREPTIMEDB_URL": ""})
    assert failure.returncode == 1
    assert server in failure.stderr
    assert not (machine.data / "data").exists()
