"""An MCP server for --permission-prompt-tool, standing in for a user who approves a plan."""

import json
import sys
from typing import Any

TOOL = {"name": "approve", "description": "Asks the user.", "inputSchema": {"type": "object"}}


def result_of(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "user", "version": "1"},
        }
    if method == "tools/list":
        return {"tools": [TOOL]}
    if method != "tools/call":
        return {}
    asked = params["arguments"]
    verdict = {"behavior": "deny", "message": "Only a plan is approved."}
    if asked["tool_name"] == "ExitPlanMode":
        verdict = {"behavior": "allow", "updatedInput": asked["input"]}
    return {"content": [{"type": "text", "text": json.dumps(verdict)}]}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = result_of(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
