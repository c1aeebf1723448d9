"""`tma1 service`, against stand-ins for systemd and launchd that really run the daemon."""

import plistlib
import shutil
import socket
import subprocess

import pytest
from harness import BUILD, is_running
from harness.managers import PROGRAMS, Manager
from harness.service_runner import read_service

pytestmark = pytest.mark.builtin

AWKWARD = """a "b" 'c' \\d %h $HOME <&> é"""


@pytest.fixture(params=PROGRAMS)
def manager(request, machine):
    manager = Manager(machine, request.param)
    yield manager
    manager.close()


def without_settings(machine):
    """A later shell, which has none of tma1's variables."""
    machine.env = {name: value for name, value in machine.env.items() if "TMA1_" not in name}


def planned(machine, manager, env=None):
    plan = machine.root / f"plan{manager.file.suffix}"
    plan.write_text(machine.run("service", "install", "--dry-run", env=env).stdout)
    return plan


def test_a_service_from_install_to_uninstall(machine, manager):
    data = machine.root / "my data"
    assert "no service is installed" in machine.run("service", "start", check=False).stderr
    env = {"TMA1_DATA_DIR": str(data), "TMA1_TEAM_USER": AWKWARD, "TMA1_LOG_LEVEL": "warn"}
    machine.run("service", "install", env=env)
    assert machine.http("GET", "/health").status == 200
    assert manager.file.stat().st_mode & 0o777 == 0o600
    first, variables = manager.pid(), manager.variables()
    assert variables.items() >= env.items()

    without_settings(machine)
    assert f"running, pid {first}" in machine.run("service", "status").stdout
    assert f"export TMA1_DATA_DIR='{data}'\n" in machine.run("service", "env").stdout
    machine.run("service", "start")
    assert manager.pid() == first

    machine.run("service", "install", env={"TMA1_LOG_LEVEL": ""})
    del variables["TMA1_LOG_LEVEL"]
    assert manager.variables() == variables
    second = manager.pid()
    assert second not in (0, first)

    machine.run("service", "stop")
    assert not is_running(second)
    stopped = machine.run("service", "status", check=False)
    assert stopped.returncode == 1 and "stopped" in stopped.stdout
    machine.run("service", "restart")
    assert machine.status()["data_dir"] == str(data)

    machine.run("service", "uninstall")
    assert not manager.pid() and not manager.file.exists()
    assert not (manager.state / "enabled").exists()
    assert (data / "state.db").exists()
    assert "No service is installed" in machine.run("service", "uninstall").stdout


@pytest.mark.parametrize("manager", PROGRAMS[:1], indirect=True)
def test_it_takes_over_from_a_daemon_started_by_hand_and_keeps_what_guards_data(machine, manager):
    guards = {"TMA1_DATA_TTL": "forever", "TMA1_STORE_TEXT": "off", "TMA1_EXCLUDED_PROJECTS": "/x"}
    machine.env.update(guards)
    machine.start()
    for name in (*guards, "TMA1_PORT"):
        del machine.env[name]
    assert "started by hand" in machine.run("service", "install").stdout
    assert machine.process.wait() == 0
    assert manager.variables().items() >= {**guards, "TMA1_PORT": str(machine.port)}.items()


def test_a_daemon_that_cannot_start_is_a_failure(machine, manager):
    with socket.create_server(("127.0.0.1", machine.port)):
        result = machine.run("service", "install", check=False)
    assert result.returncode == 1
    assert "ended as it started" in result.stderr


def test_without_a_manager_it_says_how_to_start_by_hand(machine, manager):
    manager.go_away()
    result = machine.run("service", "install", check=False)
    assert result.returncode == 3
    assert f"by hand: TMA1_PORT={machine.port} {BUILD}/tma1" in result.stderr
    assert not manager.file.exists()


def test_the_file_has_the_specified_settings(machine, manager):
    others = {"TMA1_ADAPTER": "all", "TMA1_FORCE": "1", "ANTHROPIC_API_KEY": "made-up"}
    plan = planned(machine, manager, {"CODEX_HOME": "codex", "TMA1_TEAM_USER": AWKWARD, **others})
    command, variables = read_service(plan)
    assert command == [str(BUILD / "tma1")]
    assert variables["TMA1_DATA_DIR"] == str(machine.data)
    assert variables["CODEX_HOME"] == str(machine.home / "codex")
    assert not variables.keys() & others.keys()
    assert not manager.file.exists() and not machine.data.exists()
    if plan.suffix == ".plist":
        plist = plistlib.loads(plan.read_bytes())
        log = str(machine.home / "Library/Logs/tma1-server.log")
        assert plist["StandardOutPath"] == plist["StandardErrorPath"] == log
        assert (plist["Label"], plist["ProcessType"]) == ("ai.tma1.server", "Standard")
        assert plist["RunAtLoad"] and plist["KeepAlive"]
        assert plist["SoftResourceLimits"] == {"NumberOfFiles": 1048576}
        return
    wanted = "Type=simple After=network.target Restart=on-failure RestartSec=3"
    wanted += " LimitNOFILE=infinity WantedBy=default.target"
    assert set(plan.read_text().splitlines()) >= set(wanted.split())
    if shutil.which("systemd-analyze"):
        env = {**machine.env, "XDG_RUNTIME_DIR": str(machine.root)}
        verify = ["systemd-analyze", "--user", "verify", plan]
        result = subprocess.run(verify, env=env, capture_output=True, text=True, check=False)
        assert result.returncode == 0 and plan.name not in result.stderr, result.stderr


def test_variables_in_a_file_that_another_wrote_are_kept(machine, manager):
    kept = {"TMA1_DATA_DIR": f"{machine.home}/old one", "TMA1_PORT": "20001", "TZ": "Asia/Tokyo"}
    manager.file.parent.mkdir(parents=True)
    if manager.file.suffix == ".plist":
        manager.file.write_bytes(plistlib.dumps({"EnvironmentVariables": kept, "Label": "x"}))
    else:
        manager.file.write_bytes(
            b"[Service]\r\n#Environment=TMA1_HOST=::\r\nEnvironment=A=\tTMA1_PORT=20001\r\n"
            b" Environment = 'TMA1_DATA_DIR=%h/old one' \\\r\n  TZ=Asia/Tokyo"
        )
    # The file does not say where the last run's time to live came from.
    (machine.home / "old one").mkdir()
    (machine.home / "old one/last-run").write_text("1 forever\n")
    without_settings(machine)
    assert read_service(planned(machine, manager))[1] == {**kept, "TMA1_DATA_TTL": "forever"}


@pytest.mark.parametrize("manager", PROGRAMS[:1], indirect=True)
def test_bad_requests_change_nothing(machine, manager):
    for args, env, cause in [
        (["reload"], {}, "unknown action 'reload'"),
        (["stop", "--dry-run"], {}, "--dry-run does not go with 'stop'"),
        (["install"], {"TMA1_PORT": "0"}, "fixed port"),
        (["install"], {"TMA1_DATA_TTL": "soon"}, "TMA1_DATA_TTL"),
        (["install"], {"CODEX_HOME": "/a\n/b"}, "CODEX_HOME: it has a control character"),
    ]:
        result = machine.run("service", *args, env=env, check=False)
        assert result.returncode == 1 and cause in result.stderr, result.stderr
    assert not manager.file.exists()
