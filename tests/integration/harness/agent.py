"""An agent's session, as its hooks show it. Each step returns what the model would be told."""

import json
import time
from urllib.parse import urlencode

from .files import new_id
from .net import wait_until

GO_TEST_FAILS = "--- FAIL: TestTotal (0.01s)\n    cart_test.go:9: got 3, want 4\nFAIL\n"


def compiler_error(name="total", line=12):
    return f"src/cart.c:{line}:5: error: '{name}' undeclared\nmake: *** [all] Error 1\n"


class Agent:
    """With `minute`, hooks are dated that many minutes into a past day, a second apart."""

    def __init__(self, machine, cwd=None, source="claude_code", minute=None):
        self.machine = machine
        self.session = new_id()
        self.cwd = str(cwd or machine.root / self.session)
        self.source = source
        self.epoch = (int(time.time()) - 2 * 86400) * 1000
        self.ms = None if minute is None else minute * 60_000
        self.extra = {}

    def wait(self, minutes):
        self.ms += minutes * 60_000

    def send(self, event, **more):
        payload = {"session_id": self.session, "hook_event_name": event, "cwd": self.cwd}
        headers = {}
        if self.ms is not None:
            self.ms += 1000
            headers = {"x-tma1-event-id": new_id(), "x-tma1-event-time": str(self.epoch + self.ms)}
        envelope = "&envelope=codex" if self.source == "codex" else ""
        target = f"/api/hooks?source={self.source}{envelope}"
        reply = self.machine.http("POST", target, payload | self.extra | more, headers)
        assert reply.status == 200
        return reply.body.decode()

    def hook(self, event, **more):
        """Checks that the answer has the form which reaches this agent's model."""
        answer = self.send(event, **more)
        is_plain = self.source != "codex" and event in ("SessionStart", "UserPromptSubmit")
        if answer in ("", "{}") or is_plain:
            assert (answer == "{}") == (self.source == "codex")
            return answer.removeprefix("{}")
        answer = json.loads(answer)
        if event == "Stop":
            assert (answer.pop("decision"), list(answer)) == ("block", ["reason"])
            return answer["reason"]
        assert list(answer) == ["hookSpecificOutput"]
        assert answer["hookSpecificOutput"]["hookEventName"] == event
        return answer["hookSpecificOutput"]["additionalContext"]

    def ask(self, what, **more):
        query = urlencode({"session_id": self.session, "cwd": self.cwd} | more)
        return self.machine.http("GET", f"/api/context/{what}?{query}").json()

    def load(self):
        """A hook does without what is not read in time. This reads it, so that none has to."""
        build = f"/api/project/build?{urlencode({'cwd': self.cwd})}"
        wait_until(lambda: self.machine.http("GET", build).status == 200, "the project's history")
        self.ask("bundle")
        return self

    def start(self, source="startup"):
        self.load()
        return self.hook("SessionStart", source=source)

    def prompt(self):
        return self.hook("UserPromptSubmit", prompt="Go on.")

    def stop(self, active=False):
        return self.hook("Stop", stop_hook_active=active)

    def tool(self, name, tool_input, response="", error=None):
        call = {"tool_name": name, "tool_input": tool_input, "tool_use_id": new_id()}
        before = self.hook("PreToolUse", **call)
        if error:
            return before + self.hook("PostToolUseFailure", error=error, **call)
        return before + self.hook("PostToolUse", tool_response=response, **call)

    def run(self, command, output="", code=0):
        """Codex's hooks never say how a command ended."""
        if self.source == "codex":
            return self.tool("Bash", {"command": command}, output)
        error = f"Exit code {code}\n{output}" if code else None
        return self.tool("Bash", {"command": command}, {"stdout": output, "stderr": ""}, error)

    def read(self, name):
        if self.source == "codex":
            return self.run(f"sed -n '1,80p' {name}", "text")
        return self.tool("Read", {"file_path": f"{self.cwd}/{name}"})

    def edit(self, name):
        if self.source == "codex":
            patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-a\n+b\n*** End Patch"
            return self.tool("apply_patch", {"command": patch}, "Success.")
        change = {"file_path": f"{self.cwd}/{name}", "old_string": "a", "new_string": "b"}
        return self.tool("Edit", change)

    def standing(self):
        return [finding["kind"] for finding in self.ask("anomalies")["anomalies"]]

    def emitted(self):
        """The emit log as (kind, channel), oldest first."""
        self.machine.sync()
        log = self.machine.http("GET", f"/api/anomalies?session_id={self.session}").json()
        assert log["count"] == len(log["anomalies"])
        return [(row["kind"], row["channel"]) for row in reversed(log["anomalies"])]

    def replayed(self, *flags):
        """What `tma1 replay` lists, as (kind, channel)."""
        printed = self.machine.run("replay", "--json", "--session", self.session, *flags).stdout
        return [(row["kind"], row["channel"]) for row in json.loads(printed)["findings"]]
