"""How the built-in store starts and ends, and how long it keeps data."""

import contextlib
import os
import random
import resource
import signal
import socket
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from builtin_store import stopped_store_fixture, store_fixture  # noqa: F401
from harness import free_port, is_running, wait_until
from harness.net import DEADLINE

TABLE = "CREATE TABLE t (ts TIMESTAMP TIME INDEX, s STRING FULLTEXT INDEX)"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"


def failure(store, command=None):
    """The exit status and the one line of a store that cannot start."""
    with store.spawn(command, stderr=subprocess.PIPE, text=True) as process:
        [line] = process.stderr.read().splitlines()
        assert line.startswith("Error: ")
        return process.wait(DEADLINE), line


def bytes_on_disk(store):
    return sum(path.stat().st_size for path in store.data.iterdir())


def insert_words(store, times):
    chance = random.Random(times[0])
    rows = ",".join(f"({ts}, '{chance.randbytes(500).hex(' ', 50)}')" for ts in times)
    return store.post(f"INSERT INTO t VALUES {rows}")


def test_an_acknowledged_write_survives_kill(store):
    store.run(TABLE)
    for ts in range(3):
        store.run(f"INSERT INTO t VALUES ({ts}, 'kept')")
        store.stop(signal.SIGKILL)
        assert store.start().value("SELECT count(*) FROM t") == ts + 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_one_private_file(store, how):
    store.run(f"{TABLE}; INSERT INTO t VALUES (1, 'kept'); SELECT * FROM t")
    assert stat.S_IMODE(store.data.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in store.data.iterdir()} == {0o600}
    assert store.stop(how) == 0
    assert sorted(path.name for path in store.data.iterdir()) == ["store.db", "store.lock"]
    assert store.start().rows("SELECT * FROM t") == [[1, "kept"]]


def test_a_signal_interrupts_a_query(store):
    with ThreadPoolExecutor() as pool:
        query = pool.submit(store.post, ENDLESS)
        wait_until(lambda: query.running() and store.value("SELECT 1"))
        assert store.stop() == 0
        assert isinstance(query.exception(), ConnectionError) or query.result().status == 503


def test_it_exits_with_stdin_in_the_middle_of_a_statement(store):
    with ThreadPoolExecutor() as pool:
        request = pool.submit(store.post, f"{TABLE}; {ENDLESS}")
        wait_until(lambda: store.rows("SHOW TABLES"))
        store.process.stdin.close()
        assert store.process.wait(DEADLINE) == 0
        assert isinstance(request.exception(), ConnectionError)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a parent's death")
def test_a_suspended_store_dies_with_its_parent(stopped_store):
    parent = "import subprocess, sys; p = subprocess.Popen(sys.argv[1:]); print(p.pid); p.wait()"
    command = [sys.executable, "-uc", parent, *stopped_store.command()]
    store = stopped_store.start(command, stdout=subprocess.PIPE)
    pid = int(store.process.stdout.readline())
    os.kill(pid, signal.SIGSTOP)
    store.stop(signal.SIGKILL)
    wait_until(lambda: not is_running(pid), "the store to die")


def test_one_store_for_each_data_home(store):
    status, line = failure(store, store.command(port=free_port()))
    assert status == 1 and "another store" in line
    assert store.value("SELECT 1") == 1


def test_a_busy_port_is_named(stopped_store):
    with socket.create_server(("127.0.0.1", stopped_store.port)):
        status, line = failure(stopped_store)
    assert status == 1 and str(stopped_store.port) in line


@pytest.mark.parametrize("users", ["", "writer\n", "writer:r0=aa11\n"])
def test_a_bad_users_file_does_not_open_the_store(stopped_store, users):
    stopped_store.users.write_text(users)
    status, line = failure(stopped_store)
    assert status == 1 and str(stopped_store.users) in line


def test_a_newer_format_is_refused_and_left_alone(store):
    store.stop()
    file = store.data / "store.db"
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    status, line = failure(store)
    assert status == 3 and "format 99" in line
    assert file.read_bytes() == before


