"""Which project a request is about, and how its arguments are read."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from harness import new_id
from harness.agent import compiler_error
from harness.knowledge import Owner, Session, repository

pytestmark = pytest.mark.builtin


def project_of(session):
    return session.remember(f"m{new_id()[:8]}")["project"]


def names(session, **arguments):
    listed = session.call("list", what="memories", **arguments)
    return sorted(row["name"] for row in listed["memories"])


def test_repositories_of_one_name_are_numbered_and_one_that_moved_is_adopted(shared):
    name = f"api{new_id()[:8]}"
    first, second = repository(shared, name=name), repository(shared, name=name)
    Session(shared, first.path).remember("kept")
    assert project_of(Session(shared, second.path)) == f"{name}-2"

    moved = shared.root / new_id() / name
    shutil.move(first.path, moved)
    assert names(Session(shared, moved)) == ["kept"]


def test_a_session_whose_shell_visits_another_repository_stays_in_its_own(shared):
    own, other = repository(shared), repository(shared)
    resident = Session(shared, other.path)
    resident.remember("theirs", "constraint")
    visitor = Session(shared, own.path)
    visitor.start()
    resident.remember("also-theirs", "constraint")
    visitor.cwd = str(other.path)
    assert "theirs" not in visitor.start("compact")
    visitor.cwd = str(own.path)
    assert project_of(visitor) == own.path.name


def test_a_write_outside_any_repository_needs_one_recent_project(daemon):
    lost = Session(daemon, daemon.root)
    assert "give 'project'" in lost.refusal(
        "remember", name="a", kind="gotcha", description="A", body="B"
    )
    Session(daemon, repository(daemon, name="shop").path).remember("first")
    assert project_of(lost) == "shop"
    Session(daemon, repository(daemon, name="blog").path).remember("second")
    refusal = lost.refusal("remember", name="a", kind="gotcha", description="A", body="B")
    assert refusal.endswith("the known ones are blog, shop and global")
    assert names(lost) == []
    assert lost.remember("third", project="new-one")["project"] == "new-one"
    assert "no such project" in lost.refusal("list", 404, what="memories", project="absent")


@pytest.mark.parametrize(
    "slug", ["a/b", "..", ".hidden", "dot.", "a\x01", "a:b", "NUL", "com1.x", "x" * 256]
)
def test_a_slug_that_is_no_safe_folder_name_is_refused(shared, slug):
    session = Session(shared, shared.root)
    refusal = session.refusal(
        "remember", name="a", kind="gotcha", description="A", body="B", project=slug
    )
    assert refusal.startswith("cannot use '")
    assert slug not in [row["project"] for row in Owner(shared).get("projects")["projects"]]


def test_the_owner_maps_unmaps_and_retires(shared):
    owner, project = Owner(shared), repository(shared, {"web/index.html": ""})
    Session(shared, project.path).remember("whole", "constraint")
    web = project.path / "web"
    part = f"web{new_id()[:8]}"
    assert owner.post("project_map", project=part, path=f"{web}/")["paths"] == [{"path": str(web)}]
    assert project_of(Session(shared, web)) == part
    owner.post("project_unmap", path=str(web))
    assert project_of(Session(shared, web)) == project.path.name
    assert "no project has" in owner.refusal("project_unmap", 404, path=str(web))
    assert "no folder" in owner.refusal("project_map", project=part, path=str(web / "gone"))

    owner.post("project_set", project=project.path.name, retired=True)
    assert "whole" not in Session(shared, project.path).start()
    assert "whole" not in owner.get("briefing", cwd=project.path)["briefing"]
    owner.post("project_set", project=project.path.name, retired=False)
    assert "whole" in Session(shared, project.path).start()


def test_a_call_without_an_id_belongs_to_the_only_session_in_its_folder(shared):
    project = repository(shared)

    def author(connection):
        arguments = {"name": f"m{new_id()[:8]}", "kind": "gotcha", "description": "A", "body": "B"}
        caller = {"agent": "claude_code", "cwd": str(project.path), "connection": connection}
        made = shared.http(
            "POST", "/api/knowledge/tools/remember", caller | {"arguments": arguments}
        )
        return Owner(shared).get("events", item=made.json()["id"])["events"][-1]["session"]

    assert author("without-hooks") == "without-hooks"
    first, second = Session(shared, project.path), Session(shared, project.path)
    first.load().prompt()
    assert author("connection") == first.session
    second.load().prompt()
    assert author("connection") == "connection"


def test_arguments_are_read_generously_and_refused_clearly(shared):
    session = Session(shared, repository(shared).path)
    session.call(
        "remember", name="aliased", kind="gotcha", description="A", content="Body", tags="a, b"
    )
    item = session.call("read", ref="aliased")
    assert (item["body"].strip(), item["tags"]) == ("Body", ["a", "b"])
    assert names(session, filter='{"kind": "gotcha"}', limit="5") == ["aliased"]

    assert (
        session.refusal("recall", qeury="x") == "unknown argument 'qeury'; the nearest is 'query'"
    )
    assert "the nearest is 'kind'" in session.refusal("list", what="memories", filter={"knd": "x"})
    assert session.refusal("list", what="tasks", limit="many") == "'limit' must be a whole number"
    assert "the choices are observations, ready" in session.refusal("list", what="things")
    assert session.post("read", None).json() == {"error": "'ref' is required"}
    assert "larger than 1 MiB" in session.refusal("remember", body="x" * 2**20)
    assert "TMA1_KNOWLEDGE=trials=on" in session.refusal("list", what="trials")
    assert "no tool" in session.refusal("project_map", 404, path="/tmp")
    assert shared.http("GET", "/api/knowledge/project_map?path=/tmp&project=a").status == 405


def test_global_memories_do_not_switch_on_the_harvest_of_a_project(daemon):
    Owner(daemon).post("remember", name="a", kind="gotcha", description="A", project="global")
    for _ in range(3):
        session = Session(daemon, repository(daemon).path)
        session.call("recall", query="anything")
        session.run("make", compiler_error(), 2)
        session.stop()
    daemon.sync()
    assert Owner(daemon).post("garden_now")["proposals"] == []
    with closing(sqlite3.connect(daemon.data / "knowledge.db")) as database:
        assert database.execute("SELECT command FROM steps").fetchall() == []


def test_every_listing_answers_without_arguments(shared):
    session = Session(shared, repository(shared).path)
    choices = session.refusal("list", what="things").partition("the choices are ")[2].split(", ")
    assert len(choices) >= 7
    for what in set(choices) - {"trials", "labs"}:
        assert session.post("list", {"what": what}).status == 200, what


def test_a_newer_database_fails_tools_loudly_and_hooks_not_at_all(machine):
    machine.data.mkdir(mode=0o700)
    with closing(sqlite3.connect(machine.data / "knowledge.db")) as database:
        database.execute("PRAGMA user_version = 99")
    session = Session(machine.start(), repository(machine).path)
    assert "knowledge of" not in session.start()
    assert "version 99 and this release reads up to 1" in session.refusal("recall", 500, query="x")
    assert machine.log.read_text().count("knowledge failed") == 1


def test_a_caller_that_gives_no_folder_is_no_session(daemon):
    session = Session(daemon, repository(daemon).path)
    session.prompt()
    folderless = Session(daemon)
    folderless.cwd = ""
    folderless.prompt()

    def caller(**body):
        return daemon.http("POST", "/api/knowledge/caller", body).json()["session_id"]

    assert caller(cwd=session.cwd) == session.session
    assert caller() == caller(agent="claude_code") == ""
