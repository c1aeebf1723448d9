"""`tma1 export` and `tma1 import`: the same answers elsewhere, and nothing counted twice."""

import gzip
import io
import json
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from types import SimpleNamespace

import pytest
from harness import BUILD, GREPTIME, Machine, otlp
from harness.knowledge import Owner, Session, repository
from harness.net import DEADLINE
from harness.recordings import reported_usage, steps, true_usage

KEY = "made-up-key-0123456789"
# These are each store's own.
UNCARRIED = ("tma1_ledgers", "tma1_schema_version", "tma1_model_pricing", "greptime_physical_table")
QUESTIONS = (
    ("usage", "--by", "day,session,model,project"),
    ("search", "cart"),
    ("docket", "list"),
    ("sessions",),
)
EVENTS = "SELECT event_type, count(*) AS n FROM tma1_hook_events GROUP BY event_type ORDER BY 1"


def timeless(members):
    return {
        k: v for k, v in members.items() if not k.endswith("_ago") and k not in ("state", "live")
    }


def ask(machine, *args):
    """The answer, without what changes as time passes."""
    return json.loads(machine.run(*args, "--json").stdout, object_hook=timeless)


def contents(machine):
    """{table: its rows, without their NULLs, in any order}"""
    found = {}
    for [table] in (row.values() for row in machine.query("SHOW TABLES")):
        if table not in UNCARRIED and not table.endswith("_1m") and table != "numbers":
            rows = machine.query(f'SELECT * FROM "{table}"')
            rows = [{k: v for k, v in row.items() if v is not None} for row in rows]
            found[table] = sorted(json.dumps(row, sort_keys=True) for row in rows)
    return found


def answers(machine):
    machine.sync()
    owner = Owner(machine)
    known = [
        owner.get("recall", query="walrus", project="shop"),
        owner.get("tasks", project="shop"),
    ]
    return [ask(machine, *question) for question in QUESTIONS] + known


def added(result):
    return {what: count["added"] for what, count in result["counts"].items() if count["added"]}


def fill(machine):
    for channel in steps(machine).values():
        for step in channel:
            step()
    span = otlp.span("work", {"depth": 1})
    assert machine.otlp("traces", otlp.traces("mine", span, span)).status == 200
    session = Session(machine, repository(machine, name="shop").path)
    session.remember("walrus-rule", "constraint", description="A walrus needs water")
    session.remember("tusks", "note", body="The walrus has two.")
    session.remember("taken")
    first = session.call("task", action="add", title="Feed the walrus")["id"]
    session.call("task", action="add", title="Then rest", depends_on=[first])
    session.call("handoff", findings="The walrus is hungry.")
    machine.run("docket", "add", "It broke", "--class", "bug", "--repo", "acme/shop")
    machine.run("budget", "set", "month", "9999")
    settings = {"llm_api_key": KEY, "embedding_api_key": KEY, "query_concurrency": 7}
    assert machine.http("POST", "/api/settings", settings).status == 200


def make_export(root, on_greptime):
    machine = Machine(root, on_greptime)
    try:
        fill(machine.start())
        made = SimpleNamespace(path=root / "all.tar.gz", data=machine.data)
        made.result = ask(machine, "export", made.path)
        made.answers, made.contents = answers(machine), contents(machine)
        made.events = machine.query(EVENTS)
    finally:
        faults = machine.close()
    assert not faults, "\n".join(faults)
    return made


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """From the built-in store, with the daemon running. It goes into whichever engine is tested."""
    return make_export(tmp_path_factory.mktemp("export"), False)


def restore(export, machine):
    preview = ask(machine, "import", export.path, "--dry-run")
    assert not machine.data.exists()
    result = ask(machine, "import", export.path)
    assert result == preview | {"dry_run": False}
    assert added(result).items() >= export.result["counts"].items()
    assert answers(machine.start()) == export.answers
    restored = contents(machine)
    assert restored.keys() == export.contents.keys()
    for table, rows in export.contents.items():
        assert restored[table] == rows, table


