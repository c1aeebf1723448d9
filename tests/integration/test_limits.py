"""Past each limit of docs/reliability.md comes a refusal, from a daemon that is ended if it takes
more memory or CPU time than refusing needs."""

import json
import resource
import socket
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest
from harness import Machine
from harness.net import DEADLINE

MIB = 1 << 20
MEMORY_MB = 400
CPU_SECONDS = 60


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("capped"))
    machine.env["ASAN_OPTIONS"] += f":quarantine_size_mb=1:hard_rss_limit_mb={MEMORY_MB}"
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 1024), hard))
    try:
        machine.start()
        if hasattr(resource, "prlimit"):
            for pid in (machine.process.pid, machine.status()["store_pid"]):
                resource.prlimit(pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        yield machine
        assert machine.status()["restarts"] == 0
    finally:
        faults = machine.close()
    assert not faults, "\n".join(faults)


def connect(machine, sent=""):
    client = socket.create_connection(("127.0.0.1", machine.port), DEADLINE)
    client.sendall(sent.encode())
    return client


def head(route, length):
    fields = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {length}"
    return f"POST {route} HTTP/1.1\r\n{fields}\r\n\r\n"


def reply_on(client):
    with HTTPResponse(client) as reply:
        reply.begin()
        return reply.status, reply.read()


def event(session, **more):
    return {"session_id": session, "hook_event_name": "Notification", **more}


def nested(depth):
    return b'{"a":' * (depth - 1) + b"[]" + b"}" * (depth - 1)


@pytest.mark.parametrize("route", ["/v1/logs", "/api/query", "/api/settings"])
@pytest.mark.parametrize("length", [32 * MIB + 1, 1 << 60])
def test_a_large_body_is_refused_before_it_is_sent(capped, route, length):
    with connect(capped, head(route, length)) as client:
        assert reply_on(client) == (413, b'{"error":"the body is larger than 32 MiB"}')


def test_a_body_in_chunks_is_not_kept_past_the_limit(capped):
    reply = capped.http("POST", "/v1/logs", (bytes(MIB) for _ in range(MEMORY_MB + 50)))
    assert (reply.status, reply.json()["error"]) == (413, "the body is larger than 32 MiB")


def test_inflating_stops_at_the_limit(capped):
    # Each block repeats one byte 131,072 times, which makes 13 GB in all.
    block = ((1 << 17) << 3 | 2).to_bytes(3, "little") + b"\0"
    frame = b"\x28\xb5\x2f\xfd\x00\x38" + block * 100_000 + b"\x01\0\0"
    reply = capped.otlp("logs", frame, {"Content-Encoding": "zstd"})
    assert reply.status == 413
    assert "inflates to more than 32 MiB" in reply.json()["error"]


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/api/settings", {"llm_model": "x" * MIB}, 413, "larger than 1 MiB"),
        ("/api/settings", nested(100_000), 400, "nested too deeply"),
        ("/api/query", {"sql": "SELECT 1".ljust(MIB + 1)}, 413, "longer than 1 MiB"),
        ("/api/exec_query", {"sql": "SELECT 1".ljust(MIB + 1)}, 413, "longer than 1 MiB"),
        ("/api/query", nested(513), 400, "nested too deeply"),
        ("/api/query?" + "a" * 65536, {}, 431, "larger than 64 KiB"),
    ],
    ids=["settings", "deep-settings", "query", "tool", "deep-query", "address"],
)
def test_a_refusal_names_the_limit(capped, route, body, status, cause):
    reply = capped.http("POST", route, body, {"Content-Type": "application/json"})
    assert reply.status == status
    assert cause in reply.json()["error"]


def test_the_longest_statement_runs(capped):
    assert capped.query("SELECT 1 AS n".ljust(MIB)) == [{"n": 1}]


def test_an_endless_result_is_cut(capped):
    sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    reply = capped.http("POST", "/api/query", {"sql": sql, "row_limit": 10**9}).json()
    rows = reply["output"][0]["records"]["rows"]
    assert (reply["truncated"], len(rows), rows[-1]) == (True, 100_000, [100_000])


def test_a_hook_past_a_limit_is_answered_and_counted_as_dropped(capped, session):
    def with_depth(depth):
        return json.dumps(event(session)).encode()[:-1] + b',"a":' + nested(depth - 1) + b"}"

    capped.sync()
    before = capped.ingest()["dropped"]
    with connect(capped, head("/api/hooks", 32 * MIB + 1)) as client:
        assert reply_on(client) == (200, b"")
    capped.hook(with_depth(513))
    capped.hook(with_depth(512))
    capped.sync()
    assert capped.ingest()["dropped"] == before + 2
    assert len(capped.rows("tma1_hook_events", session, "ts")) == 1


def test_stalled_clients_hold_up_no_hook(capped, session):
    stalls = ["", "POST /api/ho", head("/v1/logs", 32 * MIB) + "{"]
    with ExitStack() as clients:
        streams = [clients.enter_context(capped.events()).reply.status for _ in range(65)]
        assert streams == [200] * 64 + [503]
        for i in range(520):
            clients.enter_context(connect(capped, stalls[i % len(stalls)]))
        slow_body = json.dumps(event(session, message="slow")).encode()
        slow = clients.enter_context(connect(capped, head("/api/hooks", len(slow_body))))
        slow.sendall(slow_body[:10])

        capped.hook(event(session, message="large", more="x" * MIB))

        # It was not ended to make way for that hook.
        slow.sendall(slow_body[10:])
        assert reply_on(slow)[0] == 200
    capped.sync()
    rows = capped.rows("tma1_hook_events", session, "message")
    assert sorted(row["message"] for row in rows) == ["large", "slow"]
