"""The observation docket, through the MCP server and the command, mostly with no daemon."""

import json
import os
import pty
import sqlite3
import subprocess
from collections import Counter
from contextlib import ExitStack, closing

import pytest
from harness import new_id
from harness.knowledge import Owner, Session, repository
from harness.machine import BUILD
from harness.mcp import Mcp, request, text_of, tool_call
from harness.net import DEADLINE

COLUMNS = [
    "id",
    "recorded_at",
    "agent",
    "session",
    "observation",
    "class",
    "scope_kind",
    "scope_ref",
    "subject",
]
FROZEN = "2026-01-02T03:04:05.678Z"
PLAIN = {"observation": "It broke", "class": "bug", "scope_ref": "acme/shop"}


def docket(machine, *args, **more):
    return json.loads(machine.run("docket", *args, "--json", **more).stdout)


def add(machine, text="It broke"):
    return docket(machine, "add", text, "--class", "bug", "--repo", "acme/shop")["id"]


def refusal(machine, *args):
    result = machine.run("docket", *args, check=False)
    assert result.returncode == 1
    return result.stderr


def sql(path, statement, *rows):
    with closing(sqlite3.connect(path)) as db, db:
        return (db.executemany(statement, rows) if rows else db.execute(statement)).fetchall()


def fill(machine, rows):
    """Adds (recorded_at, observation, class, scope_kind, scope_ref) behind one real row."""
    first = add(machine)
    values = [(f"{n:026d}", *row) for n, row in enumerate(rows)]
    insert = "INSERT INTO observations VALUES (?, ?, '', '', ?, ?, ?, ?, '')"
    sql(machine.data / "docket.db", insert, *values)
    return [first, *(row[0] for row in reversed(values))]


def review(mcp, **arguments):
    return mcp.call("list", what="observations", **arguments)


def test_a_record_is_normalised_masked_and_attributed(machine):
    project = repository(machine)
    project.git("remote", "add", "origin", "git@example.com:Acme/Shop.git")
    key = "sk-ant-api03-" + "aB3" * 20
    given = {"observation": f" It printed {key} \n", "class": " Flaky-É ", "subject": " src/A.c "}
    with Mcp(machine, cwd=project.path) as mcp:
        assert review(mcp) == {
            "class_counts": {},
            "total": 0,
            "observations": [],
            "truncated": False,
        }
        assert not machine.data.exists()
        mcp.ask(request(1, "initialize", {"clientInfo": {"name": "Some Editor"}}))
        made = mcp.call("observe", {"sessionId": "s-1"}, **given)
        [row] = review(mcp)["observations"]
    assert list(made) == ["id", "recorded_at"]
    assert row.pop("observation").startswith("It printed ")
    assert row == made | {
        "agent": "Some Editor",
        "session": "s-1",
        "class": "flaky-é",
        "scope_kind": "project",
        "scope_ref": "acme/shop",
        "subject": "src/A.c",
    }
    assert [path.name for path in machine.data.iterdir()] == ["docket.db"]
    assert b"aB3aB3aB3" not in (machine.data / "docket.db").read_bytes()
    assert (machine.data / "docket.db").stat().st_mode & 0o777 == 0o600


def test_the_repository_is_named_by_its_remote_or_folder(machine):
    project = repository(machine, name="Local")
    project.git("worktree", "add", project.path.parent / "branch")
    remotes = {
        "https://me:hunter2@example.com/group/Sub/web.git/": "sub/web",
        "ssh://git@example.com:22/acme/api": "acme/api",
        "example.com:solo.git": "solo",
        "/srv/git/other.git": "local",
    }
    with Mcp(machine, cwd=project.path.parent / "branch") as mcp:
        mcp.call("observe", **PLAIN | {"scope_ref": None})
        for url in remotes:
            project.git("config", "remote.origin.url", url)
            mcp.call("observe", **PLAIN | {"scope_ref": " "})
        mcp.call("observe", **PLAIN | {"scope_ref": None, "project": "Elsewhere"})
        found = [row["scope_ref"] for row in reversed(review(mcp)["observations"])]
    assert found == ["local", *remotes.values(), "elsewhere"]


