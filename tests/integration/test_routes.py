"""Who may call the daemon, and what /api/query lets them do."""

import pytest
from harness import otlp

ROUTES = [
    ("GET", "/"),
    ("GET", "/no/such/page"),
    ("GET", "/health"),
    ("GET", "/status"),
    ("GET", "/api/usage"),
    ("GET", "/api/hooks/stream"),
    ("POST", "/api/hooks"),
    ("POST", "/api/query"),
    ("OPTIONS", "/api/query"),
    *[("POST", f"{p}/{s}") for p in ("/v1", "/v1/otlp/v1") for s in ("logs", "metrics", "traces")],
]


def query(machine, sql):
    return machine.http("POST", "/api/query", {"sql": sql})


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Host", "example.com"),
        ("Host", "example.com:{port}"),
        ("Host", "localhost.example.com:{port}"),
        ("Host", "127.0.0.1.example.com:{port}"),
        ("Origin", "http://example.com:{port}"),
        ("Origin", "http://localhost.example.com:{port}"),
        ("Origin", "http://localhost:{port}.example.com"),
        ("Origin", "http://localhost:{port}0"),
        ("Origin", "http://localhost"),
        ("Origin", "null"),
    ],
)
def test_a_foreign_caller_is_refused_on_every_route(shared, session, header, value):
    body = {"sql": "SELECT 1", "session_id": session, "hook_event_name": "Stop"}
    body |= otlp.logs("shop", otlp.log_record(session, {}))
    headers = {header: value.format(port=shared.port)}
    for method, target in ROUTES:
        reply = shared.http(method, target, body if method == "POST" else None, headers)
        assert reply.status == 403, target
        assert header.lower() in reply.json()["error"].lower()
        assert "Access-Control-Allow-Origin" not in reply.headers
    shared.sync()
    assert shared.rows("tma1_hook_events", session) == []


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1", "[::1]"])
def test_our_own_pages_are_served(shared, name):
    headers = {"Host": f"{name}:{shared.port}", "Origin": f"http://{name}:{shared.port}"}
    assert shared.http("GET", "/health", headers=headers).json() == {"status": "ok"}
    assert shared.http("POST", "/api/query", {"sql": "SELECT 1"}, headers).status == 200


def test_status(shared):
    shared.sync()
    status = shared.status()
    assert (status["status"], status["greptimedb"]) == ("ok", "running")
    assert status["dashboard"] == f"http://localhost:{shared.port}"
    assert (status["engine"], status["restarts"]) == (shared.env["TMA1_ENGINE"], 0)
    assert status["data_dir"] == str(shared.data)
    assert status["store_pid"] not in (0, shared.process.pid)
    for name in ("files_pending", "queued_rows", "skipped_lines", "dropped"):
        assert status["ingest"][name] == 0


def test_the_reply_is_the_sql_envelope(shared):
    reply = query(shared, "SELECT 1 AS one, 'it''s; DROP' AS words").json()
    [output] = reply["output"]
    assert output["records"]["rows"] == [[1, "it's; DROP"]]
    columns = output["records"]["schema"]["column_schemas"]
    assert [(c["name"], c["data_type"][:3]) for c in columns] == [("one", "Int"), ("words", "Str")]
    assert reply["execution_time_ms"] >= 0

    failed = query(shared, "SELECT * FROM no_such_table")
    assert failed.status == 400
    assert failed.json()["code"] > 0 and "no_such_table" in failed.json()["error"]


@pytest.mark.parametrize(
    "sql",
    [
        "  select 1 ;",
        "-- a note\n/* another */ SELECT 1",
        "WITH one AS (SELECT 1 AS n) SELECT n FROM one",
        "SHOW TABLES",
        "DESCRIBE tma1_messages",
        "EXPLAIN SELECT * FROM tma1_messages",
        "SELECT table_name FROM information_schema.tables",
    ],
)
def test_reading_statements_run(shared, sql):
    assert shared.query(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM tma1_hook_events",
        "DROP TABLE tma1_hook_events",
        "TRUNCATE TABLE tma1_hook_events",
        "UPDATE tma1_hook_events SET session_id = ''",
        "INSERT INTO tma1_hook_events (ts) VALUES (1)",
        "ALTER DATABASE public SET 'ttl' = '1s'",
        "CREATE TABLE mine (ts TIMESTAMP TIME INDEX)",
        "SELECT 1; DELETE FROM tma1_hook_events",
        "/* SELECT */ DELETE FROM tma1_hook_events",
        "WITH one AS (SELECT 1) DELETE FROM tma1_hook_events",
        "EXPLAIN ANALYZE DELETE FROM tma1_hook_events",
        "PRAGMA query_only = 0",
    ],
)
def test_other_statements_are_refused(shared, session, sql):
    shared.hook({"session_id": session, "hook_event_name": "Stop"})
    shared.sync()
    reply = query(shared, sql)
    assert reply.status == 400 and reply.json()["error"]
    assert len(shared.rows("tma1_hook_events", session)) == 1


def test_a_broken_query_request_is_told_why(shared):
    for body, cause in (("{", "json"), ({}, "sql"), ({"sql": 5}, "sql"), ({"sql": ""}, "")):
        reply = shared.http("POST", "/api/query", body)
        assert reply.status == 400 and cause in reply.json()["error"].lower(), body
    for method, target in (("GET", "/api/query"), ("GET", "/api/hooks"), ("POST", "/status")):
        reply = shared.http(method, target)
        assert reply.status == 405 and reply.json()["error"]
    assert shared.http("GET", "/api/no-such-route").status == 404
