"""A machine for `tma1 install`: a project folder, and a PATH that holds no real agent."""

import json
import os
import stat
import subprocess
import tomllib

from .machine import BUILD
from .net import DEADLINE

SETTINGS = ".claude/settings.json"
STATE = ".claude.json"
HOOKS = ".codex/hooks.json"
CONFIG = ".codex/config.toml"
COPILOT = ".copilot/mcp-config.json"
OPENCODE = ".config/opencode/opencode.json"
GEMINI = ".gemini/settings.json"
EVERY_ADAPTER = "claude-code,codex,copilot-cli,opencode,gemini-cli"


class Desk:
    """Paths are relative to the home, in which the project is `shop`."""

    def __init__(self, machine):
        self.machine = machine
        self.home = machine.home
        self.project = machine.home / "shop"
        self.programs = machine.root / "programs"
        self.project.mkdir()
        self.programs.mkdir()
        machine.env["PATH"] = str(self.programs)
        self.url = f"http://127.0.0.1:{machine.port}"

    def add_program(self, name, version):
        (self.programs / name).write_text(f"#!/bin/sh\necho '{version}'\n")
        (self.programs / name).chmod(0o755)

    def start(self, *args, env=None, program=BUILD / "tma1"):
        return subprocess.Popen(
            [program, *map(str, args)],
            env={**self.machine.env, **(env or {})},
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *args, status=0, **options):
        """Returns all that it printed."""
        process = self.start(*args, **options)
        output = process.communicate(timeout=DEADLINE)[0]
        assert process.returncode == status, output
        return output

    def install(self, adapter, *args, **options):
        return self.run("install", "--adapter", adapter, *args, **options)

    def uninstall(self, adapter, *args, **options):
        for name in (SETTINGS, STATE, HOOKS, CONFIG, COPILOT, OPENCODE, GEMINI):
            if (self.home / name).exists():
                os.utime(self.home / name, (0, 0))  # a fresh file's writer would be waited for
        return self.run("uninstall", "--adapter", adapter, *args, **options)

    def write(self, name, content):
        """Takes bytes, text, or a value to write as JSON."""
        if not isinstance(content, bytes | str):
            content = json.dumps(content, indent=2) + "\n"
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(path, (0, 0))  # a fresh file that is empty or broken would be waited for
        return path

    def text(self, name):
        return (self.home / name).read_bytes().decode()

    def read(self, name):
        text = self.text(name).removeprefix("\ufeff")
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)

    def tree(self):
        """Everything in the home with its mode, but for .gitignore, whose line is meant to stay."""
        found = {}
        for path in self.home.rglob("*"):
            if path.is_symlink():
                content = path.readlink()
            else:
                content = path.read_bytes() if path.is_file() else None
            found[str(path.relative_to(self.home))] = content, stat.S_IMODE(path.lstat().st_mode)
        found.pop("shop/.gitignore", None)
        return found

    def mcp_env(self, caller):
        return {
            "TMA1_MCP_CALLER": caller,
            "TMA1_PORT": str(self.machine.port),
            "TMA1_DATA_DIR": str(self.machine.data),
        }
