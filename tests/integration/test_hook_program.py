"""tma1-hook by itself, against stand-ins for the daemon."""

import contextlib
import json
import os
import queue
import re
import socket
import stat
import subprocess
import threading
import time
from http.client import parse_headers

import pytest
from harness import BUILD, free_port
from harness.net import DEADLINE

MIB = 1024 * 1024
BODY_MAX = 32 * MIB
SPOOL_BYTES_MAX = 512 * MIB
SPOOL_FILES_MAX = 65536
EVENT = json.dumps({"session_id": "s1", "hook_event_name": "Stop", "note": "héllo"}).encode()


def reply(body=b"", status="200 OK", mark="X-Tma1: ok\r\n", length=None):
    length = len(body) if length is None else length
    return f"HTTP/1.1 {status}\r\n{mark}Content-Length: {length}\r\n\r\n".encode() + body


class Stub:
    """Reads one request, answers with fixed bytes, and then holds or closes the connection."""

    def __init__(self, port, answer, hold, host):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.listener = socket.create_server((host, port), family=family)
        self.listener.settimeout(DEADLINE)
        self.requests = queue.Queue()
        self.thread = threading.Thread(target=self.serve, args=(answer, hold), daemon=True)
        self.thread.start()

    def serve(self, answer, hold):
        with contextlib.suppress(OSError):
            connection, _ = self.listener.accept()
            with connection, connection.makefile("rb") as stream:
                line = stream.readline().decode().strip()
                headers = parse_headers(stream)
                self.requests.put((line, headers, stream.read(int(headers["Content-Length"]))))
                for piece in answer if isinstance(answer, list) else [answer]:
                    connection.sendall(piece)
                if hold:
                    stream.read()

    def request(self):
        return self.requests.get(timeout=DEADLINE)


@pytest.fixture
def stub(machine):
    stubs = []

    def start(answer, hold=False, host="127.0.0.1", port=None):
        stubs.append(Stub(port or machine.port, answer, hold, host))
        return stubs[-1]

    yield start
    for started in stubs:
        started.listener.close()


def start_hook(machine, *args, env=None, shell="", **streams):
    """`shell` runs first, in the shell that then becomes the hook."""
    command = [BUILD / "tma1-hook", *map(str, args)]
    if shell:
        command = ["sh", "-c", f'{shell}; exec "$@"', "sh", *command]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        command, env={**machine.env, **(env or {})}, cwd=machine.home, **{**pipes, **streams}
    )


def run_hook(machine, *args, payload=EVENT, **options):
    """Returns what it printed. It must exit with 0."""
    with start_hook(machine, *args, **options) as process:
        output, _ = process.communicate(payload, DEADLINE)
    assert process.returncode == 0
    return output


def spooled(data):
    """The events in a data directory, as (id, source, time, body)."""
    events = []
    for path in sorted(data.glob("spool/*.hook")):
        header, rest = path.read_bytes().split(b"\n", 1)
        magic, version, event_id, source, time_ms, length, *_ = header.decode().split(" ")
        assert (magic, version) == ("tma1-event", "1")
        assert path.name == f"{time_ms}-{event_id}.hook"
        assert rest[int(length) :] == b"\n"
        events.append((event_id, source, int(time_ms), rest[:-1]))
    return events


def bodies(machine):
    return [body for *_, body in spooled(machine.data)]


def dropped(machine):
    path = machine.data / "spool" / "dropped"
    return path.stat().st_size if path.exists() else 0


def make_spool(machine):
    spool = machine.data / "spool"
    spool.mkdir(parents=True)
    return spool


def padded(size):
    return b'{"a":"' + b"x" * (size - 8) + b'"}'


def test_posts_the_event_and_prints_the_reply(machine, stub):
    daemon = stub(reply("contexté\n".encode()), hold=True)
    before = time.time_ns() // 10**6
    assert run_hook(machine) == "contexté\n".encode()
    line, headers, body = daemon.request()
    assert line == "POST /api/hooks?source=claude_code HTTP/1.1"
    assert headers["Host"] == f"127.0.0.1:{machine.port}"
    assert headers["Content-Type"] == "application/json"
    assert re.fullmatch("[0-9a-f]{32}", headers["x-tma1-event-id"])
    assert before <= int(headers["x-tma1-event-time"]) <= time.time_ns() // 10**6
    assert body == EVENT
    assert not machine.data.exists()


@pytest.mark.parametrize(
    ("args", "query"),
    [
        (["--source", "codex"], "source=codex&envelope=codex"),
        (["--source=cursor"], "source=cursor"),
        (["--newer-flag", "--port", "--source", "pi", "stray", "--data-dir"], "source=pi"),
    ],
)
def test_source(machine, stub, args, query):
    daemon = stub(reply())
    assert run_hook(machine, *args) == b""
    assert daemon.request()[0] == f"POST /api/hooks?{query} HTTP/1.1"


