"""Stand-ins for systemctl and launchctl, which really run the daemon that they are given."""

import os
import shlex
import signal
import sys

from . import service_runner
from .net import wait_until

FILES = {
    "systemctl": ".config/systemd/user/tma1-server.service",
    "launchctl": "Library/LaunchAgents/ai.tma1.server.plist",
}

COMMON = """#!/bin/sh
state={state}
echo "$*" >>"$state/calls"
if [ -e "$state/absent" ]; then echo 'Failed to connect to bus' >&2; exit 1; fi
pid=0
[ ! -e "$state/pid" ] || read -r pid <"$state/pid" || pid=0
start() {{ : "$({python} -IS {runner} "$state" "$HOME/"{file} 2>>"$state/log" &)"; }}
"""

SCRIPTS = {
    "systemctl": """
[ "$1" = --user ] || exit 1
case $2 in
show-environment | daemon-reload | reset-failed) ;;
enable) : >"$state/enabled" ;;
disable) rm "$state/enabled" ;;
start) [ "$pid" != 0 ] || start ;;
stop) [ "$pid" = 0 ] || kill "$pid" ;;
show) echo "MainPID=$pid" ;;
*) exit 1 ;;
esac
""",
    "launchctl": """
case $1:$2 in
print:gui/*/ai.tma1.server)
    if [ "$pid" != 0 ]; then printf '\\tstate = running\\n\\tpid = %s\\n' "$pid"
    elif [ -e "$state/loaded" ]; then printf '\\tlast exit code = 1\\n'
    else exit 113; fi ;;
print:gui/*) ;;
enable:gui/*/ai.tma1.server) ;;
bootstrap:gui/*) [ -f "$3" ] && [ ! -e "$state/loaded" ] && : >"$state/loaded" && start ;;
bootout:gui/*/ai.tma1.server) rm "$state/loaded" && { [ "$pid" = 0 ] || kill "$pid"; } ;;
*) exit 1 ;;
esac
""",
}


# Where there is a real launchctl, tma1 would take that and not a stand-in for systemctl.
PROGRAMS = ["launchctl"] if sys.platform == "darwin" else list(FILES)


class Manager:
    """Puts a stand-in first on a machine's PATH."""

    def __init__(self, machine, program):
        self.file = machine.home / FILES[program]
        self.state = machine.root / "manager"
        self.state.mkdir()
        names = {"state": self.state, "python": sys.executable, "runner": service_runner.__file__}
        quoted = {name: shlex.quote(str(path)) for name, path in names.items()}
        script = self.state / program
        script.write_text(COMMON.format(file=FILES[program], **quoted) + SCRIPTS[program])
        script.chmod(0o755)
        machine.env["PATH"] = f"{self.state}:{machine.env['PATH']}"

    def pid(self):
        try:
            return int((self.state / "pid").read_text())
        except FileNotFoundError:
            return 0

    def calls(self):
        calls = self.state / "calls"
        return calls.read_text().splitlines() if calls.exists() else []

    def variables(self):
        return service_runner.read_service(self.file)[1]

    def go_away(self):
        (self.state / "absent").touch()

    def close(self):
        if pid := self.pid():
            os.kill(pid, signal.SIGTERM)
        wait_until(lambda: not self.pid(), "the service to end")
