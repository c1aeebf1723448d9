"""A tour of every route that can be read and of the commands, and all that they answer."""

import json
import re
from urllib.parse import urlencode

from .machine import FIXTURES, REPOSITORY
from .mcp import Mcp, request, tool_call

# These serve or need input. Every other command is run, with the arguments below or none.
NOT_TOURED = {"serve", "demo", "migrate", "mcp-serve", "statusline", "help"}


def commands(agent):
    return {
        "open": [],
        "install": ["--adapter", "claude-code"],
        "doctor": ["--json"],
        "uninstall": ["--adapter", "claude-code"],
        "show": [agent.session],
        "search": ["error"],
        "blame": [f"{agent.cwd}/a.c"],
        "build": ["--", "true"],
        "sql": ["SHOW TABLES"],
        "forget": ["--dry-run", "--session", agent.session],
    }


def readable_routes():
    """The paths in the route tables, but for the streams, which never end."""
    sources = "".join(path.read_text() for path in (REPOSITORY / "src" / "api").glob("*.c"))
    paths = set(re.findall(r'\{"(/[\w/.-]*)", (?:"GET"|NULL),', sources))
    assert paths >= {"/status", "/api/settings", "/api/doctor", "/api/session/export"}
    return sorted(path for path in paths if not path.endswith("/stream"))


def read_routes(agent):
    """{path: reply}"""
    query = urlencode(
        {"session_id": agent.session, "id": agent.session, "cwd": agent.cwd, "q": "a"}
    )
    return {
        path: agent.machine.http("GET", f"{path}?{query}").body.decode(errors="replace")
        for path in readable_routes()
    }


def run_commands(agent):
    """{command: what it printed}, whether it succeeded or not."""
    machine = agent.machine
    names = re.findall(r"^  ([a-z-]+) +[A-Z]", machine.run("help").stdout, re.MULTILINE)
    printed = {}
    for name in sorted(set(names) - NOT_TOURED):
        ended = machine.run(name, *commands(agent).get(name, []), check=False)
        printed[name] = ended.stdout + ended.stderr
    assert printed.keys() >= commands(agent).keys()
    printed["statusline"] = status_line(agent)
    with Mcp(machine, cwd=agent.cwd) as mcp:
        asked = [request(1, "tools/list"), tool_call(2, "get_context_bundle")]
        printed["mcp-serve"] = json.dumps([mcp.ask(message) for message in asked])
    return printed


def status_line(agent, **more):
    given = json.loads((FIXTURES / "claude-code" / "statusline.json").read_text())
    given |= {"session_id": agent.session, "cwd": agent.cwd} | more
    return agent.machine.run("statusline", stdin=json.dumps(given)).stdout
