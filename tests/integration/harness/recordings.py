"""The recordings of Claude Code and Codex: replaying them, and what the model server counted."""

import json
import shutil
from collections import Counter, defaultdict
from functools import partial

from . import otlp
from .machine import FIXTURES

AGENTS = {"claude-code": "claude_code", "codex": "codex"}
BUCKETS = ("calls", "input", "output", "reasoning", "cache_read", "cache_write")
CLAUDE = json.loads((FIXTURES / "claude-code" / "expected.json").read_text())
CODEX = json.loads((FIXTURES / "codex" / "expected.json").read_text())
CLAUDE_ANSWERED = [call for call in CLAUDE["calls"] if call["status"] == 200]


def _post_otlp(machine, signal, body):
    reply = machine.otlp(signal, body)
    assert reply.status == 200, reply.body


def _copy(source, target):
    """The file appears whole, and a second copy replaces the first."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name("unfinished")
    shutil.copyfile(source, unfinished)
    unfinished.replace(target)


def steps(machine, whole=False):
    """For each channel, the functions that deliver it piece by piece.

    Codex's internal spans and metrics are most of the bytes and none of the calls, so they are
    left out unless `whole` is asked for.
    """
    channels = {"files": [], "hooks": [], "otlp": []}
    for folder, agent in AGENTS.items():
        home = FIXTURES / folder / "home"
        for path in sorted(home.rglob("*")):
            if path.is_file():
                target = machine.home / path.relative_to(home)
                channels["files"].append(partial(_copy, path, target))
        for line in (FIXTURES / folder / "hooks.jsonl").read_bytes().splitlines():
            line = line.replace(b'"/home/dev/.c', f'"{machine.home}/.c'.encode())
            channels["hooks"].append(partial(machine.hook, line, agent))
        for _, signal, body in otlp.recorded(folder):
            if whole or agent != "codex" or signal == "logs":
                channels["otlp"].append(partial(_post_otlp, machine, signal, body))
    return channels


def true_hook_counts():
    """{(agent, event): how often it fired}"""
    counts = Counter()
    for folder, agent in AGENTS.items():
        for line in (FIXTURES / folder / "hooks.jsonl").read_bytes().splitlines():
            counts[agent, json.loads(line)["hook_event_name"]] += 1
    return counts


def true_usage(files_only):
    """{(agent, session, model): buckets}. OTLP brings the agent's estimate of a cut stream."""
    totals = defaultdict(Counter)
    for session, truth in CLAUDE["sessions"].items():
        for part in ("in_transcripts", "in_call_record") if files_only else ("all",):
            for model, usage in truth.get(part, {}).items():
                written = usage["cache_write_5m"] + usage["cache_write_1h"]
                totals["claude_code", session, model].update(usage, cache_write=written)
    for call in CLAUDE_ANSWERED:
        if not files_only and not call["complete"]:
            estimated = call["agent_reported"]["output"] - call["usage"]["output"]
            totals["claude_code", call["session_id"], call["model"]].update(output=estimated)
    for call in CODEX["calls"]:
        if not files_only or "rollout" in call["seen_in"]:
            session = CODEX["threads"][call["thread_id"]]["session_id"]
            counts = {name: call[name] for name in BUCKETS[2:]}
            fresh = call["uncached_input"] - call["cache_write"]
            totals["codex", session, call["model"]].update(counts, calls=1, input=fresh)
    return {key: {name: usage[name] for name in BUCKETS} for key, usage in totals.items()}


def reported_usage(machine):
    rows = machine.usage("--by", "agent,session,model")["rows"]
    return {
        (row["agent"], row["session"], row["model"]): {name: row[name] for name in BUCKETS}
        for row in rows
        if any(row[name] for name in BUCKETS)
    }


def true_tool_calls():
    """{session: (tool calls, those that failed)}"""
    made, failed = Counter(), Counter()
    for session, truth in CLAUDE["sessions"].items():
        made[session] += truth["tool_calls"]
        failed[session] += truth["failed_tool_calls"]
    for truth in CODEX["threads"].values():
        made[truth["session_id"]] += sum(truth["tool_calls"].values())
        failed[truth["session_id"]] += sum(truth["failed_tool_calls"].values())
    return {session: (made[session], failed[session]) for session in +made}
