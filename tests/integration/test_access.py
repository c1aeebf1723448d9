"""Who gets in: the daemon's own user, and whoever shows the token. Nobody else."""

import json
import os
import signal
import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest
from harness import new_id, wait_until
from harness.knowledge import Session, repository
from harness.mcp import Mcp
from harness.recordings import steps

NOBODY = 65534
needs_accounts = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="acting as another account takes root"
)


@contextmanager
def socket_of(user):
    """A socket belongs to the account that made it."""
    os.seteuid(user)
    try:
        made = socket.socket()
    finally:
        os.seteuid(0)
    with made:
        yield made


def request_bytes(method, target, body="", token=None):
    secret = f"Authorization: Bearer {token}\r\n" if token else ""
    head = f"{method} {target} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{secret}"
    content = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    return (head + content).encode()


def as_stranger(port, *request, **options):
    """Returns the status and the body."""
    with socket_of(NOBODY) as connection:
        connection.connect(("127.0.0.1", port))
        connection.sendall(request_bytes(*request, **options))
        with connection.makefile("rb") as stream:
            head, _, body = stream.read().partition(b"\r\n\r\n")
    return int(head.split()[1]), body.decode()


def token_of(machine):
    return (machine.data / "token").read_text().strip()


def hook_body(session):
    return json.dumps({"session_id": session, "hook_event_name": "Stop", "cwd": "/work"})


def ticket_in(link):
    return parse_qs(urlsplit(link.strip()).query)["ticket"][0]


@needs_accounts
def test_another_account_needs_the_token(shared, session):
    assert shared.status()["checks_accounts"]
    requests = [
        ("GET", "/status"),
        ("GET", "/api/usage"),
        ("GET", "/api/hooks/stream"),
        ("GET", "/api/knowledge/stream"),
        ("POST", "/api/query", '{"sql": "SELECT 1"}'),
        ("POST", "/api/hooks", hook_body(session)),
        ("POST", "/v1/logs", "{}"),
        ("POST", "/api/tickets", "{}"),
    ]
    before = shared.status()["refused_callers"]
    for request in requests:
        for wrong in (None, token_of(shared)[:-1], token_of(shared) + "0"):
            status, body = as_stranger(shared.port, *request, token=wrong)
            assert status == 401, request
            assert "another account" in body
    assert shared.status()["refused_callers"] == before + 3 * len(requests)
    shared.sync()
    assert shared.rows("tma1_hook_events", session) == []

    for request in requests:
        if "stream" not in request[1]:
            assert as_stranger(shared.port, *request, token=token_of(shared))[0] == 200, request
    for public in ("/health", "/", "/app.js"):
        assert as_stranger(shared.port, "GET", public)[0] == 200
    assert as_stranger(shared.store_port, "GET", "/v1/sql?sql=SELECT%201")[0] == 401


@needs_accounts
def test_a_stranger_that_hangs_up_at_once_is_not_taken_for_root(daemon, session):
    daemon.process.send_signal(signal.SIGSTOP)
    with socket_of(NOBODY) as connection:
        connection.connect(("127.0.0.1", daemon.port))
        connection.sendall(request_bytes("POST", "/api/hooks", hook_body(session)))
    daemon.process.send_signal(signal.SIGCONT)
    daemon.sync()
    assert daemon.rows("tma1_hook_events", session) == []


@needs_accounts
def test_open_signs_a_browser_in_once_and_shows_no_secret_to_other_accounts(shared, tmp_path):
    browser, launched = tmp_path / "browser", tmp_path / "launched"
    browser.write_text(f'#!/bin/sh\necho "$1" >{launched}.part && mv {launched}.part {launched}\n')
    browser.chmod(0o700)
    printed = shared.run("open", env={"BROWSER": str(browser)}).stdout
    wait_until(launched.exists, "the browser")
    assert printed.startswith(f"http://localhost:{shared.port}/?ticket=")
    assert token_of(shared) not in printed + launched.read_text()

    def sign_in(link):
        return as_stranger(
            shared.port, "POST", "/api/sign-in", json.dumps({"ticket": ticket_in(link)})
        )

    assert sign_in(launched.read_text())[0] == 401
    own = shared.http("POST", "/api/sign-in", {"ticket": ticket_in(launched.read_text())})
    status, body = sign_in(printed)
    key = json.loads(body)["key"]
    assert (status, own.json()["key"]) == (200, key)
    assert sign_in(printed)[0] == 401
    assert as_stranger(shared.port, "POST", "/api/sign-in", '{"ticket": ""}')[0] == 401
    assert as_stranger(shared.port, "GET", "/api/usage", token=key)[0] == 200
    assert as_stranger(shared.port, "GET", f"/api/usage?access_key={key}")[0] == 200