def test_flags_beat_variables(machine, stub):
    port = free_port()
    stub(reply(b"flag"), port=port)
    assert run_hook(machine, "--port", port) == b"flag"
    env = {"TMA1_DATA_DIR": str(machine.home / "variable")}
    run_hook(machine, env=env)
    run_hook(machine, "--data-dir", "~/deep/flag", env=env)
    assert len(spooled(machine.home / "variable")) == 1
    assert len(spooled(machine.home / "deep" / "flag")) == 1
    assert not machine.data.exists()


@pytest.mark.parametrize(
    ("variable", "address", "authority"),
    [
        ("0.0.0.0", "127.0.0.1", "127.0.0.1"),
        ("::", "127.0.0.1", "127.0.0.1"),
        ("localhost", "127.0.0.1", "127.0.0.1"),
        ("127.0.0.2", "127.0.0.2", "127.0.0.2"),
        ("::1", "::1", "[::1]"),
    ],
)
def test_host(machine, stub, variable, address, authority):
    try:
        daemon = stub(reply(b"here"), host=address)
    except OSError:
        pytest.skip(f"this machine has no {address}")
    assert run_hook(machine, env={"TMA1_HOST": variable}) == b"here"
    assert daemon.request()[1]["Host"] == f"{authority}:{machine.port}"


def test_a_large_event_and_a_reply_in_pieces(machine, stub):
    answer = reply(b"r" * 100_000)
    daemon = stub([answer[:5], answer[5:40], answer[40:] + b"surplus"])
    payload = padded(3_400_000)
    assert run_hook(machine, payload=payload) == b"r" * 100_000
    assert daemon.request()[2] == payload


@pytest.mark.parametrize(
    ("answer", "hold"),
    [
        pytest.param(b"", True, id="never answers"),
        pytest.param(b"", False, id="hangs up"),
        pytest.param(reply(b"<html>", mark=""), False, id="another program"),
        pytest.param(reply(b"x-tma1: ok\r\n\r\n", mark=""), False, id="mark in the body"),
        pytest.param(reply(b"busy", status="503 Busy"), False, id="refuses"),
        pytest.param(reply(b"half", length=9), False, id="cut short"),
        pytest.param(reply(b"half", length=9), True, id="stalls in the body"),
        pytest.param(reply(b"x", length=-1), False, id="negative length"),
        pytest.param(reply(b"x", length=10**30), False, id="absurd length"),
        pytest.param(b"HTTP/1.1 200 OK\r\nx-tma1: ok\r\n\r\nbody", False, id="no length"),
        pytest.param(b"\0garbage" * 10_000, True, id="not HTTP"),
    ],
)
def test_anything_but_an_acknowledgement_spools_under_the_same_id(machine, stub, answer, hold):
    daemon = stub(answer, hold)
    assert run_hook(machine, "--source", "codex") == b""
    _, headers, _ = daemon.request()
    sent = (headers["x-tma1-event-id"], "codex", int(headers["x-tma1-event-time"]), EVENT)
    assert spooled(machine.data) == [sent]
    assert dropped(machine) == 0


def test_a_daemon_that_never_reads(machine):
    with socket.create_server(("127.0.0.1", machine.port)):
        assert run_hook(machine, payload=padded(16 * MIB)) == b""
    assert bodies(machine) == [padded(16 * MIB)]


def test_the_spool_is_private_and_masked(machine):
    secret = "ghp_" + "a1B2" * 9
    payload = json.dumps({"session_id": "s1", "command": f'echo\n{secret} PASSWORD="hunter22"'})
    assert run_hook(machine, payload=payload.encode(), shell="umask 0") == b""
    masked = payload.replace(secret, "ghp_" + "*" * 36).replace("hunter22", "*" * 8)
    assert bodies(machine) == [masked.encode()]
    for path in [machine.data, *machine.data.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)


def test_hooks_at_once_each_keep_their_event(machine):
    payloads = [b'{"n":%d}' % n for n in range(16)]
    processes = [start_hook(machine) for _ in payloads]
    for process, payload in zip(processes, payloads, strict=True):
        process.stdin.write(payload)
        process.stdin.close()
    for process in processes:
        with process:
            assert process.wait(DEADLINE) == 0
    assert sorted(bodies(machine)) == sorted(payloads)
    assert not list(machine.data.glob("spool/*.tmp"))


@pytest.mark.parametrize("payload", [b"", b" \n"])
def test_an_empty_payload_leaves_nothing(machine, payload):
    assert run_hook(machine, payload=payload) == b""
    assert not machine.data.exists()