def test_a_busy_database_is_worth_retrying(store):
    store.run(TABLE)
    with contextlib.closing(sqlite3.connect(store.data / "store.db", timeout=DEADLINE)) as db:
        db.execute("BEGIN IMMEDIATE")
        reply = store.post("INSERT INTO t VALUES (1, 'x')")
        assert (reply.status, reply.json()["code"]) == (503, 5000)
        assert store.value("SELECT count(*) FROM t") == 0
    assert store.run("INSERT INTO t VALUES (1, 'x')") == {"affectedrows": 1}


def test_a_full_disk_is_worth_retrying(stopped_store):
    store = stopped_store.start(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    )
    store.run(f"{TABLE}; INSERT INTO t VALUES (0, 'kept')")
    reply = insert_words(store, range(1, 2000))
    assert (reply.status, reply.json()["code"]) == (503, 5000)
    store.run("INSERT INTO t VALUES (1, 'fits')")
    assert store.rows("SELECT s FROM t ORDER BY ts") == [["kept"], ["fits"]]


def test_ttl_is_the_tables_own_or_the_databases_in_any_unit(store):
    now = int(time.time())
    tables = {
        "seconds": (0, "", 1),
        "nanos": (9, "WITH ('append_mode' = 'true')", 1),
        "forever": (3, "WITH ('ttl' = 'forever')", 3),
        "longer": (6, "WITH ('ttl' = '1w 3d')", 2),
    }
    for name, (digits, options, _) in tables.items():
        store.run(f"CREATE TABLE {name} (ts TIMESTAMP({digits}) TIME INDEX) {options}")
        rows = ",".join(f"({(now - days * 86400) * 10**digits})" for days in (0, 9, 11))
        store.run(f"INSERT INTO {name} VALUES {rows}")
    store.run("ALTER DATABASE public SET 'ttl' = '1d'")
    kept = {name: count for name, (_, _, count) in tables.items()}
    wait_until(lambda: {name: store.value(f"SELECT count(*) FROM {name}") for name in kept} == kept)


def test_rows_expire_as_time_passes(store):
    store.run(f"{TABLE} WITH ('ttl' = '1s')")
    store.run("INSERT INTO t VALUES (now(), 'brief'), ('2999-01-01T00:00:00Z', 'future')")
    wait_until(lambda: store.rows("SELECT s FROM t") == [["future"]])


def test_rows_expire_at_start(store):
    store.run(f"{TABLE} WITH ('ttl' = '60d'); INSERT INTO t VALUES (1, 'old')")
    wait_until(lambda: store.rows("SELECT s FROM t") == [], "the sweep that a new TTL starts")
    store.run("INSERT INTO t VALUES (2, 'old')")
    assert store.rows("SELECT s FROM t") == [["old"]]
    store.stop()
    store.start()
    wait_until(lambda: store.rows("SELECT s FROM t") == [])


def test_no_piece_of_an_expired_row_stays_in_a_page_that_others_use(store):
    def is_on_disk(text):
        with contextlib.suppress(FileNotFoundError):
            return any(text in path.read_bytes() for path in store.data.iterdir())
        return True

    store.run(TABLE)
    now_ms = int(time.time()) * 1000
    rows = [
        f"({n}, '{'zqxold ' * (1 + n * 37 % 400)}'), ({now_ms + n}, '{'zqxnew ' * 12}')"
        for n in range(1000)
    ]
    store.run(f"INSERT INTO t VALUES {','.join(rows)}")
    store.run("ALTER TABLE t SET 'ttl' = '1d'")
    wait_until(lambda: not is_on_disk(b"zqxold"), "the text to leave")
    assert store.value("SELECT count(*) FROM \"_tma1_text.t.s\"('zqxnew')") == 1000


def test_expired_text_leaves_the_disk(store):
    store.run(f"{TABLE}; INSERT INTO t VALUES (now(), 'recent')")
    for start in range(0, 2500, 500):
        assert insert_words(store, range(start, start + 500)).status == 200
    assert bytes_on_disk(store) > 3_000_000
    store.run("ALTER TABLE t SET 'ttl' = '1d'")
    wait_until(lambda: bytes_on_disk(store) < 200_000, "the file to shrink")
    assert store.value("SELECT count(*) FROM \"_tma1_text.t.s\"('recent')") == 1
    assert store.rows("SELECT s FROM t") == [["recent"]]
