"""A user's machine: a throwaway home, a small project, and the tma1 under test."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[3]
# Only a broken run reaches it.
DEADLINE = 180

CORRECT_LINE = "    return price * quantity"
BROKEN_LINE = "    return price + quantity"
PROJECT = {
    ".gitignore": "__pycache__/\n",
    "Makefile": "all:\n\t@cc -fsyntax-only till.c\n",
    "till.c": "int main(void)\n{\n    return missing_total;\n}\n",
    "cart.py": f"CURRENCY = 'EUR'\n\n\ndef total(price, quantity):\n{BROKEN_LINE}\n",
    "test_cart.py": """import unittest

import cart


class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.total(250, 3), 750)
""",
}


def wait_until(condition: Callable[[], object], what: str) -> None:
    give_up = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(0.05)


class Machine:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / "home"
        self.project = self.home / "shop"
        self.log = root / "daemon.log"
        self._program = Path(os.environ["TMA1_BUILD_DIR"]) / "tma1"
        self._daemon: subprocess.Popen[bytes] | None = None
        # Agents get no TMA1_ variable, so they find the daemon only by what was installed.
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{os.environ['TMA1_AGENTS_DIR']}/node_modules/.bin:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TMPDIR": str(root / "tmp"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "ASAN_OPTIONS": f"log_path={root}/sanitizer",
            "UBSAN_OPTIONS": f"log_path={root}/sanitizer:print_stacktrace=1",
        }
        self._tma1_env = {"TMA1_GREPTIMEDB_HTTP_PORT": "0", "TMA1_ENGINE": "builtin"}
        self.choose_port()
        if greptime := os.environ.get("TMA1_TEST_GREPTIME"):
            self._tma1_env |= {"TMA1_ENGINE": "greptime", "TMA1_GREPTIMEDB_BIN": greptime}
        (root / "tmp").mkdir()
        self._create_project()

    def _create_project(self) -> None:
        self.write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        for name, text in PROJECT.items():
            self.write(f"shop/{name}", text)
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.run("git", "add", ".")
        self.run("git", "commit", "--quiet", "--message=Start the shop")

    def choose_port(self) -> None:
        """Gives tma1 a free port from now on."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._tma1_env["TMA1_PORT"] = str(probe.getsockname()[1])

    def write(self, name: str, text: str) -> None:
        """Creates a file in the home."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(
        self, *words: str | Path, env: dict[str, str] | None = None, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Runs a program in the project. With `check` it must succeed."""
        result = subprocess.run(
            words,
            cwd=self.project,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE,
        )
        assert not check or result.returncode == 0, f"{words}:\n{result.stdout}{result.stderr}"
        return result

    def tma1(self, *words: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run(self._program, *words, env=self._tma1_env, check=check)

    def report(self, *words: str) -> Any:
        return json.loads(self.tma1(*words, "--json").stdout)

    def start_daemon(self) -> None:
        with self.log.open("ab") as log:
            daemon = self._daemon = subprocess.Popen(
                [self._program],
                cwd=self.home,
                env=self.env | self._tma1_env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def is_ready() -> bool:
            assert daemon.poll() is None, f"the daemon ended:\n{self.log.read_text()}"
            return self.tma1("status", check=False).returncode == 0

        wait_until(is_ready, "the daemon")

    def stop_daemon(self) -> None:
        daemon, self._daemon = self._daemon, None
        if daemon:
            daemon.terminate()
            assert daemon.wait(DEADLINE) == 0, self.log.read_text()

    def close(self) -> None:
        self.stop_daemon()
        reports = [report.read_text() for report in self.root.glob("sanitizer.*")]
        assert not reports, "\n".join(reports)