@pytest.mark.parametrize("port", ["http", "0", "70000"])
def test_a_bad_port_spools(machine, port):
    assert run_hook(machine, "--port", port) == b""
    assert bodies(machine) == [EVENT]


def test_a_bad_source_is_counted(machine):
    assert run_hook(machine, "--source", "a b\r\nX: y") == b""
    assert (bodies(machine), dropped(machine)) == ([], 1)


def test_help_stays_off_stdout(machine):
    result = machine.run("--help", program="tma1-hook")
    assert result.stdout == ""
    assert result.stderr.startswith("usage: tma1-hook")


def test_the_size_limit(machine):
    run_hook(machine, payload=padded(BODY_MAX))
    with start_hook(machine) as process:
        process.stdin.write(padded(BODY_MAX + MIB))  # raises unless all of it is read
        process.stdin.close()
        assert process.wait(DEADLINE) == 0
    run_hook(machine, payload=padded(BODY_MAX + 1))
    assert [len(body) for body in bodies(machine)] == [BODY_MAX]
    assert dropped(machine) == 2


@pytest.mark.parametrize(("written", "kept", "lost"), [(EVENT, [EVENT], 0), (EVENT[:-3], [], 1)])
def test_stdin_that_never_closes(machine, written, kept, lost):
    with start_hook(machine) as process:
        process.stdin.write(written)
        process.stdin.flush()
        assert process.wait(DEADLINE) == 0
    assert (bodies(machine), dropped(machine)) == (kept, lost)


def test_closed_stdin(machine):
    assert run_hook(machine, payload=None, shell="exec <&-") == b""
    assert not machine.data.exists()


def test_closed_stdout_and_stderr(machine, stub):
    daemon = stub(reply(b"context"))
    run_hook(machine, shell="exec >&- 2>&-")
    assert daemon.request()[2] == EVENT
    assert not machine.data.exists()


def test_a_reader_that_left(machine, stub):
    stub(reply(b"context"))
    reading, writing = os.pipe()
    os.close(reading)
    run_hook(machine, stdout=writing)
    os.close(writing)
    assert not machine.data.exists()


def test_a_data_directory_that_cannot_be_made(machine):
    machine.data.write_text("a file")
    assert run_hook(machine) == b""
    assert machine.data.read_text() == "a file"


def test_without_a_token_it_stays_connected_while_a_loss_is_counted(machine, stub):
    """The daemon can tell whose a socket is only while it is open."""
    machine.data.write_text("a file")
    daemon = stub(b"", hold=True)
    began = time.monotonic()
    assert run_hook(machine, "--source", "not one") == b""
    assert time.monotonic() - began > 0.4  # it gives up after half a second
    _, headers, _ = daemon.request()
    assert (headers["x-tma1-event-lost"], headers["Authorization"]) == ("1", None)


def test_a_failed_write_is_counted_and_leaves_no_part(machine):
    assert run_hook(machine, payload=padded(MIB), shell="ulimit -f 64") == b""
    assert sorted(path.name for path in machine.data.glob("spool/*")) == ["dropped", "tally"]
    assert dropped(machine) == 1


def test_a_full_spool_drops_until_it_is_drained(machine):
    backlog = make_spool(machine) / "backlog.hook"
    with backlog.open("wb") as file:
        file.truncate(SPOOL_BYTES_MAX - MIB)
    for _ in range(4):
        run_hook(machine, payload=padded(MIB * 3 // 4))
    assert dropped(machine) == 2
    backlog.unlink()
    run_hook(machine)
    assert [len(body) for body in bodies(machine)] == [MIB * 3 // 4] * 2 + [len(EVENT)]
    assert dropped(machine) == 2


def test_the_number_of_files_is_bounded(machine):
    spool = make_spool(machine)
    for n in range(SPOOL_FILES_MAX - 1):
        if n % 1000 == 0:
            original = spool / f"{n}.hook"
            original.touch()
        else:
            os.link(original, f"{spool}/{n}.hook")
    for _ in range(3):
        run_hook(machine)
    names = os.listdir(spool)
    assert sum(name.endswith(".hook") for name in names) == SPOOL_FILES_MAX
    assert dropped(machine) == 2
    for name in names:
        os.unlink(f"{spool}/{name}")


def test_what_a_killed_hook_left_is_removed(machine):
    spool = make_spool(machine)
    (spool / "old.tmp").touch()
    os.utime(spool / "old.tmp", (0, 0))
    (spool / "in-progress.tmp").touch()
    run_hook(machine)
    assert [path.name for path in spool.glob("*.tmp")] == ["in-progress.tmp"]
