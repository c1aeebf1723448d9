"""Leaving a text everywhere that a session can, and looking for it on disk."""

import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress

from . import otlp
from .files import append, claude_path, claude_reply, claude_user
from .machine import BUILD
from .net import DEADLINE


def files_holding(machine, *texts):
    """The files of the data directory, and the log, that have any of them in any case."""
    found = []
    for path in [machine.log, *machine.data.rglob("*")]:
        with suppress(FileNotFoundError):
            content = path.read_bytes().lower() if path.is_file() else b""
            if any(text.lower().encode() in content for text in texts):
                found.append(path.name)
    return sorted(found)


def knowledge_rows(machine, sql, *values):
    path = machine.data / "knowledge.db"
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        return db.execute(sql, values).fetchall()


@contextmanager
def locked(database):
    """Nobody else can write to a SQLite file meanwhile."""
    with closing(sqlite3.connect(database, timeout=DEADLINE)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def conversation(session, cwd, text):
    """Two calls, each of 10 tokens in and 20 out, and two tool calls of which one fails."""
    edit = {"file_path": f"{cwd}/a.c", "old_string": "a", "new_string": text}
    uses = [
        {"type": "thinking", "thinking": text},
        {"type": "tool_use", "id": f"run_{session}", "name": "Bash", "input": {"command": text}},
        {"type": "tool_use", "id": f"edit_{session}", "name": "Edit", "input": edit},
    ]
    failure = {"type": "tool_result", "tool_use_id": f"run_{session}", "is_error": True}
    failure["content"] = f"Exit code 1\nerror: {text}"
    done = {"type": "tool_result", "tool_use_id": f"edit_{session}", "content": text}
    reply = [{"type": "text", "text": text}]
    return [
        claude_user(session, text, cwd=cwd),
        claude_reply(session, f"{session}_1", at=1, content=uses, cwd=cwd),
        claude_user(session, [failure, done], 2, cwd=cwd),
        claude_reply(session, f"{session}_2", at=3, content=reply, cwd=cwd),
    ]


def write_transcript(agent, text):
    lines = conversation(agent.session, agent.cwd, text)
    title = {"type": "ai-title", "sessionId": agent.session, "aiTitle": f"On {text}"}
    append(claude_path(agent.machine.home, agent.session), *lines, title)
    return lines


def send_hooks(agent, text):
    """Four tool calls that fail, which is enough for a finding."""
    agent.start()
    agent.hook("UserPromptSubmit", prompt=text)
    for _ in range(4):
        agent.run(f"make {text}", f"a.c:1:1: error: {text}", code=2)
    agent.send("Notification", message=text, other=text)
    agent.send("Stop", last_assistant_message=text)


def send_otlp(agent, text):
    """A failed call, a span and a data point."""
    named = {"session.id": agent.session, "note": text}
    failed = named | {"event.name": "api_error", "error": text, "duration_ms": "7"}
    records = [otlp.log_record("claude_code.api_error", failed, 4), otlp.log_record(text, named)]
    event = {"name": "said", "attributes": otlp.attributes({"content": text})}
    span = otlp.span(f"run {text}", named | {"size": 3}, status={"message": text}, events=[event])
    bodies = {
        "logs": otlp.logs("claude-code", *records),
        "traces": otlp.traces("shop", span),
        "metrics": otlp.metrics("shop", otlp.counter("orders", 1, named, 0, 1, cumulative=True)),
    }
    for signal, body in bodies.items():
        assert agent.machine.otlp(signal, body).status == 200


def build(agent, text):
    command = [BUILD / "tma1", "build", "--", "sh", "-c", f"echo 'error: {text}'; exit 3"]
    ended = subprocess.run(
        command, cwd=agent.cwd, env=agent.machine.env, capture_output=True, check=False
    )
    assert ended.returncode == 3, ended.stderr


def work(agent, text):
    """A session in a repository says `text` in every way. Returns its transcript's lines."""
    send_hooks(agent, text)
    lines = write_transcript(agent, text)
    send_otlp(agent, text)
    build(agent, text)
    return lines