@needs_accounts
def test_nothing_is_sent_to_another_account_on_the_port(machine, session):
    with socket_of(NOBODY) as squatter, ThreadPoolExecutor() as pool:
        squatter.bind(("127.0.0.1", machine.port))
        squatter.listen()

        def overhear():
            with squatter.accept()[0] as connection:
                return connection.recv(4096)

        overheard = pool.submit(overhear)
        assert machine.run(program="tma1-hook", stdin=hook_body(session)).stdout == ""
        assert overheard.result() == b""
        with Mcp(machine) as mcp:
            assert "another account holds port" in mcp.refusal("search_sessions", query="x")
    machine.start().sync()
    assert len(machine.rows("tma1_hook_events", session)) == 1


def test_beyond_loopback_everyone_needs_the_token_and_our_programs_send_it(machine, session):
    machine.env["TMA1_HOST"] = "0.0.0.0"
    machine.start(wait=False)
    wait_until(lambda: machine.run("status", check=False).returncode == 0, "the daemon")
    refused = machine.http("GET", "/api/usage")
    assert (refused.status, "beyond loopback" in refused.json()["error"]) == (401, True)
    assert machine.http("POST", "/api/hooks", hook_body(new_id()).encode()).status == 401
    # An agent that was wired before has no token to send with its telemetry.
    assert machine.otlp("logs", {}).status == 200

    machine.run(program="tma1-hook", stdin=hook_body(session))
    machine.run("build", "--", "true")
    with Mcp(machine) as mcp:
        mcp.call("get_session_state", session_id=session)
    assert "silent" not in machine.run("doctor", "--json", check=False).stdout
    assert session in machine.run("sql", "SELECT session_id FROM tma1_hook_events").stdout
    old = {"Authorization": f"Bearer {token_of(machine)}"}
    assert machine.http("GET", "/status", headers=old).json()["refused_callers"] == 2

    machine.stop()
    (machine.data / "token").unlink()
    machine.start(wait=False)
    wait_until(lambda: machine.run("status", check=False).returncode == 0, "the daemon")
    assert machine.http("GET", "/status", headers=old).status == 401


def test_all_that_it_makes_is_private_whatever_the_umask(machine):
    previous = os.umask(0)
    try:
        machine.data.mkdir()
        machine.run(program="tma1-hook", stdin=hook_body(new_id()))
        machine.start()
        for deliver in steps(machine)["hooks"][:20]:
            deliver()
        Session(machine, repository(machine).path).remember("private")
        machine.run("budget", "set", "day", "5")
        machine.http("POST", "/api/settings", {"log_level": "info"})
        machine.sync()
    finally:
        os.umask(previous)
    made = [machine.data, *machine.data.rglob("*")]
    assert len(made) > 15
    for path in made:
        is_program = path.is_dir() or path.parent.name in ("bin", "hooks")
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if is_program else 0o600), path


@pytest.mark.parametrize("source", ["claude_code", "codex"])
def test_a_hook_cannot_have_another_file_stored_or_a_pipe_read(shared, tmp_path, source):
    secret = f"private{new_id()[:8]}"
    foreign = [
        {"type": "user", "message": {"role": "user", "content": secret}},
        {"role": "user", "content": secret},
        {"type": "event_msg", "payload": {"type": "user_message", "message": secret}},
        {"type": "summary", "summary": secret},
    ]
    (tmp_path / "notes.txt").write_text(f"{secret}\n")
    names = [f"{stem}.jsonl" for stem in (new_id(), f"rollout-2026-01-02T03-04-05-{new_id()}")]
    paths = [tmp_path / "notes.txt", "/dev/zero", "/dev/stdin", tmp_path]
    for kind in ("chat", "link", "pipe", "device"):
        (tmp_path / kind).mkdir()
        paths += [tmp_path / kind / name for name in names]
    for name in names:
        (tmp_path / "chat" / name).write_text("".join(json.dumps(line) + "\n" for line in foreign))
        (tmp_path / "link" / name).symlink_to(tmp_path / "notes.txt")
        (tmp_path / "device" / name).symlink_to("/dev/zero")
        os.mkfifo(tmp_path / "pipe" / name)
    for path in paths:
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": new_id()}
        hook = {"session_id": new_id(), "hook_event_name": "PostToolUse", "cwd": "/work"}
        shared.hook(hook | call | {"transcript_path": str(path)}, source)
    shared.sync()
    assert shared.ingest()["files_pending"] == 0
    for table, column in (("tma1_messages", "content"), ("tma1_sessions", "title")):
        assert shared.count(table, f"{column} LIKE '%{secret}%'") == 0
