"""What the built-in store refuses: web pages, writes by a reader, and too much."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from builtin_store import READER, WRITER, form_headers, stopped_store_fixture, store_fixture  # noqa: F401
from harness import http

TABLE = "CREATE TABLE t (ts TIMESTAMP TIME INDEX)"
NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def test_web_pages_are_refused(store):
    for headers in (
        {"Host": "example.test"},
        {"Host": f"localhost.example.test:{store.port}"},
        {"Origin": f"http://127.0.0.1:{store.port}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert store.post(TABLE, headers=headers).status == 403
        assert http(store.port, "GET", "/health", headers=headers).status == 403
    assert store.rows("SHOW TABLES") == []
    for host in ("localhost", f"LOCALHOST:{store.port}", f"[::1]:{store.port}"):
        assert store.post("SELECT 1", headers={"Host": host}).status == 200


def test_only_the_whole_password_counts(store):
    for login in ("writer:", "writer:aa1", "writer:aa11aa11", "writer:bb22"):
        assert store.code("SELECT 1", login) == 7002


@pytest.mark.parametrize("user", [READER, WRITER])
def test_a_query_can_only_read(store, user):
    store.run(f"{TABLE}; INSERT INTO t VALUES (1)")
    other = store.root / "other.db"
    for sql in (
        "WITH x AS (SELECT 1) DELETE FROM t",
        "WITH x AS (SELECT 1) UPDATE t SET ts = 2",
        "WITH x AS (SELECT 1) UPDATE sqlite_master SET sql = ''",
        "WITH x AS (SELECT 2) INSERT INTO t SELECT * FROM x",
        "EXPLAIN ANALYZE DELETE FROM t",
        f"ATTACH '{other}' AS other",
        f"VACUUM INTO '{other}'",
        "PRAGMA user_version = 9",
        "SELECT * FROM pragma_database_list",
        f"SELECT load_extension('{other}')",
        "SELECT fts3_tokenizer('simple')",
        "BEGIN",
    ):
        assert store.post(sql, user).status in (400, 403), sql
    assert store.rows("SELECT * FROM t") == [[1]]
    assert not other.exists()


def test_a_reader_cannot_write(store):
    store.run(f"{TABLE}; INSERT INTO t VALUES (1)")
    for sql in (
        "INSERT INTO t VALUES (2)",
        "/* ; */ delete from t",
        "SELECT ';'; TRUNCATE t",
        "ALTER DATABASE public SET 'ttl' = '1s'",
    ):
        assert store.code(sql, READER) == 7006
    assert store.rows("SELECT * FROM t", READER) == [[1]]


def test_a_slow_statement_times_out(store):
    store.run(f"{TABLE}; INSERT INTO t VALUES (1)")
    endless = NUMBERS + "SELECT max(i) FROM n"
    for sql in (endless, f"DELETE FROM t WHERE ts < ({endless})", f"INSERT INTO t {endless}"):
        reply = store.post(sql, headers={"x-greptime-timeout": "100ms"})
        assert (reply.status, reply.body) == (408, b"")
    store.run("INSERT INTO t VALUES (2)")
    assert store.value("SELECT count(*) FROM t") == 2


def test_a_slow_query_holds_up_nothing_else(store):
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(store.post, NUMBERS + "SELECT max(i) FROM n")
        store.run(f"{TABLE}; INSERT INTO t VALUES (1)")
        assert store.rows("SELECT * FROM t") == [[1]]
        assert not slow.done()
        assert store.stop() == 0


def test_a_limit_ends_an_endless_result(store):
    reply = store.post(NUMBERS + "SELECT i FROM n", target="/v1/sql?limit=2")
    assert reply.json()["output"][0]["records"]["rows"] == [[1], [2]]


def test_too_much_is_refused(store):
    result = store.post(NUMBERS + f"SELECT '{'x' * 500_000}' FROM n")
    assert result.status == 400 and "64 MiB" in result.json()["error"]
    assert store.code("SELECT zeroblob(1000000000)") == 1004
    assert store.post("SELECT " + "(" * 5000 + "1" + ")" * 5000).status == 400
    columns = "".join(f", c{i} INT" for i in range(1900))
    assert store.code(f"CREATE TABLE wide (ts TIMESTAMP TIME INDEX{columns})") == 1004
    body = b"sql=" + b"x" * (64 << 20)
    assert http(store.port, "POST", "/v1/sql", body, form_headers(WRITER)).status == 413
    assert store.value("SELECT 1") == 1
