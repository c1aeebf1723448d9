"""Reading another program's SQLite database, with OpenCode's as the example."""

import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import wait_until
from harness.opencode import FOLDER, START_MS, Database, reply


@pytest.fixture
def new_database(shared, session):
    """Each is a database of its own in the shared home, and is removed afterwards."""
    made = []

    def make(journal="WAL"):
        path = shared.home / FOLDER / f"opencode-{session}-{len(made)} #?%.db"
        made.append(Database(path, journal))
        return made[-1]

    yield make
    for database in made:
        database.db.close()
        database.path.unlink()


def calls_of(machine, session):
    rows = machine.rows("tma1_llm_calls", session, "input_tokens, output_tokens")
    return [tuple(row.values()) for row in rows]


def files_beside(database):
    found = database.path.parent.iterdir()
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


def warnings_about(machine, path):
    """The lines of `tma1 status` and of the log that name it."""
    machine.sync()
    status = machine.run("status", check=False)
    texts = (status.stdout + status.stderr, machine.log.read_text())
    return tuple([line for line in text.splitlines() if path.name in line] for text in texts)


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_rows_that_change_in_place_are_followed_live(shared, new_database, journal):
    database = new_database(journal)
    session = database.session()
    message = database.message(session, reply(None))
    state = {"status": "running", "input": {"command": "make"}, "time": {"start": START_MS + 5}}
    tool = {"type": "tool", "tool": "bash", "callID": f"call_{session}", "state": state}
    part = database.part(session, message, tool)

    def outcomes():
        return [row["outcome"] for row in shared.rows("tma1_tool_calls", session)]

    wait_until(lambda: outcomes() == ["running"], "the tool call")
    assert calls_of(shared, session) == []
    state.update(status="completed", output="no rule", metadata={"exit": 2})
    database.part(session, message, tool, id=part)
    database.message(session, reply((100, 7, 3)), id=message)
    wait_until(lambda: outcomes() == ["failed"], "its end")
    wait_until(lambda: calls_of(shared, session) == [(100, 10)], "the tokens")
    shared.sync()
    assert shared.count("tma1_messages", f"session_id = '{session}'") == 3


