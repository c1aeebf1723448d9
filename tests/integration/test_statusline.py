"""`tma1 statusline`, and installing it."""

import json
import signal
import subprocess
import time
from datetime import UTC, datetime

import pytest
from harness import FIXTURES, new_id, wait_until
from harness.agent import Agent, compiler_error
from harness.files import append, claude_path, claude_reply
from harness.machine import BUILD

RECORDED = json.loads((FIXTURES / "claude-code" / "statusline.json").read_text())
PATIENT = ("--timeout", "60000")
INSTALL = ("install", "--skip-project-files", "--no-otlp")
UNINSTALL = ("uninstall", "--adapter", "claude-code", "--skip-project-files")


def line(machine, payload, *flags, **more):
    return machine.run("statusline", *PATIENT, *flags, stdin=json.dumps(payload), **more).stdout


def limits(percent, resets):
    return {"five_hour": {"used_percentage": percent, "resets_at": resets}}


def test_without_a_daemon_it_prints_what_its_input_holds(machine):
    expired = RECORDED | {"prompt_cache": {"warm": True, "expires_at": 1}}
    assert line(machine, expired) == "Opus 5.6 · session $0.05 · context 1% · cache cold\n"

    now = int(time.time())
    week = {"seven_day": {"used_percentage": 41.9, "resets_at": now + 3 * 86400 + 1800}}
    payload = {
        "model": {"id": "odd\x1b[2Jmodel"},
        "context_window": {"used_percentage": None},
        "prompt_cache": {"warm": True, "expires_at": now + 5430},
        "rate_limits": limits(99, now - 1) | week,
    }
    model, cache, limit = line(machine, payload).rstrip().split(" · ")
    assert model == "odd\ufffd[2Jmodel"
    assert cache.startswith("cache 1h ")
    assert cache.endswith(f"(to {datetime.fromtimestamp(now + 5430, UTC):%H:%M})")
    assert limit == "week 41% (3d 0h left)"
    assert not machine.data.exists()


@pytest.mark.parametrize(
    ("text", "cause"), [('{"a":', "cannot read the input"), ("[]", "no object")]
)
def test_bad_input_is_refused(machine, text, cause):
    result = machine.run("statusline", *PATIENT, stdin=text, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_the_daemon_adds_todays_cost_and_the_findings(shared):
    agent = Agent(shared).load()
    for _ in range(3):
        agent.run("make", compiler_error(), code=2)
    usage = {"input_tokens": 0, "output_tokens": 100_000}
    now = datetime.now(UTC)
    for at in (now.isoformat(), "2025-01-01T12:00:00Z"):
        append(
            claude_path(shared.home, agent.session),
            claude_reply(agent.session, new_id(), usage, at),
        )
    shared.sync()
    assert agent.standing() == ["repeated_failed_build"]
    midday = {"TZ": f"LOCAL{now.hour - 12:+}"}
    shown = line(shared, {"session_id": agent.session}, env=midday)
    assert shown == "today $1.50 · 1 open finding\n"


def test_reported_limits_reach_blocks_once_each(shared, session):
    resets = int(time.time()) + 7200
    for percent, at in ((23.5, resets), (23.5, resets), (20, resets), (90, 1), (31.25, resets)):
        payload = {"session_id": session, "rate_limits": limits(percent, at)}
        assert shared.http("POST", "/api/statusline", payload).status == 200
    found = json.loads(shared.run("blocks", "--json", "--active").stdout)["blocks"]
    [block] = (block for block in found if block["source"] == "reported")
    assert (block["agent"], block["window_minutes"]) == ("claude_code", 300)
    assert block["used_percent"] == 31.25
    assert datetime.fromisoformat(block["end"]).timestamp() == resets
    # Two within a millisecond are one row.
    stored = [row["used_percent"] for row in shared.rows("tma1_rate_limits", session)]
    assert stored in ([23.5, 31.25], [31.25])


def test_unknown_prices_a_stalled_daemon_and_a_start_that_leaves_no_time(daemon, session):
    now = datetime.now(UTC)
    reply = claude_reply(session, session, at=now.isoformat(), model="acme")
    append(claude_path(daemon.home, session), reply)
    daemon.sync()
    assert line(daemon, {}, env={"TZ": f"LOCAL{now.hour - 12:+}"}) == "today unknown\n"

    payload = {"session_id": session, "rate_limits": limits(12, int(now.timestamp()) + 7200)}
    file = append(daemon.root / "input.json", payload)

    def hurried(*flags):
        with file.open() as ready:
            command = [BUILD / "tma1", "statusline", *flags]
            return subprocess.check_output(command, stdin=ready, env=daemon.env, text=True)

    def is_kept():
        hurried("--timeout", "1")
        daemon.http("POST", "/api/sync")
        return daemon.rows("tma1_rate_limits", session)

    wait_until(is_kept, "the limit")
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert hurried().startswith("5h 12% (")
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def test_install_adds_it_and_uninstall_restores_the_file(machine):
    machine.env["TMA1_DATA_DIR"] = str(machine.home / "it's; data")
    original = b'{\r\n\t"model": "opus"\r\n}\r\n'
    settings = append(machine.home / ".claude" / "settings.json", original)
    machine.run(*INSTALL, "--statusline")
    installed = settings.read_bytes()
    entry = json.loads(installed)["statusLine"]
    assert entry["type"] == "command"
    shown = subprocess.check_output(
        ["sh", "-c", f"{entry['command']} {' '.join(PATIENT)}"],
        input=b'{"model": {"id": "opus"}}',
        env=machine.env,
    )
    assert shown == b"opus\n"
    machine.run(*INSTALL, "--statusline")
    assert settings.read_bytes() == installed
    machine.run(*UNINSTALL)
    assert settings.read_bytes() == original


def test_another_status_line_is_never_replaced_or_removed(machine):
    theirs = {"statusLine": {"type": "command", "command": "tma1 statusline | cut -c1-60"}}
    settings = append(machine.home / ".claude" / "settings.json", theirs)
    assert "another status line" in machine.run(*INSTALL, "--statusline").stdout
    assert json.loads(settings.read_text())["statusLine"] == theirs["statusLine"]
    machine.run(*UNINSTALL)
    assert json.loads(settings.read_text()) == theirs
