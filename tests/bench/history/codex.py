"""One Codex rollout."""

import json
from collections import Counter
from typing import Any

from .home import Home, Row

COMPACT_AT = 220_000
OUTPUT_CAP = 40_000


class Rollout:
    def __init__(self, home: Home, cwd: str) -> None:
        self.home = home
        self.cwd = cwd
        self.start = home.tick(1)
        self.thread = home.uuid(7)
        self.model = home.rng.choice(["gpt-5.5", "gpt-5.6-sol"])
        self.rows: list[Row] = []
        self.total: Counter[str] = Counter()
        self.context = 9000
        self.cached = 0
        self.turn = ""

    def write(self, calls: int) -> None:
        home = self.home
        self._add_header()
        while self.turn or (calls > 0 and home.has_time()):
            if not self.turn:
                self._start_turn()
            calls -= 1
            self._add_call(is_final=calls == 0 or not home.has_time() or home.rng.random() < 0.12)
        day = self.start[:10].replace("-", "/")
        time = self.start[:19].replace(":", "-")
        home.save(f".codex/sessions/{day}/rollout-{time}-{self.thread}.jsonl", self.rows)

    def _add(self, kind: str, wait_ms: int = 5, /, **payload: Any) -> None:
        line = {"timestamp": self.home.tick(wait_ms), "ordinal": len(self.rows), "type": kind}
        self.rows.append({**line, "payload": payload})

    def _add_completed(self, **item: Any) -> None:
        item["id"] = self.home.uuid(7)
        ids = {"thread_id": self.thread, "turn_id": self.turn}
        self._add("event_msg", type="item_completed", **ids, item=item)

    def _add_message(self, role: str, kind: str, text: str) -> None:
        content = [{"type": kind, "text": text}]
        self._add("response_item", type="message", role=role, content=content)

    def _add_header(self) -> None:
        self._add(
            "session_meta",
            session_id=self.thread,
            id=self.thread,
            timestamp=self.start,
            cwd=self.cwd,
            originator="codex-tui",
            cli_version="0.177.3",
            source="cli",
            model_provider="openai",
            base_instructions={"text": " ".join(self.home.vocabulary[:2500])},
            history_mode="paginated",
            git={"commit_hash": self.home.token("", 40), "branch": "main"},
        )

    def _start_turn(self) -> None:
        prompt = self.home.prose(20)
        self.home.tick(90_000)
        self.turn = self.home.uuid(7)
        self._add("event_msg", type="task_started", turn_id=self.turn, model_context_window=258_400)
        settings = {"cwd": self.cwd, "approval_policy": "on-request", "model": self.model}
        self._add("turn_context", turn_id=self.turn, **settings)
        self._add_message("user", "input_text", prompt)
        self._add_completed(type="UserMessage", content=[{"type": "text", "text": prompt}])

    def _add_call(self, is_final: bool) -> None:
        """A call ends the turn with an answer, or runs one command."""
        home = self.home
        reasoning = home.skew(80, 8000)
        call_id = home.token("call_")
        command = f"rg -n {home.word()} src"
        text = home.prose(60) if is_final else home.tool_output(home.code)
        output = reasoning + home.skew(60, 4000)

        sealed = home.token("", 4 * reasoning)
        self._add("response_item", 4000, type="reasoning", summary=[], encrypted_content=sealed)
        if is_final:
            self._add_answer(text)
        else:
            call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
            self._add("response_item", type="function_call", **call, call_id=call_id)
        usage = self._add_usage_record(output, reasoning)
        if not is_final:
            self._add_command_result(call_id, command, text)
        self._add_token_counts(usage)
        self._grow_context(output + len(text[:OUTPUT_CAP]) // 4)
        if is_final:
            self._add("event_msg", type="task_complete", turn_id=self.turn, last_agent_message=text)
            self.turn = ""

    def _add_answer(self, text: str) -> None:
        content = [{"type": "Text", "text": text}]
        self._add_completed(type="AgentMessage", content=content, phase="final_answer")
        self._add_message("assistant", "output_text", text)

    def _add_command_result(self, call_id: str, command: str, text: str) -> None:
        self._add_completed(
            type="CommandExecution",
            command=["/bin/bash", "-lc", command],
            status="completed",
            aggregated_output=text,
            exit_code=0,
        )
        output = "Process exited with code 0\nOutput:\n" + text[:OUTPUT_CAP]
        self._add("response_item", type="function_call_output", call_id=call_id, output=output)

    def _add_usage_record(self, output: int, reasoning: int) -> dict[str, int]:
        usage = {
            "input_tokens": self.context,
            "cached_input_tokens": self.cached,
            "cache_write_input_tokens": 0,
            "output_tokens": output,
            "reasoning_output_tokens": reasoning,
            "total_tokens": self.context + output,
        }
        self.total.update(usage)
        fresh = self.context - self.cached
        self.home.totals["codex"][self.model].update(
            calls=1, input=fresh, output=output, cache_read=self.cached, cache_write=0
        )
        self._add(
            "token_usage_record",
            thread_id=self.thread,
            turn_id=self.turn,
            session_id=self.thread,
            response_id=self.home.token("resp_"),
            model=self.model,
            usage=usage,
            thread_token_usage=dict(self.total),
        )
        return usage

    def _add_token_counts(self, usage: dict[str, int]) -> None:
        info = {"total_token_usage": dict(self.total), "last_token_usage": usage}
        # A status refresh repeats the last count.
        for _ in range(2 if self.home.rng.random() < 0.2 else 1):
            self._add("event_msg", type="token_count", info=info)

    def _grow_context(self, tokens: int) -> None:
        if self.context < COMPACT_AT:
            self.cached = self.context // 128 * 128
            self.context += tokens
        else:
            self.cached = 0
            self.context = 20_000
