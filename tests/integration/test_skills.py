"""The skills under packaging/: their form, their commands, and their SQL on the store."""

import json
import re
from datetime import UTC, datetime

import pytest
from harness import new_id, otlp
from harness.files import START, append, claude_path, claude_reply, claude_user
from harness.machine import REPOSITORY

PACKAGING = REPOSITORY / "packaging"
SKILLS = PACKAGING / "plugin" / "skills"
MODEL = "claude-sonnet-4-6"


@pytest.mark.parametrize("name", sorted(path.name for path in SKILLS.iterdir()))
def test_front_matter(name):
    lines = (SKILLS / name / "SKILL.md").read_text().split("---\n")[1].splitlines()
    fields = dict(line.split(": ", 1) for line in lines)
    assert list(fields) == ["name", "description", "argument-hint", "allowed-tools"]
    assert fields["name"] == name
    assert ": " not in fields["description"]  # YAML would take it for a mapping


def test_the_plugin_and_the_openclaw_skill_have_the_same_source():
    marketplace = json.loads((PACKAGING / ".claude-plugin/marketplace.json").read_text())
    [plugin] = [PACKAGING / entry["source"] for entry in marketplace["plugins"]]
    assert json.loads((plugin / ".claude-plugin/plugin.json").read_text())["name"] == "tma1"
    assert plugin / "skills" == SKILLS
    openclaw = PACKAGING / "openclaw/tma1-setup"
    assert (openclaw / "SKILL.md").samefile(SKILLS / "tma1-setup/SKILL.md")
    assert (openclaw / "REFERENCE.md").samefile(SKILLS / "tma1/REFERENCE.md")


def test_the_commands_and_flags_that_they_name_exist(machine):
    text = "".join(p.read_text() for p in [*SKILLS.glob("*/*.md"), PACKAGING / "instructions.md"])
    flags = {}
    for command, rest in re.findall(r"(?:^|`)tma1 ([a-z]+)([^`\n]*)", text, re.MULTILINE):
        flags.setdefault(command, set()).update(re.findall(r"--[a-z][a-z-]+", rest))
    assert {"build", "doctor", "install", "sql", "usage"} <= set(flags)
    for command, named in flags.items():
        assert named <= set(machine.run("help", command).stdout.split()), command


def record_a_session(machine, session):
    now = (datetime.now(UTC) - START).total_seconds()
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make"}}
    failure = "Exit code 2\nerror: no cart"
    result = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": failure}
    usage = {"input_tokens": 1_000_000, "output_tokens": 0}
    append(
        claude_path(machine.home, session),
        claude_reply(session, "c1", usage, now, MODEL, [use]),
        claude_user(session, [result], now),
    )
    values = {"event.name": "api_error", "session.id": session, "model": MODEL}
    error = otlp.log_record("claude_code.api_error", values | {"status_code": 529}, now)
    codex = otlp.logs("codex_exec", otlp.log_record("", {"event.name": "codex.user_prompt"}, now))
    codex["resourceLogs"][0]["scopeLogs"][0]["scope"] = {"name": "codex_otel.log_only"}
    span = otlp.span("openclaw.run", {}, now, seconds=2)
    assert machine.otlp("logs", otlp.logs("claude-code", error)).status == 200
    assert machine.otlp("logs", codex).status == 200
    assert machine.otlp("traces", otlp.traces("openclaw", span)).status == 200
    machine.sync()


def test_every_query_finds_what_was_recorded(daemon):
    session = new_id()
    record_a_session(daemon, session)
    reference = (SKILLS / "tma1/REFERENCE.md").read_text()
    expected = [
        {"model": MODEL, "calls": 1, "usd": 3, "unpriced": 0},
        {"session_id": session, "cost_usd": 3, "failed_tool_calls": 1},
        {"purpose": "main", "calls": 1},
        {"http_status": 529, "times": 1},
        {"tool_name": "Bash", "error_signature": "error: no cart", "times": 1},
        {"tool_name": "Bash", "uses": 1},
        {"body": "claude_code.api_error", "events": 1},
        {"event_name": "codex.user_prompt", "events": 1},
        {"span_name": "openclaw.run", "ms": 2000},
    ]
    queries = re.findall(r"```sql\n(.*?)```", reference, re.DOTALL)
    for sql, values in zip(queries, expected, strict=True):
        assert daemon.query(sql)[0].items() >= values.items(), sql
    tables = re.findall(r"^\| `(\w+)` \| [^|]+ \| (.+) \|$", reference, re.MULTILINE)
    assert len(tables) == 7
    for table, columns in tables:
        daemon.query(f"SELECT {columns.replace('`', chr(34))} FROM {table} LIMIT 1")