def test_the_exact_refusals(machine):
    refused = [
        ({"observation": " \n"}, "'observation' is required"),
        ({"class": "\t"}, "'class' is required"),
        ({"scope_kind": "team"}, "the choices are project, user"),
        ({"scope_ref": ""}, "give 'scope_ref'"),
    ]
    accepted = [
        {},
        {},
        {"scope_kind": " USER ", "scope_ref": None},
        {"scope_ref": "no slash"},
        {"class": "c" * 5000, "subject": "../../x"},
        {"observation": "é" * 100_000},
        {"observation": "'); DROP TABLE observations; --\0\x1b[2J"},
    ]
    with Mcp(machine) as mcp:
        for change, cause in refused:
            assert cause in mcp.refusal("observe", **PLAIN | change)
        assert not machine.data.exists()
        ids = [mcp.call("observe", **PLAIN | change)["id"] for change in accepted]
        found = review(mcp)
    assert [row["id"] for row in found["observations"]] == ids[::-1]
    long = found["observations"][1]
    assert (long["observation"], long["observation_truncated"]) == ("é" * 500, True)
    assert (found["total"], found["class_counts_truncated"]) == (7, True)
    longest = "SELECT max(length(observation)) FROM observations"
    assert sql(machine.data / "docket.db", longest) == [(100_000,)]
    assert "\x1b" not in machine.run("docket").stdout