def test_a_row_that_changes_twice_in_a_millisecond(shared, new_database):
    database = new_database()
    session = database.session()
    # An hour ahead, so that the row is still new however long this takes.
    instant = database.clock = int(time.time() + 3600) * 1000
    message = database.message(session, reply(None))
    assert shared.spent(session) == (0, 0, 0)
    database.clock = instant
    database.message(session, reply((100, 7, 0)), id=message)
    assert shared.spent(session) == (1, 100, 7)


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_the_writer_is_never_blocked_and_nothing_is_lost(shared, new_database, journal):
    database = new_database(journal)
    session = database.session()
    pool, syncs = ThreadPoolExecutor(), []
    for number in range(1, 301):
        database.message(session, reply((number, 1, 0), at=number))
        if number % 7 == 0:
            assert database.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
        # The daemon reads while the next rows are written.
        if number % 30 == 0:
            syncs.append(pool.submit(shared.sync))
    assert all(sync.exception() is None for sync in syncs)
    pool.shutdown()
    assert shared.spent(session) == (300, 300 * 301 // 2, 300)


def test_nothing_is_created_beside_a_closed_database(shared, new_database):
    database = new_database()
    session = database.session()
    database.message(session, reply((5, 1, 0)))
    database.db.close()
    before = files_beside(database)
    assert list(before) == [database.path.name]
    assert shared.spent(session) == (1, 5, 1)
    assert files_beside(database) == before


def test_a_log_left_without_its_index_is_read_and_left_alone(shared, new_database):
    database, live = new_database(), Database(shared.root / "elsewhere.db")
    database.db.close()
    session = live.session()
    live.message(session, reply((9, 1, 0)))
    log = database.path.with_name(f"{database.path.name}-wal")
    shutil.copyfile(f"{live.path}-wal", log)
    live.db.close()
    before = files_beside(database)
    assert shared.spent(session) == (1, 9, 1)
    assert files_beside(database) == before
    log.unlink()


def test_an_unchanged_database_is_not_read_again(shared, new_database):
    database = new_database()
    session = database.session()
    message = database.message(session, reply((5, 1, 0)))
    database.db.execute("BEGIN")
    for number in range(100):
        database.part(session, message, {"type": "text", "text": f"{number} " + "x" * 100_000})
    database.db.execute("COMMIT")
    shared.sync()
    assert shared.count("tma1_messages", f"session_id = '{session}'") == 101
    before = shared.ingest()["bytes_read"]
    shared.sync()
    assert shared.ingest()["bytes_read"] == before
    database.part(session, message, {"type": "text", "text": "one more"})
    shared.sync()
    assert 0 < shared.ingest()["bytes_read"] - before < 10_000


def test_a_view_cannot_lead_to_another_table(shared, new_database):
    database = new_database()
    session = database.session()
    database.db.executescript(
        "BEGIN; CREATE TABLE secrets AS SELECT * FROM message; DROP TABLE message;"
        "CREATE VIEW message AS SELECT * FROM secrets; COMMIT"
    )
    database.db.execute(
        "INSERT INTO secrets VALUES ('m', ?, 1, 1, ?)",
        (session, '{"role": "assistant", "tokens": {"input": 1}}'),
    )
    (warning,), _ = warnings_about(shared, database.path)
    assert "prohibited" in warning
    assert calls_of(shared, session) == []


def test_a_lock_is_reported_once_and_waited_out(shared, new_database):
    database, healthy = new_database("DELETE"), new_database()
    database.db.execute("BEGIN EXCLUSIVE")
    session, other = database.session(), healthy.session()
    database.message(session, reply((5, 1, 0)))
    healthy.message(other, reply((7, 1, 0), at=2))
    database.path.touch()
    assert shared.spent(session, other) == [(0, 0, 0), (1, 7, 1)]
    (warning,), (logged,) = warnings_about(shared, database.path)
    assert "locked" in warning
    assert "locked" in logged
    database.db.execute("COMMIT")
    wait_until(lambda: calls_of(shared, session) == [(5, 1)], "the call")
    assert warnings_about(shared, database.path) == ([], [logged])


def test_a_commit_that_a_crash_cut_short_is_not_counted(shared, new_database):
    database, live = new_database("DELETE"), Database(shared.root / "crashing.db", "DELETE")
    database.db.close()
    session = live.session()
    message = live.message(session, reply((5, 1, 0)))
    live.db.executescript("PRAGMA cache_size = 1; BEGIN")
    live.message(session, reply((9, 1, 0)), id=message)
    live.part(session, message, {"type": "text", "text": "x" * 200_000})
    shutil.copyfile(f"{live.path}-journal", f"{database.path}-journal")
    shutil.copyfile(live.path, database.path)
    live.db.close()
    (warning,), _ = warnings_about(shared, database.path)
    assert "cut short" in warning
    assert calls_of(shared, session) == []
    database.db = sqlite3.connect(database.path)
    database.db.execute("SELECT * FROM session").fetchall()
    assert shared.spent(session) == (1, 5, 1)


def overwrite(database):
    database.path.write_bytes(b"not a database\n" * 100)


def cut_short(database):
    content = database.path.read_bytes()
    database.path.write_bytes(content[: len(content) // 2])


def rename_table(database):
    with sqlite3.connect(database.path) as writer:
        writer.execute("ALTER TABLE message RENAME TO message_v9")
    writer.close()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(overwrite, "not a database"), (cut_short, "malformed"), (rename_table, "version is unknown")],
)
def test_a_bad_database_is_reported_once_and_harms_no_other(shared, new_database, damage, cause):
    database, healthy = new_database(), new_database()
    database.db.close()
    _, earlier = warnings_about(shared, database.path)
    damage(database)
    session = healthy.session()
    healthy.message(session, reply((7, 1, 0)))
    assert shared.spent(session) == (1, 7, 1)
    (warning,), logged = warnings_about(shared, database.path)
    assert cause in warning
    assert len(logged) == len(earlier) + 1


def test_a_damaged_row_is_skipped_and_counted(shared, new_database):
    database = new_database()
    shared.sync()
    before = shared.ingest()["skipped_lines"]
    session = database.session()
    database.put("message", session_id=session, data='{"role": "assis')
    database.message(session, reply((7, 1, 0)))
    shared.sync()
    assert calls_of(shared, session) == [(7, 1)]
    assert shared.ingest()["skipped_lines"] == before + 1


@pytest.mark.parametrize(
    ("variable", "value", "path"),
    [
        ("XDG_DATA_HOME", "data", "data/opencode/opencode.db"),
        ("OPENCODE_DB", "kept/mine.db", "kept/mine.db"),
    ],
)
def test_a_variable_moves_the_database(machine, variable, value, path):
    sessions = []
    for place in (path, "kept/unrelated.db"):
        database = Database(machine.root / place)
        sessions.append(database.session())
        database.message(sessions[-1], reply((7, 1, 0)))
        database.db.close()
    machine.env[variable] = str(machine.root / value)
    assert machine.spent(*sessions) == [(1, 7, 1), (0, 0, 0)]
