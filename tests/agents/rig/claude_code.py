"""Claude Code, and the Messages API that it talks to."""

import json
from dataclasses import dataclass
from pathlib import Path

from .agent import Agent
from .machine import Machine
from .model import COMPACTION_LIMIT, Json, Purpose, Request, Usage
from .script import AskTma1, Edit, Read, Say, Shell, Step, UseTool


@dataclass
class MessagesApi:
    project: Path
    path: str = "/v1/messages"
    reports_reasoning: bool = False

    def read(self, headers: dict[str, str], body: Json) -> Request:
        messages = body["messages"]
        replies = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
        if replies and "<summary>" in json.dumps(messages[replies[-1] + 1 :]):
            purpose = Purpose.COMPACTION
        else:
            purpose = Purpose.TURN if body.get("tools") else Purpose.OTHER
        return Request(headers["x-claude-code-session-id"], purpose, messages, body)

    def _tool(self, step: Step) -> tuple[str, Json]:
        match step:
            case Shell(command):
                return "Bash", {"command": command}
            case Read(file):
                return "Read", {"file_path": str(self.project / file)}
            case Edit(file, old, new):
                path = str(self.project / file)
                return "Edit", {"file_path": path, "old_string": old, "new_string": new}
            case AskTma1(tool, arguments):
                return f"mcp__tma1__{tool}", dict(arguments)
            case UseTool(tool, arguments):
                return tool, dict(arguments)
        raise ValueError(f"no tool does {step}")

    def events(self, request: Request, step: Step, usage: Usage, call_id: str) -> list[Json]:
        block: Json
        if isinstance(step, Say):
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": step.text}
        else:
            name, arguments = self._tool(step)
            block = {"type": "tool_use", "id": f"toolu_{call_id}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        counts = {
            "input_tokens": usage.input,
            "output_tokens": usage.output,
            "cache_read_input_tokens": usage.cache_read,
            "cache_creation_input_tokens": usage.cache_write,
        }
        message = {
            "id": f"msg_{call_id}",
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [],
            # As in the real API, the output count is a placeholder until message_delta.
            "usage": counts | {"output_tokens": 1},
        }
        stop = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": counts},
            {"type": "message_stop"},
        ]


class ClaudeCode(Agent):
    adapter = "claude-code"
    source = "claude_code"
    fileless_flag = "--no-session-persistence"

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine, MessagesApi(machine.project))
        permissions = {"defaultMode": "default", "allow": ["Bash", "Read", "Edit", "mcp__tma1"]}
        machine.write(".claude/settings.json", json.dumps({"permissions": permissions}, indent=2))
        machine.write(".claude.json", json.dumps({"hasCompletedOnboarding": True}, indent=2))

    def command(self, prompt: str, flags: tuple[str, ...]) -> list[str]:
        output = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        model = ["--model", "sonnet", "--autocompact", str(COMPACTION_LIMIT)]
        return ["claude", "--print", prompt, *output, *model, *flags]

    def environment(self) -> dict[str, str]:
        return {
            "ANTHROPIC_API_KEY": "sk-ant-made-up",
            "ANTHROPIC_BASE_URL": self.model.url,
            "DISABLE_AUTOUPDATER": "1",
        }

    def resume_flags(self, session: str) -> tuple[str, ...]:
        return ("--resume", session)

    def errors(self, stdout: str, stderr: str) -> list[str]:
        def is_error(event: Json) -> bool:
            if event.get("subtype") == "hook_response":
                return bool(event["outcome"] != "success" or event["stderr"])
            if event.get("subtype") == "init":
                return any(server["status"] == "failed" for server in event["mcp_servers"])
            return bool(event.get("is_error"))

        failures = [line for line in stdout.splitlines() if is_error(json.loads(line))]
        return failures + stderr.splitlines()