def test_the_exact_columns_and_that_rows_cannot_change(machine):
    add(machine)
    path = machine.data / "docket.db"
    assert [row[1] for row in sql(path, "PRAGMA table_info(observations)")] == COLUMNS
    [(created,)] = sql(path, "SELECT sql FROM sqlite_master WHERE name = 'observations'")
    assert created.endswith("STRICT")
    assert "CHECK" not in created
    for change in ("UPDATE observations SET class = 'x'", "DELETE FROM observations"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            sql(path, change)
    sql(path, "PRAGMA user_version = 2")
    assert "version 2 and this release reads up to 1" in refusal(machine, "list")
    path.write_bytes(b"no database" * 100)
    assert "unavailable" in refusal(machine, "add", "x", "--class", "c", "--scope", "user")


def test_filters_combine(machine):
    rows = [
        ("2001-01-01T00:00:00.000Z", "a", "docs", "project", "acme/web"),
        ("2001-01-02T00:00:00.000Z", "b", "docs", "project", "acme/shop"),
        ("2001-01-03T00:00:00.000Z", "c", "docs", "user", ""),
    ]
    fill(machine, rows)
    with Mcp(machine) as mcp:
        for wanted, texts in (
            ({"class": "DOCS"}, "cba"),
            ({"class": "docs", "scope_kind": "project"}, "ba"),
            ({"class": "docs", "scope_ref": "Acme/Shop"}, "b"),
            ({"class": "docs", "since": "2001-01-02T02:00:00+02:00"}, "cb"),
            ({"class": "docs", "since": "2001-01-03"}, "c"),
            ({"project": "web"}, "a"),
        ):
            found = review(mcp, filter=wanted)
            assert "".join(row["observation"] for row in found["observations"]) == texts
            assert found["class_counts"] == {"docs": len(texts)}
        for wrong, cause in (
            ({"filter": {"since": "lately"}}, "'since' must be"),
            ({"filter": {"clas": "x"}}, "the nearest is 'class'"),
            ({"cursor": FROZEN}, "'cursor' must be"),
        ):
            assert cause in mcp.refusal("list", what="observations", **wrong)
        assert "not running" in mcp.refusal("list", what="projects")


@pytest.mark.parametrize(("text", "limit"), [("short", 7), ('"\\' * 500, 500)])
def test_paging_under_a_frozen_clock_skips_and_repeats_nothing(machine, text, limit):
    ids = fill(machine, [("2001" + FROZEN[4:], text, "tie", "user", "")] * 41)
    pages = []
    with Mcp(machine) as mcp:
        while not pages or pages[-1]["truncated"]:
            pages.append(review(mcp, limit=limit, cursor=pages[-1]["next"] if pages else None))
    assert [row["id"] for page in pages for row in page["observations"]] == ids
    assert len(pages) > 5
    assert "next" not in pages[-1]
    assert all(page["total"] == 42 and "note" not in page for page in pages)


def test_eight_processes_from_a_cold_start_lose_nothing_and_pages_agree_with_totals(machine):
    each = 12
    with ExitStack() as stack:
        reader, *writers = [stack.enter_context(Mcp(machine)) for _ in range(9)]
        for mcp in (reader, *writers):
            mcp.ask(request(1, "ping"))
        for number in range(each):
            for place, mcp in enumerate(writers):
                mcp.send(tool_call(number, "observe", PLAIN | {"class": f"c{place}"}))
        seen = [review(reader, limit=500) for _ in range(8)]
        replies = [mcp.receive() for mcp in writers for _ in range(each)]
    assert [text_of(reply) for reply in replies if reply["result"].get("isError")] == []
    seen.append(docket(machine, "list", "--limit", 500))
    for found in seen:
        if not found["truncated"]:
            assert Counter(row["class"] for row in found["observations"]) == found["class_counts"]
        assert found["total"] == sum(found["class_counts"].values())
    acknowledged = {json.loads(text_of(reply))["id"] for reply in replies}
    assert {row["id"] for row in seen[-1]["observations"]} == acknowledged
    assert len(acknowledged) == 8 * each


def test_open_modes_and_links_are_refused_and_never_repaired(machine):
    add(machine)
    path = machine.data / "docket.db"
    with Mcp(machine) as mcp:
        for suffix, mode in (("-wal", 0o620), ("-shm", 0o604), ("-journal", 0o601), ("", 0o640)):
            file = path.with_name(path.name + suffix)
            file.touch()
            file.chmod(mode)
            assert f"chmod 600 {file}`" in mcp.refusal("observe", **PLAIN)
            assert f"mode {mode:o}" in mcp.refusal("list", what="observations")
            assert file.stat().st_mode & 0o777 == mode
            if suffix:
                file.unlink()
        docket(machine, "snapshot", "copy.db")
        settings = machine.data / "settings.json"
        settings.write_text(json.dumps({"docket_exempt_path": "other.db"}))
        assert "open to other users" in mcp.refusal("observe", **PLAIN)
        settings.write_text(json.dumps({"docket_exempt_path": str(path)}))
        mcp.call("observe", **PLAIN)
        path.with_name("docket.db-wal").symlink_to(machine.home / "elsewhere")
        assert "symbolic link" in mcp.refusal("observe", **PLAIN)
    assert sql(machine.home / "copy.db", "SELECT count(*) FROM observations") == [(1,)]


def test_the_path_can_be_set(machine):
    machine.env["TMA1_DOCKET_PATH"] = "~/deep/er/mine.db"
    made = add(machine)
    assert sql(machine.home / "deep/er/mine.db", "SELECT id FROM observations") == [(made,)]
    assert not machine.data.exists()


def redact_in_terminal(machine, identity, answer):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    command = [BUILD / "tma1", "docket", "redact", identity]
    done = subprocess.run(
        command, env=machine.env, stdin=theirs, capture_output=True, timeout=DEADLINE, check=False
    )
    os.close(ours)
    os.close(theirs)
    return done


def test_redaction_leaves_no_byte_of_the_text(machine):
    path = machine.data / "docket.db"
    kept = add(machine)
    with closing(sqlite3.connect(path)) as holder:
        holder.execute("SELECT 1 FROM observations").fetchall()  # keeps the log in being
        erased = add(machine, "walrus " * 3000)
        assert "--yes" in refusal(machine, "redact", erased)
        assert "no observation" in refusal(machine, "redact", "nothing", "--yes")
        assert b"nothing was erased" in redact_in_terminal(machine, erased, b"\n").stderr
        assert b"snapshots" in redact_in_terminal(machine, erased, b"y\n").stderr
        assert not any(b"walrus" in file.read_bytes() for file in machine.data.iterdir())
    assert [row["id"] for row in docket(machine)["observations"]] == [kept]
    assert sql(path, "SELECT id FROM redactions") == [(erased,)]
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(path, "DELETE FROM observations")


def test_a_snapshot_is_private_and_whole_or_absent(machine):
    folder = machine.home / "copies"
    (folder / "taken").mkdir(parents=True)
    assert "no docket yet" in refusal(machine, "snapshot", folder / "copy.db")
    made = add(machine)
    (folder / "copy.db").write_text("older")
    docket(machine, "snapshot", folder / "copy.db")
    assert (folder / "copy.db").stat().st_mode & 0o777 == 0o600
    assert sql(folder / "copy.db", "SELECT id FROM observations") == [(made,)]
    assert "Is a directory" in refusal(machine, "snapshot", folder / "taken")
    assert "own files" in refusal(machine, "snapshot", "copies/../.tma1/docket.db")
    assert sorted(path.name for path in folder.rglob("*")) == ["copy.db", "taken"]


def test_the_daemon_names_the_session_and_shows_the_docket(daemon):
    project = repository(daemon)
    claude, call = Session(daemon, project.path), new_id()
    claude.hook("PreToolUse", tool_name="mcp__tma1__observe", tool_use_id=call)
    with Mcp(daemon, "claude_code", project.path) as mcp:
        made = mcp.call("observe", {"claudecode/toolUseId": call}, **PLAIN)
    [row] = Owner(daemon).get("observations", **{"class": "bug"})["observations"]
    assert (row["id"], row["agent"], row["session"]) == (made["id"], "claude_code", claude.session)
    assert not (daemon.data / "knowledge.db").exists()
