"""The knowledge layer's tools, as an MCP client sees them."""

import json
import math

from harness.knowledge import repository
from harness.mcp import Mcp, request

TELEMETRY_TOOLS = 10
TOKENS_MAX = 1500


def listed(mcp):
    tools = mcp.ask(request(1, "tools/list"))["result"]["tools"]
    return {tool["name"]: tool for tool in tools[TELEMETRY_TOOLS:]}


def test_the_default_list_is_small(machine):
    with Mcp(machine) as mcp:
        tools = listed(mcp)
    assert "observe" in tools
    assert not {"trial", "garden"} & set(tools)
    text = json.dumps(list(tools.values()), separators=(",", ":"), ensure_ascii=False)
    assert math.ceil(len(text.encode()) / 4) < TOKENS_MAX


def test_schemas_and_hints(machine):
    machine.env["TMA1_KNOWLEDGE"] = "trials=on,garden_tool=on"
    with Mcp(machine) as mcp:
        tools = listed(mcp)
    for name, tool in tools.items():
        properties, hints = tool["inputSchema"]["properties"], tool.get("annotations", {})
        assert {"project", "session"} <= set(properties)
        assert set(tool["inputSchema"].get("required", [])) <= set(properties)
        assert all("items" in each for each in properties.values() if each["type"] == "array")
        assert hints.get("readOnlyHint", False) == (name in ("recall", "read", "list"))
        # What can replace or delete what later sessions are told is for the user to allow.
        assert name not in ("remember", "revise", "garden") or not hints
    assert tools["observe"]["inputSchema"]["required"] == ["observation", "class"]


def test_the_daemons_setting_wins_while_it_runs(machine):
    project = repository(machine)
    machine.env["TMA1_KNOWLEDGE"] = "off"
    observation = {"observation": "It broke", "class": "bug"}
    with Mcp(machine, cwd=project.path) as off:
        assert listed(off) == {}
        assert "remember" not in off.ask(request(2, "initialize"))["result"]["instructions"]
        assert "switched off" in off.refusal("observe", **observation)
        del machine.env["TMA1_KNOWLEDGE"]
        machine.start()
        assert "observe" in listed(off)
        off.call("observe", **observation)
