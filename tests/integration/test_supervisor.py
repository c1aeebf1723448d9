"""The daemon starts its store, trusts no other, restarts it, and never leaves it behind."""

import os
import shutil
import signal
import socket
import stat
import subprocess

import pytest
from harness import BUILD, fake_greptime, is_running, wait_until
from harness.files import append, claude_path, claude_reply
from harness.server import serving
from harness.stores import (
    failed_start,
    fake_start,
    passwords,
    send_prompt,
    store_processes,
    store_run,
    store_sql,
    use_fake_greptime,
    wait_status,
)

CRASH = "the store is down"


def kill_store(machine):
    pid = machine.status()["store_pid"]
    os.kill(pid, signal.SIGKILL)
    return pid


def wait_for_other_store(machine, pid):
    return wait_status(
        machine, lambda now: now["status"] == "ok" and now["store_pid"] != pid, "another store"
    )


def test_a_killed_store_is_restarted_and_nothing_is_lost(daemon):
    send_prompt(daemon, "before")
    pid = kill_store(daemon)
    send_prompt(daemon, "meanwhile")
    assert wait_for_other_store(daemon, pid)["restarts"] == 1
    daemon.sync()
    assert daemon.count("tma1_hook_events") == 2
    assert len(store_processes(daemon)) == 1
    assert "signal 9" in daemon.log.read_text()


