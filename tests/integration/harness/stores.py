"""For tests of the store itself: its processes, stand-ins for it, and its own HTTP port."""

import base64
import json
import subprocess
from urllib.parse import urlencode

from . import fake_greptime
from .net import DEADLINE, http, wait_until


def write_program(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(0o755)


def use_fake_greptime(machine, version=fake_greptime.VERSION):
    write_program(machine.root / "greptime", fake_greptime.program(version))
    machine.env["TMA1_ENGINE"] = "greptime"
    machine.env["TMA1_GREPTIMEDB_BIN"] = str(machine.root / "greptime")


def fake_start(machine):
    """What the stand-in for GreptimeDB was last started with."""
    return json.loads((machine.data / "data" / "started.json").read_text())


def store_processes(machine):
    """The command lines of the stores that run on this machine's data."""
    listing = subprocess.run(["ps", "-Awwo", "args="], capture_output=True, text=True, check=True)
    return [line for line in listing.stdout.splitlines() if f"{machine.data}/data" in line]


def wait_status(machine, condition, what):
    """Returns the first /status that meets the condition."""

    def met():
        assert machine.process.poll() is None, machine.log.read_text()
        try:
            status = machine.status()
        except ConnectionError:
            return None
        return status if condition(status) else None

    return wait_until(met, what)


def failed_start(machine):
    """Starts a daemon that must give up, and returns all that it said."""
    machine.log.unlink(missing_ok=True)
    machine.start(wait=False)
    assert machine.process.wait(DEADLINE) == 1, machine.log.read_text()
    assert store_processes(machine) == []
    return machine.log.read_text()


def passwords(machine):
    lines = (machine.data / "config" / "users").read_text().splitlines()
    return dict(line.replace(":ro=", "=").split("=") for line in lines if "=" in line)


def store_sql(machine, sql, user="writer", database="public"):
    """Runs a statement on the store's own port, past the daemon and its gate."""
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    if user:
        login = base64.b64encode(f"{user}:{passwords(machine)[user]}".encode()).decode()
        headers["Authorization"] = f"Basic {login}"
    form = urlencode({"sql": sql, "db": database})
    return http(machine.store_port, "POST", "/v1/sql", form, headers)


def store_run(machine, sql, database="public"):
    """The same for a statement that must succeed. Returns its rows, if it has any."""
    reply = store_sql(machine, sql, database=database)
    assert reply.status == 200, reply.body
    return reply.json()["output"][-1].get("records", {}).get("rows")


def send_prompt(machine, text):
    machine.hook({"hook_event_name": "UserPromptSubmit", "session_id": text, "prompt": text})
