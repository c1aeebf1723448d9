"""The command line: help, exit statuses, and working with or without a daemon."""

import json
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from harness import free_port, new_id
from harness.files import append, claude_path, claude_reply

COMMANDS = ("serve", "usage", "status", "sync", "sql", "console", "migrate", "version", "help")


def assert_nothing_listens(machine):
    for port in (machine.port, machine.store_port):
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.1", port)) != 0


def add_call(machine, session):
    append(claude_path(machine.home, session), claude_reply(session, new_id()))


def test_version_under_both_names(machine):
    printed = {machine.run(flag).stdout for flag in ("version", "-v", "--version")}
    assert printed == {machine.run("version", program="tma1-server").stdout}
    assert re.fullmatch(r"tma1-server \S+\n", printed.pop())


def test_help_describes_each_command_and_touches_nothing(machine):
    overview = machine.run("help").stdout
    assert machine.run("--help").stdout == machine.run("-h").stdout == overview
    for command in COMMANDS:
        assert re.search(rf"^ +{command} ", overview, re.MULTILINE)
        page = machine.run("help", command).stdout
        assert f"tma1 {command}" in page
        assert machine.run(command, "--help").stdout == machine.run(command, "-h").stdout == page
    assert list(machine.home.iterdir()) == []


def test_an_unknown_command_or_topic_exits_with_2(machine):
    for args in (["frobnicate"], ["help", "frobnicate"]):
        result = machine.run(*args, check=False)
        assert (result.returncode, result.stdout) == (2, "")
        assert "frobnicate" in result.stderr


def test_the_store_has_help_though_it_is_not_listed(machine):
    page = machine.run("store", "--help").stdout
    assert page == machine.run("help", "store").stdout and "--data-home DIR" in page
    assert not re.search(r"^ +store ", machine.run("help").stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("command", "action", "flag"),
    [
        ("service", "env", "--dry-run"),
        ("budget", "list", "--hard"),
        ("prices", "list", "--download"),
        ("docket", "list", "--yes"),
        ("task", "list", "--body=x"),
    ],
)
def test_commands_with_actions_refuse_in_the_same_words(machine, command, action, flag):
    unknown = machine.run(command, "frobnicate", check=False).stderr
    assert unknown.startswith(f"{command}: unknown action 'frobnicate'; the choices are ")
    assert action in unknown
    misplaced = machine.run(command, action, flag, check=False).stderr
    assert misplaced == f"{command}: {flag.partition('=')[0]} does not go with '{action}'\n"


def test_a_near_miss_names_what_was_meant(machine):
    assert "did you mean 'usage'?" in machine.run("usgae", check=False).stderr
    assert "did you mean '--since'?" in machine.run("usage", "--sinse", check=False).stderr
    assert "did you mean" not in machine.run("usage", "--frobnicate", check=False).stderr


def test_every_command_words_its_flags_alike(machine):
    page = machine.run("help", "--man").stdout
    flags = re.findall(r"^\.TP\n(.*)\n(.*)", page, re.MULTILINE)
    flags = [(name.replace("\\", ""), text) for name, text in flags if "\\-\\-" in name]
    assert len(flags) > 100
    for name, text in flags:
        assert re.match(r"[^A-Z]|Europe/", text), name
        assert not re.search(r"\((default )?\d", text), name
        assert "--dry-run" not in name or "-n" in name.replace("--dry-run", "")
        assert "--yes" not in name or "-y" in name.replace("--yes", "")


def test_days_can_be_counted_back_from_today(machine, session):
    """The calls are two days from each bound, so that midnight may pass meanwhile."""
    for days in (2, 6):
        at = (datetime.now(UTC) - timedelta(days=days)).isoformat()
        append(claude_path(machine.home, session), claude_reply(session, f"heron{days}", at=at))
    machine.start()
    assert machine.usage("--since", "4d")["total"]["calls"] == 1
    assert machine.usage("--since", "8d", "--until", "yesterday")["total"]["calls"] == 2
    assert machine.usage("--since", "today")["total"]["calls"] == 0
    assert session in machine.run("search", "--since", "4d", "heron2").stdout
    assert machine.run("search", "--since", "4d", "heron6").stdout == "Nothing found.\n"
    assert "60d" in machine.run("search", "egret", env={"TMA1_DATA_TTL": "60d"}).stdout
    for flags in (["--since=-3d"], ["--since=1d", "--last=1d"], ["--since=2999-01-01"]):
        assert "since" in machine.run("search", "heron", *flags, check=False).stderr


@pytest.mark.parametrize("command", ["serve", "status", "sync"])
def test_an_unknown_flag_exits_with_1(machine, command):
    result = machine.run(command, "--frobnicate", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"{command}: ") and "--frobnicate" in result.stderr


def test_status_with_and_without_a_daemon(machine, session):
    absent = machine.run("status", check=False)
    assert absent.returncode == 1 and absent.stderr.startswith("status: ")
    add_call(machine, session)
    machine.start().sync()
    assert f"http://localhost:{machine.port}" in machine.run("status").stdout
    status = json.loads(machine.run("status", "--json").stdout)
    assert status["store_pid"] == machine.status()["store_pid"]
    assert (status["ingest"]["files_total"], status["ingest"]["files_pending"]) == (1, 0)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_the_daemon_logs_json_and_stops_on_a_signal(daemon, how):
    with daemon.events():
        assert daemon.stop(how) == 0
    assert_nothing_listens(daemon)
    log = daemon.log.read_text()
    assert f"http://localhost:{daemon.port}" in log
    for line in map(json.loads, log.splitlines()):
        assert line["time"] and line["msg"] and line["level"].lower() != "error"


def test_one_daemon_for_each_data_directory(daemon, session):
    other_port = {"TMA1_PORT": str(free_port())}
    for env in ({}, other_port):
        second = daemon.run("serve", check=False, env=env)
        assert second.returncode == 1
        assert second.stderr.startswith("serve: ") and str(daemon.data) in second.stderr
    add_call(daemon, session)
    assert daemon.usage(env=other_port)["total"]["calls"] == 1
    assert daemon.status()["restarts"] == 0


def test_a_data_directory_that_cannot_be_made(machine):
    blocked = append(machine.root / "a-file", b"") / "data"
    for command in ("serve", "sync", "usage"):
        result = machine.run(command, check=False, env={"TMA1_DATA_DIR": str(blocked)})
        assert result.returncode == 1
        reason = result.stderr.splitlines()[-1]
        assert reason.startswith(f"{command}: ") and "a-file" in reason


def test_the_data_directory_is_private(daemon):
    assert daemon.data.stat().st_mode & 0o077 == 0


def test_sync_and_usage_without_a_daemon_leave_nothing_running(machine, session):
    add_call(machine, session)
    machine.sync()
    assert_nothing_listens(machine)
    claude_path(machine.home, session).unlink()
    add_call(machine, session)
    assert machine.spent(session) == (2, 20, 40)
    assert_nothing_listens(machine)
    assert machine.start().status()["restarts"] == 0
    assert machine.spent(session) == (2, 20, 40)


def test_several_commands_at_once_without_a_daemon(machine, session):
    add_call(machine, session)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(machine.spent, [session] * 3)) == [(1, 10, 20)] * 3
    assert_nothing_listens(machine)


def test_usage_never_reports_another_data_directorys_daemon(daemon, new_machine, session):
    add_call(daemon, session)
    daemon.sync()
    other = new_machine()
    assert other.usage(env={"TMA1_PORT": str(daemon.port)})["total"]["calls"] == 0
