"""Builders for the files that Claude Code and Codex write."""

import json
import uuid
from datetime import UTC, datetime, timedelta

START = datetime(2026, 11, 20, 12, tzinfo=UTC)
CWD = "/home/dev/shop"


def new_id():
    return str(uuid.uuid4())


def stamp(at):
    """`at` is a time stamp, or seconds after START."""
    if isinstance(at, str):
        return at
    return (START + timedelta(seconds=at)).isoformat(timespec="milliseconds")[:-6] + "Z"


def encode(lines):
    """A dict becomes a line of JSON; bytes are taken as they are."""
    return b"".join(
        line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n" for line in lines
    )


def append(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(encode(lines))
    return path


def claude_path(home, session, folder="-home-dev-shop"):
    return home / ".claude" / "projects" / folder / f"{session}.jsonl"


def claude_line(kind, session, message, at=0, **extra):
    return {
        "type": kind,
        "sessionId": session,
        "uuid": new_id(),
        "timestamp": stamp(at),
        "cwd": CWD,
        "gitBranch": "main",
        "message": {"role": kind, **message},
        **extra,
    }


def claude_user(session, content, at=0, **extra):
    return claude_line("user", session, {"content": content}, at, **extra)


def claude_reply(session, call, usage=None, at=0, model="claude-sonnet-4-6", content=None, **extra):
    """One line of the reply msg_<call>, which uses 10 tokens in and 20 out unless told."""
    message = {
        "id": f"msg_{call}",
        "model": model,
        "content": content or [{"type": "text", "text": f"Reply {call}."}],
        "usage": {"input_tokens": 10, "output_tokens": 20, **(usage or {})},
    }
    return claude_line("assistant", session, message, at, **{"requestId": f"req_{call}", **extra})


def codex_path(home, thread, started="2026-11-20T12-00-00"):
    day = started[:10].replace("-", "/")
    return home / ".codex" / "sessions" / day / f"rollout-{started}-{thread}.jsonl"


def codex_line(kind, at=0, /, **payload):
    return {"timestamp": stamp(at), "type": kind, "payload": payload}


def codex_start(thread, at=0, model="gpt-5.4", **meta):
    """The two lines that open a rollout."""
    meta = {"id": thread, "cwd": CWD, "git": {"branch": "main"}, **meta}
    return codex_line("session_meta", at, **meta), codex_line("turn_context", at, model=model)


def codex_usage(input_tokens, cached=0, output=0, reasoning=0):
    return {
        "input_tokens": input_tokens,
        "cached_input_tokens": cached,
        "output_tokens": output,
        "reasoning_output_tokens": reasoning,
        "total_tokens": input_tokens + output,
    }


def codex_count(total, last, at=0):
    """A token_count event. A bare number is that many input tokens."""
    total, last = (codex_usage(x) if isinstance(x, int) else x for x in (total, last))
    info = {"total_token_usage": total, "last_token_usage": last}
    return codex_line("event_msg", at, type="token_count", info=info)


def codex_record(thread, response, usage, at=0, model="gpt-5.4"):
    ids = {"thread_id": thread, "session_id": thread, "response_id": response}
    return codex_line("token_usage_record", at, **ids, model=model, usage=usage)
