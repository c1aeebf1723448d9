"""The knowledge layer from the command line, and what doctor says of it."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import BUILD, free_port
from harness.knowledge import Session, repository

pytestmark = pytest.mark.builtin


def tma1(project, *args, stdin="", status=0):
    """Runs in the project's folder. Returns stdout, or after a failure stderr too."""
    done = subprocess.run(
        [BUILD / "tma1", *map(str, args)],
        env=project.machine.env,
        cwd=project.path,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stdout + (done.stderr if status else "")


def report(project, *args):
    return json.loads(tma1(project, *args, "--json"))


def problems(machine, check):
    found = json.loads(machine.run("doctor", "--json", check=False).stdout)["problems"]
    return [problem for problem in found if problem["check"] == check]


def test_a_memory_is_kept_found_and_briefed_without_a_daemon(machine):
    shop = repository(machine, name="shop")
    flags = ("--kind", "constraint", "--description", "Money is in cents")
    tma1(shop, "remember", "no-floats", *flags, stdin="Use integers.\n\x1b[2JAlways.\n")
    assert "- no-floats: Money is in cents\n" in tma1(shop, "brief")
    assert tma1(shop, "recall", "which", "integers").splitlines()[-1].split(maxsplit=2) == [
        "no-floats",
        "constraint",
        "Money is in cents",
    ]
    assert tma1(shop, "memory", "show", "no-floats").endswith("\nUse integers.\n\ufffd[2JAlways.\n")
    assert tma1(repository(machine), "memory") == "No memories found.\n"
    assert "no-floats" in machine.run("memory").stdout


def test_the_owners_actions(shared):
    project = repository(shared, {"db.c": "a\n"})
    session = Session(shared, project.path)
    session.remember("db-lock", "gotcha", files="db.c")
    project.write("db.c")
    assert "may be stale: db.c changed" in tma1(project, "memory", "--state", "stale")
    (proposal,) = report(project, "garden", "run")["proposals"]
    tma1(project, "garden", "apply", proposal["id"])
    assert report(project, "memory", "--state", "stale")["total"] == 0
    tma1(project, "memory", "archive", "db-lock")
    assert "db-lock" not in tma1(project, "brief")

    first = report(project, "task", "add", "Split", "the", "cart", "--plan", "cart")["id"]
    tma1(project, "task", "add", "Ship", "--depends-on", first)
    session.call("task", action="claim", id=first)
    assert report(project, "task", "release", first)["status"] == "open"
    assert report(project, "task", "ready")["ready"] == []
    tma1(project, "task", "done", first)
    assert tma1(project, "task", "ready").endswith("Ship\n")
    assert report(project, "plan", "show", "cart")["done"] == 1
    assert tma1(project, "plan", "show", "cart").startswith("slug: cart\n")

    session.call("remember", name="design", kind="note", body="Rewrite db.c", plan="db")
    assert "FRESH" in tma1(project, "plan", "check", "db")
    project.write("db.c", "again\n")
    assert "STALE" in tma1(project, "plan", "check", "db", status=1)
    session.call("handoff", findings="Half done.")
    assert "Half done." in tma1(project, "handoff")
    assert session.session in tma1(project, "knowledge", "sessions")


def test_a_change_is_confirmed_in_a_sentence_and_then_its_news(shared):
    project = repository(shared, name="till")
    flags = ("--kind", "gotcha", "--description", "Rounds twice", "--files", "gone.c")
    saved = tma1(project, "remember", "rounding", *flags)
    assert saved == "Saved the gotcha rounding in till.\n  files not found: gone.c\n"
    assert tma1(project, "memory", "star", "rounding") == "Starred rounding.\n"
    assert "hash" not in tma1(project, "memory", "show", "rounding")
    headings = tma1(project, "memory").splitlines()[0].split()
    assert headings == ["Name", "Project", "Kind", "Updated", "About"]

    added = tma1(project, "task", "add", "Count")
    first = report(project, "task")["tasks"][0]["id"]
    assert added == f"Added task {first} to till: Count\n"
    tma1(project, "task", "add", "Ship", "--depends-on", first)
    sentence, news = tma1(project, "task", "done", first).split("\n", 1)
    assert sentence == f"Finished task {first}: Count"
    assert news.startswith("  now ready:") and "Ship" in news

    assert tma1(project, "handoff") == "No handoffs found.\n"
    Session(shared, project.path).call("handoff", findings="The drawer sticks.")
    assert len(report(project, "recall", "drawer", "--in", "handoffs")["hits"]) == 1


def test_what_is_written_for_all_projects_is_global(daemon):
    shop = repository(daemon, name="shop")
    flags = ("--kind", "convention", "--description", "Use tabs")
    assert report(shop, "remember", "tabs", *flags, "--all")["project"] == "global"
    assert report(shop, "task", "add", "Rest", "--all")["project"] == "global"
    assert report(shop, "remember", "own", *flags, "--all", "--project=shop")["project"] == "shop"
    told = tma1(shop, "brief", "--all")
    assert "- tabs:" in told and "- own:" not in told


def test_the_docket_counts_days_back_as_the_reports_do(machine):
    machine.run("docket", "add", "Slow", "--class", "speed", "--scope", "user")
    for since in ("yesterday", "7d", "2020-01-01"):
        assert "Slow" in machine.run("docket", "--since", since).stdout
    assert "Slow" not in machine.run("docket", "--since", "2999-01-01").stdout
    assert "is not a date" in machine.run("docket", "--since", "soon", check=False).stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("memory", "forget", "x"), "unknown action 'forget'; the choices are list, notes"),
        (("memory", "show"), "the name or id is missing"),
        (("memory", "list", "x"), "unexpected argument 'x'"),
        (("memory", "show", "x", "--tag", "y"), "--tag does not go with 'show'"),
        (("task", "--limit", "many"), "--limit must be a whole number"),
        (("remember", "x"), "--kind is required"),
        (("memory", "show", "kind"), "no memory or note 'kind'"),
        (("recall",), "or a --kind to list"),
        (("docket", "add", "Slow", "--scope", "user"), "--class is required"),
        (("trial",), "TMA1_KNOWLEDGE=trials=on"),
    ],
)
def test_a_bad_command_names_its_cause(shared, args, cause):
    result = shared.run(*args, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_doctor_names_what_is_wrong_and_changes_nothing(machine):
    shop = repository(machine, name="shop")
    tma1(shop, "remember", "sound", "--kind", "gotcha", "--description", "Fine", "--body", "Yes")
    machine.run("docket", "add", "Slow", "--class", "speed", "--scope", "user")
    assert problems(machine, "knowledge") + problems(machine, "docket") == []

    broken = machine.data / "memory/shop/broken.md"
    broken.write_text("---\nkind: [gotcha\n---\nText\n")
    (machine.data / "memory/shop/sound.md").write_text("Rewritten by hand\n")
    shutil.rmtree(shop.path)
    with closing(sqlite3.connect(machine.data / "docket.db")) as docket:
        (trigger, *_), *_ = docket.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        docket.execute(f"DROP TRIGGER {trigger}")
    unparsed, behind, gone = problems(machine, "knowledge")
    assert (unparsed["level"], str(broken) in unparsed["message"]) == ("warn", True)
    assert "sound.md" in behind["message"]
    assert gone["fix"].endswith(f"knowledge unmap {shop.path}")
    assert [problem["level"] for problem in problems(machine, "docket")] == ["warn"]

    machine.env |= {
        "TMA1_EMBEDDING_PROVIDER": "ollama",
        "TMA1_EMBEDDING_URL": f"http://127.0.0.1:{free_port()}",
    }
    machine.start()
    assert str(broken) in machine.run("knowledge", "reindex", check=False).stdout
    machine.run("knowledge", "unmap", shop.path)
    assert problems(machine, "knowledge") == [unparsed]
    assert len(problems(machine, "embeddings")) == 1
    assert broken.read_text() == "---\nkind: [gotcha\n---\nText\n"
