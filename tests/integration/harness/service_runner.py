"""Runs the daemon that a service's file names, which it reads with Python's own parsers."""

import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path


def read_service(path):
    """Returns its command and its variables."""
    if path.suffix == ".plist":
        plist = plistlib.loads(path.read_bytes())
        return plist["ProgramArguments"], plist["EnvironmentVariables"]
    words = {"ExecStart": [], "Environment": []}
    for key, _, value in (line.partition("=") for line in path.read_text().splitlines()):
        if key in words:
            words[key] += shlex.split(value.replace("%%", "%"))
    return words["ExecStart"], dict(word.split("=", 1) for word in words["Environment"])


def supervise(state, service):
    command, variables = read_service(service)
    kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    env = {"HOME": os.environ["HOME"], **kept, **variables}
    daemon = subprocess.Popen(command, env=env, cwd="/", stdout=sys.stderr)
    (state / "pid.new").write_text(f"{daemon.pid}\n")
    (state / "pid.new").rename(state / "pid")
    # The stand-in waits for this.
    os.close(1)
    daemon.wait()
    (state / "pid").unlink()


if __name__ == "__main__":
    supervise(Path(sys.argv[1]), Path(sys.argv[2]))
