"""One Claude Code transcript."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .home import WORDS, Home, Row

MODELS = ["claude-opus-5", "claude-sonnet-5", "claude-haiku-4-5-20251001"]
TOOLS = ["Bash", "Read", "Edit", "Agent"]
COMPACT_AT = 160_000


@dataclass
class ToolCall:
    id: str
    name: str
    given: Row
    answer: str
    detail: Row


class Transcript:
    """A session, the subagent `agent` of `parent`, or a fork that opens with `earlier`."""

    def __init__(
        self, home: Home, cwd: str, parent: str = "", agent: str = "", earlier: Sequence[Row] = ()
    ) -> None:
        self.home = home
        self.rng = home.rng
        self.cwd = cwd
        self.agent = agent
        self.session = parent or home.uuid()
        self.cached = 0
        self.uncached = self.rng.randint(12_000, 30_000)
        self.model = self.rng.choices(MODELS, [6, 3, 9 if agent else 0])[0]
        self.branch = self.rng.choice(["main", "fix/" + self.rng.choice(WORDS[20:50])])
        self.stem = f".claude/projects/{cwd.replace('/', '-')}/{self.session}"
        self.rows = [self._copy(row) for row in earlier]

    def write(self, calls: int) -> list[Row]:
        tools: list[ToolCall] = []
        while tools or not self.rows or (calls > 0 and self.home.has_time()):
            if not tools:
                self._add_user(self.home.prose(20), 10 if self.agent else 90_000)
            calls -= 1
            tools = self._choose_tools(may_go_on=calls != 0 and self.home.has_time())
            self._add_reply(tools)
            for tool in tools:
                self._add_result(tool)
        suffix = f"/subagents/agent-{self.agent}.jsonl" if self.agent else ".jsonl"
        self.home.save(self.stem + suffix, self.rows)
        return self.rows

    def _copy(self, row: Row) -> Row:
        origin = {"sessionId": row["sessionId"], "messageUuid": row["uuid"]}
        return {**row, "sessionId": self.session, "forkedFrom": origin}

    def _add(self, body: Row, wait_ms: int, **extra: Any) -> None:
        row = {
            "parentUuid": self.rows[-1]["uuid"] if self.rows else None,
            "isSidechain": bool(self.agent),
            **({"agentId": self.agent} if self.agent else {}),
            **body,
            "uuid": self.home.uuid(),
            "timestamp": self.home.tick(wait_ms),
            **extra,
            "userType": "external",
            "entrypoint": "cli",
            "cwd": self.cwd,
            "sessionId": self.session,
            "version": "2.1.358",
            "gitBranch": self.branch,
        }
        self.rows.append(row)

    def _add_user(self, content: str | list[Row], wait_ms: int, **extra: Any) -> None:
        message = {"role": "user", "content": content}
        self._add({"type": "user", "message": message}, wait_ms, **extra)

    def _choose_tools(self, may_go_on: bool) -> list[ToolCall]:
        if not may_go_on:
            return []
        main_only = 0 if self.agent else 2
        [count] = self.rng.choices(range(4), [main_only, 12, 2, 1])
        names = self.rng.choices(TOOLS, [40, 35, 22, main_only], k=count)
        return [self._tool_call(name) for name in names]

    def _tool_call(self, name: str) -> ToolCall:
        home = self.home
        call_id = home.token("toolu_01", 22)
        path = f"{self.cwd}/src/{home.word()}.py"
        text = home.tool_output(home.log if name == "Bash" else home.code)
        detail: Row
        if name == "Bash":
            given = {"command": "make " + home.word()}
            answer = text
            detail = {"stdout": text, "stderr": "", "interrupted": False}
        elif name == "Read":
            given = {"file_path": path}
            answer = "\n".join(f"{n}\t{line}" for n, line in enumerate(text.split("\n"), 1))
            detail = {"type": "text", "file": {"filePath": path, "content": text}}
        elif name == "Edit":
            old = text[:200]
            new = "\n".join(self.rng.choices(home.code, k=home.skew(6, 200)))
            given = {"file_path": path, "old_string": old, "new_string": new}
            answer = f"The file {path} has been updated."
            detail = {"filePath": path, "oldString": old, "newString": new, "originalFile": text}
        else:
            given = {"description": home.prose(2), "prompt": home.prose(60)}
            answer = home.prose(150)
            detail = {"agentId": home.token("a", 16)}
        return ToolCall(call_id, name, given, answer, detail)

    def _blocks(self, tools: list[ToolCall]) -> list[Row]:
        blocks: list[Row] = []
        thought = self.home.prose(50)
        signature = self.home.token("", 400)
        if self.rng.random() < 0.4:
            blocks.append({"type": "thinking", "thinking": thought, "signature": signature})
        text = self.home.prose(25)
        if not tools or self.rng.random() < 0.6:
            blocks.append({"type": "text", "text": text})
        for tool in tools:
            use = {"type": "tool_use", "name": tool.name, "input": tool.given, "id": tool.id}
            blocks.append(use)
        return blocks

    def _usage(self, fresh: int, output: int) -> Row:
        for_an_hour = 0 if self.agent else self.uncached
        return {
            "input_tokens": fresh,
            "cache_creation_input_tokens": self.uncached,
            "cache_read_input_tokens": self.cached,
            "output_tokens": output,
            "service_tier": "standard",
            "cache_creation": {
                "ephemeral_1h_input_tokens": for_an_hour,
                "ephemeral_5m_input_tokens": self.uncached - for_an_hour,
            },
            "speed": "standard",
        }

    def _add_reply(self, tools: list[ToolCall]) -> None:
        """One call, as one line for each of its blocks."""
        blocks = self._blocks(tools)
        fresh = self.rng.randint(1, 9)
        output = 5 + len(json.dumps(blocks)) // 4
        self.home.totals["claude-code"][self.model].update(
            calls=1, input=fresh, output=output, cache_read=self.cached, cache_write=self.uncached
        )
        message_id = self.home.token("msg_01", 22)
        request_id = self.home.token("req_01", 22)
        stop_reason = "tool_use" if tools else "end_turn"
        for index, block in enumerate(blocks):
            # Subagents log a placeholder output count first.
            is_early = bool(self.agent) and index < len(blocks) - 1
            message = {
                "id": message_id,
                "type": "message",
                "role": "assistant",
                "model": self.model,
                "content": [block],
                "stop_reason": None if is_early else stop_reason,
                "usage": self._usage(fresh, 1 if is_early else output),
            }
            line = {"message": message, "apiBlockIndex": index, "requestId": request_id}
            self._add({**line, "type": "assistant"}, 1500)
        if self.cached < COMPACT_AT:
            self.cached, self.uncached = self.cached + self.uncached, output
        else:
            self.cached, self.uncached = 15_000, 6000

    def _run_subagent(self, tool: ToolCall) -> None:
        agent = tool.detail["agentId"]
        calls = 1 + self.home.skew(8, 80)
        Transcript(self.home, self.cwd, self.session, agent).write(calls)
        meta = {"agentType": "Explore", "toolUseId": tool.id}
        self.home.save(f"{self.stem}/subagents/agent-{agent}.meta.json", [meta])

    def _add_result(self, tool: ToolCall) -> None:
        if tool.name == "Agent":
            self._run_subagent(tool)
        failed = tool.name == "Bash" and self.rng.random() < 0.1
        self.uncached = min(35_000, self.uncached + len(tool.answer) // 4)
        text = f"Exit code 1\n{tool.answer}" if failed else tool.answer
        block = {"tool_use_id": tool.id, "type": "tool_result", "content": text, "is_error": failed}
        self._add_user([block], 800, toolUseResult=f"Error: {text}" if failed else tool.detail)
