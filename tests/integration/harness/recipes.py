"""What each SQL recipe of the manual must give on the recordings, by its heading."""

import json
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime

import pytest

from .machine import FIXTURES
from .recordings import AGENTS, CLAUDE, CLAUDE_ANSWERED, CODEX, true_usage

DAY_MS = 86_400_000


def usage_by_model():
    totals = defaultdict(Counter)
    for (_, _, model), usage in true_usage(files_only=False).items():
        totals[model].update(usage)
    return totals


def claude_costs(key):
    """The dollars that Claude Code itself reported, for each value of a key of its calls."""
    micros = Counter()
    for call in CLAUDE_ANSWERED:
        micros[call[key]] += call["agent_reported"]["cost_usd_micros"]
    return {name: pytest.approx(cost / 1e6, abs=1e-4) for name, cost in micros.most_common()}


def column(rows, key, value):
    found = {row[key]: row[value] for row in rows}
    assert len(found) == len(rows)
    return found


def check_models(rows):
    truth = usage_by_model()
    for name, bucket in [("calls",) * 2, ("input_tokens", "input"), ("output_tokens", "output")]:
        assert column(rows, "model", name) == {model: truth[model][bucket] for model in truth}
    costs = column(rows, "model", "usd")
    assert {model: costs[model] for model in costs if "claude" in model} == claude_costs("model")
    assert rows[-1]["model"] == "gpt-6.3-astra" and rows[-1]["usd"] is None


def check_days(rows):
    rollout = next(iter(CODEX["threads"].values()))["rollouts"][0]
    day = datetime(*map(int, rollout.split("/")[1:4]), tzinfo=UTC)
    assert rows[0]["day_ms"] == day.timestamp() * 1000
    assert sum(row["calls"] for row in rows) == len(CLAUDE_ANSWERED) + len(CODEX["calls"])
    # A call that is in no file takes the time of its hook, and the hooks are sent today.
    for row in rows[1:]:
        assert row["day_ms"] % DAY_MS == 0 and row["day_ms"] > time.time() * 1000 - 2 * DAY_MS


def check_cache(rows):
    shares = {
        model: 100 * sums["cache_read"] / (sums["input"] + sums["cache_read"] + sums["cache_write"])
        for model, sums in usage_by_model().items()
    }
    assert column(rows, "model", "percent") == pytest.approx(shares)


def check_sessions(rows):
    dearest = list(claude_costs("session_id").items())[:5]
    assert [(row["session_id"], row["cost_usd"]) for row in rows] == dearest


def check_refusals(rows):
    refused = Counter(call["status"] for call in CLAUDE["calls"] if call["status"] != 200)
    assert column(rows, "http_status", "requests") == refused


def check_tools(rows):
    uses, failures = Counter(), Counter()
    for tool in (tool for call in CLAUDE_ANSWERED for tool in call["tools"]):
        uses[tool["name"]] += 1
        failures[tool["name"]] += tool["failed"]
    for thread in CODEX["threads"].values():
        uses.update(thread["tool_calls"])
        failures.update(thread["failed_tool_calls"])
    found = {row["tool_name"]: (row["uses"], row["failures"]) for row in rows}
    stored = {name: name.replace(".", "__").removeprefix("collaboration__") for name in uses}
    assert found == {stored[name]: (uses[name], failures[name]) for name in uses}


def check_prompts(rows):
    lines = [(FIXTURES / agent / "hooks.jsonl").read_text().splitlines() for agent in AGENTS]
    hooks = [json.loads(line) for of_agent in lines for line in of_agent]
    typed = [
        (hook["session_id"], hook["prompt"])
        for hook in hooks
        if hook["hook_event_name"] == "UserPromptSubmit" and "cart total" in hook["prompt"].lower()
    ]
    assert sorted((row["session_id"], row["content"]) for row in rows) == sorted(typed)


def check_logs(rows):
    requests = Counter(call["agent_reported"]["model"] for call in CLAUDE_ANSWERED)
    assert column(rows, "model", "requests") == requests


CHECKS = {
    "Tokens and cost by model": check_models,
    "Calls by day": check_days,
    "The share of prompts read from the cache": check_cache,
    "An agent's most expensive sessions": check_sessions,
    "Requests that the provider refused": check_refusals,
    "The tools that fail most": check_tools,
    "Prompts that mention something": check_prompts,
    "An attribute of raw telemetry": check_logs,
}
