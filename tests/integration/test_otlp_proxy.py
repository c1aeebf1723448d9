"""The ways an OTLP request can arrive, and what its sender is told."""

import gzip
import json
import socket

import pytest
from harness import otlp
from harness.net import DEADLINE

JSON = {"Content-Type": "application/json"}
PROTOBUF = {"Content-Type": "application/x-protobuf"}
GZIP = {"Content-Encoding": "gzip"}


def field(number, content):
    """A length-delimited protobuf field of less than 128 bytes."""
    return bytes([number << 3 | 2, len(content)]) + content


def log_as_protobuf(text):
    record = b"\x09" + int(otlp.nanos(0)).to_bytes(8, "little") + field(5, field(1, text.encode()))
    return field(1, field(2, field(2, record)))


def log_as_json(text):
    return json.dumps(otlp.logs("shop", otlp.log_record(text, {}))).encode()


def stored_logs(machine, text):
    machine.sync()
    return machine.count("opentelemetry_logs", f"body = '{text}'")


@pytest.mark.parametrize("prefix", ["/v1", "/v1/otlp/v1"])
def test_each_signal_reaches_its_raw_table(shared, session, prefix):
    span = otlp.span(session, {"cart.items": 3}, seconds=2)
    counter = otlp.counter("shop.orders", 7, {"till.id": session}, 0, 1, cumulative=True)
    for signal, body in (
        ("traces", otlp.traces("shop", span)),
        ("metrics", otlp.metrics("shop", counter)),
        ("logs", otlp.logs("shop", otlp.log_record(session, {"till.id": "t1"}))),
    ):
        reply = shared.http("POST", f"{prefix}/{signal}", body)
        assert (reply.status, reply.headers.get_content_type()) == (200, "application/json")
        assert not reply.json().get("partialSuccess")
    shared.sync()

    [row] = shared.query(f"SELECT * FROM opentelemetry_traces WHERE span_name = '{session}'")
    assert (row["trace_id"], row["service_name"]) == (span["traceId"], "shop")
    assert (row["duration_nano"], row["span_attributes.cart.items"]) == (2 * 10**9, 3)
    points = f"SELECT greptime_value FROM shop_orders_total WHERE till_id = '{session}'"
    assert shared.query(points) == [{"greptime_value": 7}]
    till = """json_get_string(log_attributes, '$."till.id"') AS till"""
    logs = f"SELECT {till} FROM opentelemetry_logs WHERE body = '{session}'"
    assert shared.query(logs) == [{"till": "t1"}]


@pytest.mark.parametrize("chunked", [False, True], ids=["whole", "chunked"])
@pytest.mark.parametrize("packed", [False, True], ids=["plain", "gzip"])
@pytest.mark.parametrize("form", ["json", "protobuf"])
def test_encodings(shared, session, form, packed, chunked):
    build, headers = (log_as_json, JSON) if form == "json" else (log_as_protobuf, PROTOBUF)
    body = build(session)
    if packed:
        body, headers = gzip.compress(body), {**headers, **GZIP}
    if chunked:
        body = iter([body[start : start + 7] for start in range(0, len(body), 7)])
    assert shared.http("POST", "/v1/logs", body, headers).status == 200
    assert stored_logs(shared, session) == 1


def test_a_sender_that_expects_100_continue(shared, session):
    body = log_as_protobuf(session)
    head = (
        f"POST /v1/logs HTTP/1.1\r\nHost: localhost:{shared.port}\r\nExpect: 100-continue\r\n"
        f"Content-Type: application/x-protobuf\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with (
        socket.create_connection(("127.0.0.1", shared.port), DEADLINE) as connection,
        connection.makefile("rb") as replies,
    ):
        connection.sendall(head.encode())
        assert replies.readline().startswith(b"HTTP/1.1 100")
        assert replies.readline() == b"\r\n"
        connection.sendall(body)
        assert replies.readline().startswith(b"HTTP/1.1 200")
    assert stored_logs(shared, session) == 1


BAD_REQUESTS = {
    "cut-json": (b'{"resourceLogs": [', JSON, 400, "json"),
    "wrong-type": (b'{"resourceLogs": 5}', JSON, 400, "resource"),
    "deep-json": (b"[" * 99999, JSON, 400, "json"),
    "cut-protobuf": (log_as_protobuf("cut")[:-2], PROTOBUF, 400, "protobuf"),
    "not-gzip": (b"plain words", {**PROTOBUF, **GZIP}, 400, "gzip"),
    "cut-gzip": (gzip.compress(log_as_json("cut"))[:-9], {**JSON, **GZIP}, 400, "gzip"),
    "unknown-encoding": (b"x", {**PROTOBUF, "Content-Encoding": "rot13"}, 415, "rot13"),
    "inflates-too-far": (gzip.compress(bytes(40 << 20), 1), {**PROTOBUF, **GZIP}, 413, "32"),
}


@pytest.mark.parametrize("case", BAD_REQUESTS)
def test_a_bad_request_is_told_why_and_blocks_no_other(shared, session, case):
    body, headers, status, cause = BAD_REQUESTS[case]
    reply = shared.http("POST", "/v1/logs", body, headers)
    assert reply.status == status
    assert cause.encode() in reply.body.lower()
    assert shared.otlp("logs", log_as_protobuf(session)).status == 200
    assert stored_logs(shared, session) == 1


def test_empty_requests_are_accepted_and_other_methods_are_not(shared):
    for signal in ("logs", "metrics", "traces"):
        assert shared.otlp(signal, b"").status == 200
        assert shared.otlp(signal, {}).status == 200
        assert shared.http("GET", f"/v1/{signal}").status == 405


def test_a_span_that_the_store_refuses_is_counted(daemon):
    for sizes in ([1], [2, "large", 3], [4]):
        spans = [otlp.span("order", {"size": size}) for size in sizes]
        assert daemon.otlp("traces", otlp.traces("shop", *spans)).status == 200
        daemon.sync()
    rows = daemon.query('SELECT "span_attributes.size" AS size FROM opentelemetry_traces')
    assert sorted(row["size"] for row in rows) == [1, 2, 3, 4]
    assert daemon.ingest()["dropped"] == 1
