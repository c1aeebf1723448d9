"""A project on disk that an agent works in, and what the daemon says of it."""

import subprocess
from urllib.parse import urlencode

from .files import new_id
from .net import wait_until


class Project:
    def __init__(self, machine, path, files=None, git=True):
        self.machine = machine
        self.path = path
        self.session = new_id()
        path.mkdir(parents=True, exist_ok=True)
        for name, text in (files or {}).items():
            self.write(name, text)
        if git:
            self.git("init", "-b", "main")
            self.git("add", ".")
            self.git("commit", "--allow-empty", "-m", "Start")

    def write(self, name, text="changed\n"):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def git(self, *args):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        env = {name: self.machine.env[name] for name in ("PATH", "HOME")}
        done = subprocess.run(
            ["git", *who, *map(str, args)], cwd=self.path, env=env, capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    def hook(self, event, source=None, **more):
        payload = {"session_id": self.session, "hook_event_name": event, "cwd": str(self.path)}
        return self.machine.hook(payload | more, source)

    def tool(self, name, source=None, **tool_input):
        """Starts a tool call. Returns a function that ends it."""
        call = {"tool_name": name, "tool_input": tool_input, "tool_use_id": new_id()}
        self.hook("PreToolUse", source, **call)
        return lambda: self.hook("PostToolUse", source, tool_response="", **call)

    def watch(self):
        """Starts a session. A route answers once the project is watched."""
        self.hook("SessionStart")
        self.ask("state")
        return self

    def ask(self, what, **more):
        """A daemon that is slow or has no store says so, and is asked again."""

        def whole_answer():
            query = urlencode({"cwd": self.path} | more)
            reply = self.machine.http("GET", f"/api/project/{what}?{query}")
            assert reply.status in (200, 503), reply.body
            return reply.status == 200 and "partial_error" not in reply.json() and reply.json()

        return wait_until(whole_answer, "a whole answer")

    def outside(self):
        """The outside changes to files, as a set of (type, relative path)."""
        changes = self.ask("changes").get("external_changes", [])
        return {(row["change_type"], self.relative(row["file_path"])) for row in changes}

    def expect(self, *changes):
        """Waits until the given outside changes are there, and checks that no other is."""
        wait_until(lambda: set(changes) <= self.outside(), f"the changes {changes}")
        # On a slow machine a new file is seen before its content is written.
        filled = {("file_modified", name) for kind, name in changes if kind == "file_added"}
        assert self.outside() - filled == set(changes) - filled

    def relative(self, path):
        return path.removeprefix(f"{self.path}/")

    def rows(self, table, columns="*", where="1 = 1"):
        where = f"\"tree\" = '{self.path}' AND {where}"
        return self.machine.query(f"SELECT {columns} FROM {table} WHERE {where} ORDER BY ts")

    def author(self, name):
        """Waits for the first row about a file, and returns its attribution."""
        where = f"file_path = '{self.path / name}'"
        found = wait_until(lambda: self.rows("tma1_external_changes", "attribution", where), name)
        return found[0]["attribution"]