def test_a_restore_gives_the_same_answers_and_nothing_counts_twice(export, machine):
    restore(export, machine)
    briefing = Owner(machine).get("briefing", project="shop")["briefing"]
    assert all(text in briefing for text in ("needs water", "Feed the walrus", "is hungry"))
    assert machine.http("GET", "/api/settings").json()["query_concurrency"] == 7
    for name in ("budgets.json", "memory/shop/walrus-rule.md", "notes/shop/tusks.md"):
        assert (machine.data / name).read_bytes() == (export.data / name).read_bytes()
    assert "stop the daemon" in machine.run("import", export.path, check=False).stderr

    for step in steps(machine)["files"]:
        step()
    assert answers(machine) == export.answers
    assert reported_usage(machine) == true_usage(files_only=False)
    assert machine.query(EVENTS) == export.events
    assert machine.count("tma1_messages") == len(export.contents["tma1_messages"])
    assert machine.stop() == 0
    assert added(ask(machine, "import", export.path)) == {}


@pytest.mark.greptime
@pytest.mark.builtin
def test_from_greptimedb_into_the_built_in_store(tmp_path, machine):
    restore(make_export(tmp_path, bool(GREPTIME)), machine)


def test_a_merge_keeps_what_is_here_and_counts_shared_history_once(export, machine):
    for step in steps(machine)["files"]:
        step()
    session = Session(machine.start(), repository(machine, name="shop").path)
    session.remember("taken", body="Ours.")
    machine.run("docket", "add", "Ours", "--class", "bug", "--repo", "acme/shop")
    assert reported_usage(machine) == true_usage(files_only=True)
    machine.sync()
    assert machine.stop() == 0

    preview = ask(machine, "import", export.path, "--dry-run")
    result = ask(machine, "import", export.path)
    assert result == preview | {"dry_run": False}
    assert result["collisions"] == ["memory/shop/taken.md"]
    assert result["settings"] == {"settings.json": "left", "budgets.json": "taken"}
    assert added(result).items() >= {"memories": 1, "notes": 1, "observations": 1}.items()
    assert "Ours." in (machine.data / "memory/shop/taken.md").read_text()
    [theirs] = export.answers[2]["observations"]
    machine.run("docket", "redact", theirs["id"], "--yes")
    assert added(ask(machine, "import", export.path)) == {}

    assert reported_usage(machine.start()) == true_usage(files_only=False)
    machine.sync()
    assert machine.query(EVENTS) == export.events
    assert machine.count("tma1_messages") == len(export.contents["tma1_messages"])
    recalled = str(Owner(machine).get("recall", query="walrus", project="shop"))
    assert all(text in recalled for text in ("walrus-rule", "Feed the walrus", "is hungry"))
    assert Owner(machine).get("tasks", project="shop") == export.answers[-1]


def test_an_export_is_private_and_holds_no_key_or_password(export):
    assert export.path.stat().st_mode & 0o777 == 0o600
    unpacked = gzip.decompress(export.path.read_bytes())
    logins = (export.data / "config/users").read_text().splitlines()
    secrets = [line.split("=")[1] for line in logins if "=" in line]
    secrets += [KEY, (export.data / "token").read_text().split()[-1]]
    assert len(secrets) > 2
    assert [secret for secret in secrets if secret.encode() in unpacked] == []
    assert list(export.data.glob("staging.*")) == []


def test_files_only_through_a_pipe_with_no_daemon(export, machine):
    def run(*args, data, given=b""):
        env = machine.env | {"TMA1_DATA_DIR": str(data)}
        command = [BUILD / "tma1", *args]
        done = subprocess.run(
            command, env=env, input=given, capture_output=True, timeout=DEADLINE, check=True
        )
        return done.stdout

    packed = run("export", "-", "--no-db", data=export.data)
    with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        assert [name for name in tar.getnames() if not name.endswith((".md", ".json"))] == []
    result = json.loads(run("import", "-", "--json", data=machine.data, given=packed))
    assert added(result) == {"memories": 2, "notes": 1}


def tarball(*entries, **manifest):
    """Each entry is a name, its content, and perhaps attributes of its header."""
    manifest = json.dumps({"format": "tma1-export", "version": 1} | manifest).encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=6) as tar:
        for name, content, *more in (("manifest.json", manifest), *entries):
            header = tarfile.TarInfo(name)
            header.size = len(content)
            for attribute, value in dict(*more).items():
                setattr(header, attribute, value)
            tar.addfile(header, io.BytesIO(content))
    return packed.getvalue()


