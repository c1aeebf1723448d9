"""Codex, and the Responses API that it talks to."""

import json
import re
import subprocess
from dataclasses import dataclass

from .agent import Agent
from .machine import Machine
from .model import COMPACTION_LIMIT, Json, Purpose, Request, Usage
from .script import AskTma1, Edit, Read, Say, Shell, Step

COMPLAINT = re.compile(r"hook: \w+ Failed|(\S+Z +)?(ERROR|WARN|WARNING|warning)\b")
CONFIG = """\
# The user's own settings.
model = "gpt-6.3-astra"
model_provider = "scripted"
model_auto_compact_token_limit = {compaction_limit}
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"

[projects."{project}"]
trust_level = "trusted"
"""


def _tool(step: Step) -> tuple[str, object]:
    match step:
        case Shell(command):
            return "exec_command", {"cmd": command}
        case Read(file):
            return "exec_command", {"cmd": f"cat {file}"}
        case Edit(file, old, new):
            hunk = f"*** Update File: {file}\n@@\n-{old}\n+{new}"
            return "apply_patch", f"*** Begin Patch\n{hunk}\n*** End Patch\n"
        case AskTma1(tool, arguments):
            return f"mcp__tma1__{tool}", dict(arguments)
    raise ValueError(f"no tool does {step}")


def _item(step: Step, call_id: str) -> Json:
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        return {"type": "message", "id": f"msg_{call_id}", "role": "assistant", "content": content}
    # The model's one tool runs JavaScript, which calls the real ones.
    name, argument = _tool(step)
    return {
        "type": "custom_tool_call",
        "id": f"ctc_{call_id}",
        "call_id": f"call_{call_id}",
        "name": "exec",
        "input": f"text(await tools.{name}({json.dumps(argument)}));",
        "status": "completed",
    }


@dataclass
class ResponsesApi:
    path: str = "/v1/responses"
    reports_reasoning: bool = True

    def read(self, headers: dict[str, str], body: Json) -> Request:
        turn = json.loads(body["client_metadata"]["x-codex-turn-metadata"])
        purposes = {"turn": Purpose.TURN, "compaction": Purpose.COMPACTION}
        purpose = purposes.get(turn["request_kind"], Purpose.OTHER)
        return Request(turn["thread_id"], purpose, body["input"], body)

    def events(self, request: Request, step: Step, usage: Usage, call_id: str) -> list[Json]:
        prompt = usage.input + usage.cache_read + usage.cache_write
        cache = {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write}
        counts = {
            "input_tokens": prompt,
            "input_tokens_details": cache,
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": usage.reasoning},
            "total_tokens": prompt + usage.output,
        }
        response: Json = {"id": f"resp_{call_id}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "output_index": 0, "item": _item(step, call_id)},
            {"type": "response.completed", "response": response | {"usage": counts}},
        ]


class Codex(Agent):
    adapter = "codex"
    source = "codex"
    fileless_flag = "--ephemeral"

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine, ResponsesApi())
        config = CONFIG.format(
            compaction_limit=COMPACTION_LIMIT, url=self.model.url, project=machine.project
        )
        machine.write(".codex/config.toml", config)

    def connect(self) -> None:
        super().connect()
        self.trust_hooks()

    def trust_hooks(self) -> None:
        """Does what /hooks does in the terminal, through the server behind it."""
        with subprocess.Popen(
            ["codex", "app-server"],
            cwd=self.machine.project,
            env=self.machine.env | self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        ) as server:
            _ask(server, "initialize", {"clientInfo": {"name": "tests", "version": "0"}})
            listed = _ask(server, "hooks/list", {"cwds": [str(self.machine.project)]})["data"][0]
            assert listed["hooks"] and not listed["warnings"] and not listed["errors"], listed
            trust = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
            edit = {"keyPath": "hooks.state", "value": trust, "mergeStrategy": "upsert"}
            _ask(server, "config/batchWrite", {"edits": [edit]})

    def command(self, prompt: str, flags: tuple[str, ...]) -> list[str]:
        # With --json it says nothing of a hook that failed.
        return ["codex", "exec", *flags, prompt]

    def environment(self) -> dict[str, str]:
        return {"SCRIPTED_API_KEY": "made-up"}

    def resume_flags(self, session: str) -> tuple[str, ...]:
        return ("resume", session)

    def errors(self, stdout: str, stderr: str) -> list[str]:
        return [line for line in stderr.splitlines() if COMPLAINT.match(line)]


def _ask(server: subprocess.Popen[str], method: str, params: Json) -> Json:
    assert server.stdin and server.stdout
    request = {"id": method, "method": method, "params": params}
    print(json.dumps(request), file=server.stdin, flush=True)
    for line in server.stdout:
        reply = json.loads(line)
        if reply.get("id") == method:
            assert "error" not in reply, reply
            return dict(reply["result"])
    raise AssertionError(f"codex app-server ended before it answered {method}")
