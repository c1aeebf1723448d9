"""A ledger that is lost or damaged is rebuilt: nothing counts twice, and what waited is kept."""

import os
import random
import signal
import sqlite3
from contextlib import closing

import pytest
from harness import new_id, wait_until
from harness.files import append, claude_path, claude_user
from harness.load import Load
from harness.stores import wait_status

PAGE_BYTES = 8192  # of a new ledger
DAMAGE_ROUNDS = int(os.environ.get("TMA1_TEST_FAULTS", "0")) // 10


def on_ledger(machine, sql, *values):
    with closing(sqlite3.connect(machine.data / "state.db")) as ledger, ledger:
        return ledger.execute(sql, values).fetchall()


def overwrite(machine, page):
    [(size,)] = on_ledger(machine, "PRAGMA page_size")
    with (machine.data / "state.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)


def ruin_table(machine, name):
    [(page,)] = on_ledger(machine, "SELECT rootpage FROM sqlite_schema WHERE name = ?", name)
    overwrite(machine, page)


def leave_rows_waiting(machine, load):
    """Ends with nothing running, and a round whose hooks and OTLP are in the ledger alone."""
    load.round()
    load.settle()
    store = machine.status()["store_pid"]
    os.kill(store, signal.SIGSTOP)
    load.round()
    assert load.export()
    machine.process.terminate()
    wait_until(lambda: not any((machine.data / "journal").iterdir()), "the journal to be read")
    os.kill(store, signal.SIGKILL)
    assert machine.process.wait() == 0


def is_set_aside(machine):
    kept = machine.data / "state.db.damaged"
    return kept.exists() and any(str(kept) in text for text in machine.status()["warnings"])


@pytest.mark.parametrize("table", ["meta", "calls", "outbox_by_destination"])
def test_what_waited_in_a_damaged_ledger_is_kept(daemon, table):
    load = Load(daemon)
    leave_rows_waiting(daemon, load)
    ruin_table(daemon, table)
    daemon.start()
    load.round()
    load.check()
    assert is_set_aside(daemon)
    assert on_ledger(daemon, "PRAGMA integrity_check") == [("ok",)]


def test_a_damaged_ledger_is_replaced_while_history_waits_for_room(daemon):
    load = Load(daemon)
    leave_rows_waiting(daemon, load)
    ruin_table(daemon, "meta")
    # The first slice of this fills over half of the queue, which pauses reading, but not all of it.
    daemon.env["TMA1_QUEUE_LIMIT_MB"] = "0.5"
    session = new_id()
    lines = [claude_user(session, "word " * 800, at, padding="x" * 100_000) for at in range(90)]
    append(claude_path(daemon.home, session), *lines)
    daemon.start().sync()
    assert len(daemon.rows("tma1_messages", session, "ts")) == len(lines)


def test_a_waiting_row_that_cannot_be_read_is_counted(daemon):
    load = Load(daemon)
    leave_rows_waiting(daemon, load)
    [(entries,)] = on_ledger(daemon, "SELECT count(*) FROM outbox")
    ruin_table(daemon, "outbox")
    daemon.start()
    load.settle()
    load.check_files()
    # A slow tma1-hook leaves a copy in the spool.
    assert load.missing_hooks() | {"hook_program-1"} == {"hook_program-1", "hook_http-1"}
    assert daemon.ingest()["dropped"] == entries
    assert is_set_aside(daemon)


def test_damage_under_a_running_daemon_and_a_file_that_is_no_database(daemon):
    load = Load(daemon)
    load.round()
    load.settle()
    on_ledger(daemon, "UPDATE sessions SET body = x'ffffffffffffffffffffffff'")
    load.round()
    load.check()
    assert is_set_aside(daemon)

    assert daemon.stop() == 0
    (daemon.data / "state.db").write_text("Not a database, but long enough to be read.\n" * 9)
    assert daemon.usage()["total"]["calls"] == 6
    assert (daemon.data / "state.db.damaged").read_text().startswith("Not a database")
    daemon.start()
    load.check()
    (daemon.data / "state.db.damaged").unlink()
    daemon.sync()
    assert daemon.status()["warnings"] == []


def test_a_ledger_lost_after_the_host_was_renamed_doubles_nothing(machine):
    machine.sync()
    on_ledger(machine, "UPDATE meta SET value = 'its-name-then' WHERE name = 'host'")
    load = Load(machine.start())
    load.round()
    load.settle()
    assert machine.stop() == 0
    (machine.data / "state.db").unlink()
    machine.start()
    load.round()
    load.check()
    assert machine.query("SELECT DISTINCT host FROM tma1_llm_calls") == [{"host": "its-name-then"}]


@pytest.mark.skipif(not DAMAGE_ROUNDS, reason="part of `tests/run --faults`")
@pytest.mark.builtin
def test_damage_anywhere_in_the_file(daemon):
    load, choice = Load(daemon), random.Random(os.environ.get("TMA1_TEST_SEED"))
    path, rebuilt = daemon.data / "state.db", 0
    for _ in range(DAMAGE_ROUNDS):
        assert daemon.stop() == 0
        pages = path.stat().st_size // PAGE_BYTES
        with path.open("r+b") as file:
            file.seek(choice.randrange(pages) * PAGE_BYTES)
            if choice.random() < 1 / 4:
                file.truncate()
            else:
                file.write(choice.choice([bytes(PAGE_BYTES), choice.randbytes(PAGE_BYTES)]))
        daemon.start(wait=False)
        wait_status(daemon, lambda status: status["status"] == "ok", "the daemon")
        load.round()
        load.check()
        rebuilt += is_set_aside(daemon)
        (daemon.data / "state.db.damaged").unlink(missing_ok=True)
    print(f"\nthe ledger was damaged {DAMAGE_ROUNDS} times, and rebuilt {rebuilt} times")
