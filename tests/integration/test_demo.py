"""tma1 demo."""

import json
import re
import signal
import subprocess

import pytest
from harness import BUILD, http, is_running, new_id, wait_until
from harness.files import append, claude_path, claude_reply
from harness.net import DEADLINE

pytestmark = pytest.mark.builtin


def test_it_shows_made_up_work_and_leaves_the_users_own_alone(machine):
    own = new_id()
    append(claude_path(machine.home, own), claude_reply(own, "own"))
    scratch = machine.root / "scratch"
    scratch.mkdir()
    pointers = {"CLAUDE_CONFIG_DIR": machine.home / ".claude", "TMA1_DATA_DIR": machine.data}
    env = machine.env | pointers | {"TMPDIR": scratch}
    command = [BUILD / "tma1", "demo", "--days", "1"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", demo.stdout.readline())[1])

            def get(target):
                return http(port, "GET", target).json()

            status = get("/status")
            assert status["demo"] is True
            assert status["ingest"]["skipped_lines"] == 0
            assert port != machine.port

            usage = get("/api/usage?by=agent,session")
            agents = {row["agent"] for row in usage["rows"]}
            assert agents == {"claude_code", "codex", "copilot_cli", "openclaw", "otel"}
            assert usage["total"]["unpriced_calls"] == 0
            assert own not in json.dumps(usage)

            pointer = {"TMA1_DATA_DIR": re.search(r"=(\S+) tma1 ", demo.stdout.readline())[1]}
            assert "storefront" in machine.run("usage", "--by=project", env=pointer).stdout

            assert get("/api/commits")["commits"]
            assert get("/api/waste")["findings"]

            now = get("/api/overview/now")
            assert {"running", "waiting"} <= {row["state"] for row in now["sessions"]}
            assert "error" in {row["status"] for row in now["calls"]}
            wait_until(lambda: "test_stuck" in json.dumps(get("/api/context/findings")), "a loop")
        finally:
            demo.send_signal(signal.SIGHUP)
            assert demo.wait(DEADLINE) == 0
    assert not is_running(status["store_pid"])
    assert not list(scratch.iterdir())
    assert not machine.data.exists()


def test_it_names_a_bad_flag_or_folder(machine):
    assert "--days '0' is not a number" in machine.run("demo", "--days=0", check=False).stderr
    failed = machine.run("demo", check=False, env={"TMPDIR": str(machine.root / "absent")})
    assert failed.returncode == 1
    assert "cannot make a folder in" in failed.stderr
