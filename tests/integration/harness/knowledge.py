"""The knowledge layer, as an agent's tools and as the owner reach it."""

from urllib.parse import urlencode

from .agent import Agent
from .files import new_id
from .projects import Project


def repository(machine, files=None, name=None):
    """A git repository of its own. Its folder's name becomes its project's."""
    return Project(machine, machine.root / new_id() / (name or f"p{new_id()[:8]}"), files)


def _result(reply):
    assert reply.status == 200, reply.body
    return reply.json()


def _refusal(reply, status):
    assert reply.status == status, reply.body
    return reply.json()["error"]


class Session(Agent):
    """A session that has hooks, and calls the tools as the MCP server would."""

    def post(self, tool, arguments):
        caller = {"session_id": self.session, "agent": self.source, "cwd": self.cwd}
        return self.machine.http(
            "POST", f"/api/knowledge/tools/{tool}", caller | {"arguments": arguments}
        )

    def call(self, tool, /, **arguments):
        return _result(self.post(tool, arguments))

    def refusal(self, tool, status=400, /, **arguments):
        return _refusal(self.post(tool, arguments), status)

    def remember(self, name, kind="convention", /, **more):
        given = {"name": name, "kind": kind, "description": f"About {name}", "body": "Text."}
        return self.call("remember", **given | more)


class Owner:
    """Requests are taken in order, so an answer comes after every earlier hook was seen."""

    def __init__(self, machine):
        self.machine = machine

    def get(self, operation, /, **arguments):
        target = f"/api/knowledge/{operation}?{urlencode(arguments)}"
        return _result(self.machine.http("GET", target))

    def post(self, operation, /, **arguments):
        return _result(self.machine.http("POST", f"/api/knowledge/{operation}", arguments))

    def refusal(self, operation, status=400, /, **arguments):
        return _refusal(self.machine.http("POST", f"/api/knowledge/{operation}", arguments), status)
