"""A Debian root as a user's machine, with mounts, processes and control groups of its own.

It shares the network, so a test reaches its daemon as any other. It takes root.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .machine import Machine
from .net import DEADLINE, wait_until

INSTALLED = "/root/.tma1/bin"
# What npm and pip need to trust a mirror.
CERTIFICATE_VARIABLES = ("NODE_EXTRA_CA_CERTS", "PIP_CERT")

# Process 1 of the root. It ends, and all else there with it, when its input does.
INIT = """
mount -t tmpfs tmpfs /run
mount -t cgroup2 cgroup2 /sys/fs/cgroup
if [ -x /lib/systemd/systemd ]; then
    mkdir -p /run/systemd/system /run/user/0
    /lib/systemd/systemd --user >/run/systemd.log 2>&1 &
fi
echo booted
cat >/dev/null
exit 0
"""
BOOT = """
echo $$ >"$1/cgroup.procs"
exec unshare --mount --pid --cgroup --fork sh -ec '
    mount -t proc proc "$1/proc"
    mount -t sysfs -o ro sysfs "$1/sys"
    mount --rbind /dev "$1/dev"
    exec chroot "$1" sh -ec "$2"' sh "$2" "$3"
"""


def _new_cgroup():
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    tree = next(mount[1] for mount in mounts if mount[2] == "cgroup2")
    own = Path("/proc/self/cgroup").read_text().partition("0::")[2].strip()
    return Path(tempfile.mkdtemp(prefix="tma1-test-", dir=tree + own))


class Root(Machine):
    """`run` and `start` take the tma1 on the root's PATH."""

    def __init__(self, scratch, path):
        super().__init__(scratch)
        self.path = path
        self.home = path / "root"
        self.data = self.home / ".tma1"
        self.env = {name: value for name, value in self.env.items() if name.startswith("TMA1_")}
        self.env["PATH"] = f"{INSTALLED}:/usr/sbin:/usr/bin:/sbin:/bin"
        self.env.update(HOME="/root", XDG_RUNTIME_DIR="/run/user/0")
        for name in CERTIFICATE_VARIABLES:
            if certificates := os.environ.get(name):
                shutil.copy(certificates, path / f"etc/{name}.pem")
                self.env[name] = f"/etc/{name}.pem"
        self.cgroup = _new_cgroup()
        self.boot()

    def boot(self):
        self.init = subprocess.Popen(
            ["sh", "-ec", BOOT, "sh", self.cgroup, self.path, INIT],
            env={name: self.env[name] for name in ("PATH", "HOME", "XDG_RUNTIME_DIR")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.init.stdout.readline() == b"booted\n"
        first = subprocess.check_output(["pgrep", "-P", str(self.init.pid)], text=True).strip()
        self.enter = ["nsenter", "--target", first, "--mount", "--pid", "--root", "--wd"]
        if (self.path / "lib/systemd/systemd").exists():
            probe = "systemctl --user show-environment"
            wait_until(lambda: self.sh(probe, check=False).returncode == 0, "systemd")

    def halt(self):
        self.init.communicate(timeout=DEADLINE)
        if self.process:
            self.process.wait(DEADLINE)

    def close(self):
        self.halt()
        for folder, _, _ in os.walk(self.cgroup, topdown=False):
            os.rmdir(folder)

    def sh(self, script, *args, check=True, env=None, stdin=""):
        """Runs a script in the home folder, for as long as it takes."""
        result = subprocess.run(
            [*self.enter, "sh", "-ec", f"cd; {script}", "sh", *map(str, args)],
            env={**self.env, **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        assert not check or result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
        return result

    def run(self, *args, program="tma1", **options):
        return self.sh('exec "$@"', program, *args, **options)

    def apt(self, *packages):
        install = 'apt-get -qq update; apt-get -qq install --no-install-recommends "$@"'
        self.sh(install, *packages, env={"DEBIAN_FRONTEND": "noninteractive"})

    def start(self, program="tma1"):
        with self.log.open("ab") as log:
            command = [*self.enter, program]
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        self.wait_ready()
        return self