@pytest.mark.greptime
def test_five_kills_of_the_store_during_an_import_leave_exact_totals(daemon):
    usage = {"input_tokens": 3, "output_tokens": 7}
    for life in range(5):
        session = f"session-{life}"
        replies = [claude_reply(session, f"{life}-{n}", usage, at=n) for n in range(1000)]
        append(claude_path(daemon.home, session), *replies)
        wait_status(daemon, lambda now, n=life: now["ingest"]["files_total"] > n, "the import")
        wait_for_other_store(daemon, kill_store(daemon))
    daemon.sync()
    total = daemon.usage()["total"]
    assert (total["calls"], total["input"], total["output"]) == (5000, 15000, 35000)
    assert daemon.count("tma1_llm_calls") == 5000
    assert len(store_processes(daemon)) == 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_flushes_first_and_is_no_crash(daemon, how):
    send_prompt(daemon, "last words")
    assert daemon.stop(how) == 0
    assert store_processes(daemon) == []
    assert CRASH not in daemon.log.read_text()

    # Only the store's own files can hold the row now.
    for path in daemon.data.iterdir():
        if path.name not in ("data", "config", "engine.json"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert daemon.start().count("tma1_hook_events") == 1


def test_a_signal_to_both_processes_is_no_crash(daemon):
    pid = daemon.status()["store_pid"]
    daemon.process.send_signal(signal.SIGSTOP)
    os.kill(pid, signal.SIGTERM)
    daemon.process.send_signal(signal.SIGTERM)
    wait_until(lambda: not is_running(pid), "the store to end")
    assert daemon.stop(signal.SIGCONT) == 0
    assert CRASH not in daemon.log.read_text()


def test_a_store_that_alone_was_told_to_stop_is_logged_and_started_again(daemon):
    os.kill(daemon.status()["store_pid"], signal.SIGTERM)
    wait_until(lambda: daemon.status()["restarts"] == 1, "a new store")
    assert CRASH in daemon.log.read_text()


def test_a_suspended_store_is_woken_to_stop(daemon):
    daemon.sync()
    os.kill(daemon.status()["store_pid"], signal.SIGSTOP)
    assert daemon.stop() == 0
    assert store_processes(daemon) == []
    assert "killing the store" not in daemon.log.read_text()


def test_five_kills_leave_one_store_and_every_row(machine):
    for number in range(5):
        machine.start()
        send_prompt(machine, f"prompt {number}")
        machine.kill()
    machine.start().sync()
    assert len(store_processes(machine)) == 1
    assert machine.count("tma1_hook_events") == 5


@pytest.mark.parametrize("fake", [False, True])
def test_a_killed_daemon_leaves_no_store(machine, fake):
    if fake:
        use_fake_greptime(machine)
    machine.start()
    assert len(store_processes(machine)) == 1
    machine.kill()
    wait_until(lambda: not store_processes(machine), "the store to end")


def test_a_store_that_ignores_signals_is_killed(new_machine):
    stopped, killed = new_machine(), new_machine()
    for machine in (stopped, killed):
        use_fake_greptime(machine)
        machine.env["FAKE_GREPTIME"] = "stubborn"
        machine.start()
    orphan = killed.status()["store_pid"]
    killed.kill()
    del killed.env["FAKE_GREPTIME"]
    killed.start(wait=False)

    assert stopped.stop() == 0
    assert store_processes(stopped) == []
    killed.wait_ready()
    assert not is_running(orphan)


def test_a_busy_daemon_port_leaves_no_store(machine):
    with socket.create_server(("127.0.0.1", machine.port)):
        assert str(machine.port) in failed_start(machine)


def test_a_server_on_the_stores_port_is_refused_and_sent_nothing(machine):
    seen = []
    with serving(fake_greptime.Handler, machine.store_port, logins=None, record=seen.append):
        said = failed_start(machine)
    assert f"port {machine.store_port}" in said
    assert "TMA1_GREPTIMEDB_HTTP_PORT" in said
    assert seen == []


def test_a_server_that_takes_the_port_while_the_child_starts_never_counts(machine):
    use_fake_greptime(machine)
    program = machine.root / "greptime"
    program.write_text('#!/bin/sh\n[ "$1" = --version ] || exec sleep 600\necho version: 1.2.1\n')
    machine.start(wait=False)
    wait_status(machine, lambda now: now.get("store_pid"), "the child")
    seen = []
    with serving(fake_greptime.Handler, machine.store_port, logins=None, record=seen.append):
        wait_until(lambda: len(seen) >= 3, "some probes")
        assert machine.status()["status"] != "ok"
    assert {(request["user"], request["sql"]) for request in seen} == {("", "SELECT 1")}


def test_a_port_taken_between_two_stores_is_waited_for(daemon):
    pid = daemon.status()["store_pid"]
    daemon.process.send_signal(signal.SIGSTOP)
    os.kill(pid, signal.SIGKILL)

    def take_port():
        try:
            return socket.create_server(("127.0.0.1", daemon.store_port))
        except OSError:
            return None

    with wait_until(take_port, "the port"):
        daemon.process.send_signal(signal.SIGCONT)
        wait_until(lambda: "already in use" in daemon.log.read_text(), "the complaint")
    wait_for_other_store(daemon, pid)


def test_the_cause_of_a_failed_start_is_shown_and_the_delay_doubles(machine):
    use_fake_greptime(machine)
    machine.env["FAKE_GREPTIME"] = "broken"
    machine.start(wait=False)
    wait_status(machine, lambda now: "the disk is on fire" in str(now), "the cause")
    wait_until(lambda: '"delay_ms":2000' in machine.log.read_text(), "a second failure")
    first = next(line for line in machine.log.read_text().splitlines() if CRASH in line)
    assert "the disk is on fire" in first
    assert '"delay_ms":1000' in first


@pytest.mark.builtin
def test_the_store_is_restarted_after_the_program_was_replaced(machine):
    program = machine.root / "tma1"
    shutil.copy(BUILD / "tma1", program)
    with machine.log.open("ab") as log:
        machine.process = subprocess.Popen([program], env=machine.env, stdout=log, stderr=log)
    machine.wait_ready()
    program.unlink()
    shutil.copy(BUILD / "tma1", program)
    assert wait_for_other_store(machine, kill_store(machine))["restarts"] == 1


def test_the_store_needs_a_password_that_is_shown_nowhere(daemon):
    assert store_sql(daemon, "SELECT 1", user=None).status == 401
    assert store_sql(daemon, "SELECT 1", user="reader").status == 200
    assert store_sql(daemon, "DROP TABLE tma1_messages", user="reader").status == 403
    assert stat.S_IMODE((daemon.data / "config" / "users").stat().st_mode) == 0o600
    generated = passwords(daemon)
    assert passwords(daemon.restart()) == generated
    shown = daemon.log.read_text() + str(store_processes(daemon)) + str(daemon.status())
    assert len(set(generated.values())) == 2
    assert not any(password in shown for password in generated.values())


def test_passwords_can_be_turned_off(machine):
    machine.env["TMA1_GREPTIMEDB_AUTH"] = "off"
    assert store_sql(machine.start(), "SELECT 1", user=None).status == 200


def test_the_child_gets_the_environment_less_secrets(machine):
    use_fake_greptime(machine)
    machine.env |= {
        "TMA1_LLM_API_KEY": "made-up",
        "TMA1_TEAM_PASSWORD": "made-up",
        "RUST_LOG": "off",
    }
    started = fake_start(machine.start())
    assert started["pid"] == machine.status()["store_pid"]
    assert started["env"]["RUST_LOG"] == "off"
    assert "made-up" not in str(started)


def test_each_schema_version_is_recorded_once(daemon):
    rows = daemon.restart().query('SELECT "version" FROM tma1_schema_version ORDER BY "version"')
    assert [row["version"] for row in rows] == list(range(1, len(rows) + 1))
    assert len(rows) >= 7


def test_a_newer_schema_is_refused_by_name(daemon):
    store_run(daemon, 'INSERT INTO tma1_schema_version ("ts", "version") VALUES (1, 999)')
    assert daemon.stop() == 0
    assert "schema version 999" in failed_start(daemon)


def test_a_dropped_table_is_made_again_and_its_rows_wait(daemon):
    store_run(daemon, "DROP TABLE tma1_hook_events")
    send_prompt(daemon, "kept")
    daemon.sync()
    daemon.wait_ready()
    assert daemon.count("tma1_hook_events") == 1


def test_a_command_needs_none_of_the_usual_ports_and_leaves_nothing(machine):
    with socket.create_server(("127.0.0.1", machine.store_port)):
        assert machine.usage()["total"]["calls"] == 0
    assert store_processes(machine) == []


def test_a_command_gives_up_on_a_store_that_cannot_start(machine):
    use_fake_greptime(machine)
    result = machine.run("usage", check=False, env={"FAKE_GREPTIME": "broken"})
    assert result.returncode == 1
    assert "the disk is on fire" in result.stderr