def test_a_bad_archive_is_refused_and_changes_nothing(export, machine):
    good = ("memory/shop/good.md", b"Fine.")
    with closing(sqlite3.connect(machine.root / "newer.db")) as db:
        db.execute("PRAGMA user_version = 99")
    newer = (machine.root / "newer.db").read_bytes()
    with tarfile.open(export.path) as tar:
        ledger = ("telemetry/ledger.db", tar.extractfile("telemetry/ledger.db").read())
    column = ["ts", "timestamp(3)); DROP TABLE x; --", "TimestampMillisecond", "TIMESTAMP"]
    table = json.dumps({"tables": [["t", "mito", ""]], "columns": [column]}).encode() + b"\n"
    link = {"linkname": str(machine.home)}
    whole = tarball(good)
    archives = [
        (tarball(good, ("notes", b"", link | {"type": tarfile.SYMTYPE})), "is a link"),
        (tarball(good, ("notes/a/b.md", b"", link | {"type": tarfile.LNKTYPE})), "is a link"),
        (tarball(good, ("docket.db", b"", {"type": tarfile.FIFOTYPE})), "not a plain file"),
        (tarball(good, (f"{machine.home}/x.md", b"x")), "leads outside"),
        (tarball(good, ("memory/../../x.md", b"x")), "leads outside"),
        (tarball(good, ("hooks/tma1-hook.sh", b"x")), "has no place"),
        (tarball(good, good), "File exists"),
        (tarball(good, ("later", b"x"), version=2), "upgrade tma1"),
        (tarball(good, store_version=999), "upgrade tma1"),
        (tarball(good, ("knowledge.db", newer)), "upgrade tma1"),
        (tarball(good, ("docket.db", newer)), "upgrade tma1"),
        (tarball(good, ("telemetry/ledger.db", newer)), "upgrade tma1"),
        (tarball(good, ("knowledge.db", b"junk" * 500)), "damaged"),
        (tarball(good, ledger, ("telemetry/1.jsonl", table), tables=1), "describes no table"),
        (tarball(good, ("knowledge.db", bytes(90 * 2**20))), "200 times its size"),
        (tarball(good, format="other"), "no manifest.json"),
        (whole[:-4], "cut short"),
        (whole[:-8] + bytes(4) + whole[-4:], "damaged"),
        (b"plain text", "no .tar.gz"),
    ]
    for archive, cause in archives:
        (machine.root / "bad.tar.gz").write_bytes(archive)
        result = machine.run("import", machine.root / "bad.tar.gz", check=False)
        assert result.returncode == 1 and cause in result.stderr, result.stderr
        assert list(machine.home.iterdir()) == []


def test_rows_past_the_time_to_live_are_named(export, machine):
    machine.env["TMA1_DATA_TTL"] = "1s"
    with tarfile.open(export.path) as tar:
        ledger = ("telemetry/ledger.db", tar.extractfile("telemetry/ledger.db").read())
    column = ["ts", "timestamp(9)", "TimestampNanosecond", "TIMESTAMP"]
    lines = [{"tables": [["t", "mito", ""]], "columns": [column]}, [10**18], [9 * 10**18]]
    table = "".join(json.dumps(line) + "\n" for line in lines).encode()
    (machine.root / "old.tar.gz").write_bytes(
        tarball(ledger, ("telemetry/1.jsonl", table), tables=1)
    )
    said = machine.run("import", machine.root / "old.tar.gz", "--dry-run").stdout
    assert "older than the time to live: 1." in said


def test_what_was_forgotten_is_not_read_again_on_the_next_machine(new_machine, tmp_path):
    old, new = new_machine(), new_machine()
    for machine in (old, new):
        machine.add_recording("codex")
    session = old.usage("--by", "session")["rows"][0]["session"]
    old.run("forget", "--session", session, "--yes")
    old.run("export", tmp_path / "all.tar.gz", "--no-db")
    new.run("import", tmp_path / "all.tar.gz")
    assert new.spent(session) == (0, 0, 0)
    assert new.usage()["total"] == old.usage()["total"]
