"""A repository in which agents and scripts change files, each at a set time."""

import difflib
import subprocess
from datetime import datetime, timedelta
from urllib.parse import urlencode

from . import files
from .files import new_id


class Workshop:
    """Every step comes a minute after the one before."""

    STEP = timedelta(minutes=1)

    def __init__(self, machine, start=None, git=True):
        self.machine = machine
        self.path = machine.home / f"shop-{new_id()[:8]}"
        self.path.mkdir()
        self.now = files.START - timedelta(days=60)
        for name, text in (start or {}).items():
            self.write(name, text)
        if git:
            self.git("init", "-b", "main")
            self.commit("Start")

    def tick(self):
        self.now += self.STEP
        return self.now.isoformat()

    def next_at(self, time):
        self.now = datetime.fromisoformat(time) - self.STEP

    def git(self, *args, tree=None):
        at = self.tick()
        env = {name: self.machine.env[name] for name in ("PATH", "HOME")}
        for role in ("AUTHOR", "COMMITTER"):
            who = {"NAME": "Test", "EMAIL": "test@example.com", "DATE": at}
            env |= {f"GIT_{role}_{part}": value for part, value in who.items()}
        words = ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *map(str, args)]
        done = subprocess.run(words, cwd=tree or self.path, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout.decode().strip()

    def commit(self, subject, *flags, tree=None):
        self.git("add", ".", tree=tree)
        self.git("commit", "--allow-empty", "-m", subject, *flags, tree=tree)

    def read(self, name):
        file = self.path / name
        return file.read_text() if file.exists() else ""

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode())

    def replace(self, name, old, new):
        assert self.read(name).count(old) == 1
        self.write(name, self.read(name).replace(old, new))

    def get(self, route, **query):
        return self.machine.http("GET", f"/api/{route}?{urlencode(query)}")

    def report(self, route, **query):
        assert self.machine.http("POST", "/api/sync").status == 200
        reply = self.get(route, **query)
        assert reply.status == 200, reply.body
        return reply.json()

    def blame(self, name):
        """Each line's text, with its prompt, or else why that is not known."""
        report = self.report("blame", path=self.path / name)
        prompts = [edit["prompt"] for edit in report["edits"]]
        return [(row["text"], row.get("reason") or prompts[row["edit"]]) for row in report["lines"]]

    def known(self, name):
        return [(text, prompt) for text, prompt in self.blame(name) if prompt != "no_edit"]


def unified(before, after, context):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=context, lineterm="")
    return list(lines)[2:]


class Claude:
    """A session, as its transcript. A call costs $0.015 for each thousand tokens it is given."""

    def __init__(self, shop, prompt, tree=None):
        self.shop = shop
        self.tree = tree or shop.path
        self.session = new_id()
        self.file = files.claude_path(shop.machine.home, self.session)
        self.extra = {"cwd": str(self.tree)}
        self.ask(prompt)

    def ask(self, content, **more):
        at = self.shop.tick()
        files.append(self.file, files.claude_user(self.session, content, at, **self.extra, **more))
        return self

    def say(self, thousands=1, content=None, **more):
        usage = {"input_tokens": 0, "output_tokens": thousands * 1000}
        at, more = self.shop.tick(), self.extra | more
        reply = files.claude_reply(self.session, new_id(), usage, at, content=content, **more)
        files.append(self.file, reply)
        return self

    def tool(self, name, tool_input, thousands=1, result=None, error=None):
        call = f"toolu_{new_id()}"
        self.say(thousands, [{"type": "tool_use", "id": call, "name": name, "input": tool_input}])
        answer = {"type": "tool_result", "tool_use_id": call, "content": error or "Done."}
        return self.ask([answer | {"is_error": bool(error)}], toolUseResult=result or {})

    def _apply(self, tool, name, tool_input, after, thousands, has_diff):
        """As the real one does, the result's diff has two spaces for each tab."""
        file = self.tree / name
        hunks = []
        for line in unified(file.read_text(), after, 3) if has_diff else []:
            if line.startswith("@@"):
                hunks.append({"oldStart": 1, "newStart": 1, "lines": []})
            else:
                hunks[-1]["lines"].append(line.replace("\t", "  "))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(after)
        result = {"filePath": str(file), "structuredPatch": hunks}
        return self.tool(tool, {"file_path": str(file), **tool_input}, thousands, result)

    def edit(self, name, old, new, thousands=1, has_diff=True):
        before = (self.tree / name).read_text()
        assert before.count(old) == 1
        change = {"old_string": old, "new_string": new}
        return self._apply("Edit", name, change, before.replace(old, new), thousands, has_diff)

    def write(self, name, text, thousands=1, has_diff=True):
        has_diff = has_diff and (self.tree / name).exists()
        return self._apply("Write", name, {"content": text}, text, thousands, has_diff)


class Codex:
    def __init__(self, shop, prompt):
        self.shop = shop
        self.session = new_id()
        self.file = files.codex_path(shop.machine.home, self.session)
        files.append(self.file, *files.codex_start(self.session, shop.tick(), cwd=str(shop.path)))
        self._event(type="user_message", message=prompt)

    def _event(self, **payload):
        files.append(self.file, files.codex_line("event_msg", self.shop.tick(), **payload))

    def edit(self, name, old, new):
        before = self.shop.read(name)
        self.shop.replace(name, old, new)
        diff = "\n".join(unified(before, self.shop.read(name), 1)) + "\n"
        changes = {str(self.shop.path / name): {"type": "update", "unified_diff": diff}}
        self._event(
            type="patch_apply_end", call_id=f"call_{new_id()}", success=True, changes=changes
        )
        return self
