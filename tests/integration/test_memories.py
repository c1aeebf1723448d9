"""Memories and notes, through the tools and the owner's operations."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.knowledge import Owner, Session, repository

pytestmark = pytest.mark.builtin


@pytest.fixture
def repo(shared):
    return repository(shared, {"src/db.c": "int a;\n", "README.md": "Hello\n"})


@pytest.fixture
def agent(shared, repo):
    return Session(shared, str(repo.path))


def file_of(repo, name, shelf="memory"):
    return repo.machine.data / shelf / repo.path.name / f"{name}.md"


def item(repo, ref):
    return Owner(repo.machine).get("item", ref=ref, project=repo.path.name)


def names(repo, what="memories", **filters):
    listing = Owner(repo.machine).get(what, project=repo.path.name, **filters)
    return [row["name"] for row in listing[what] if row["project"] != "global"]


def test_a_memory_is_a_private_file_and_a_rewrite_keeps_its_id(repo, agent):
    first = agent.remember("Use pnpm", description='yes: "pnpm" #1', body="Not npm.", tags="a, b")
    file = file_of(repo, "use-pnpm")
    assert (first["name"], first["created"]) == ("use-pnpm", True)
    assert first["content_hash"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert file.read_text().endswith("---\n\nNot npm.\n")

    again = agent.call("remember", name="use-pnpm", kind="constraint", content="Never npm.")
    shown = item(repo, first["id"])
    assert (again["id"], again["created"]) == (first["id"], False)
    assert (shown["kind"], shown["body"]) == ("constraint", "Never npm.")
    assert (shown["description"], shown["tags"]) == ('yes: "pnpm" #1', ["a", "b"])
    assert shown["source_session"] == agent.session


@pytest.mark.parametrize("text", ["null", "- x", "a\\b\u2028c\x85d\ufeff", "[1], {2}", "数据 😀"])
def test_any_text_comes_back_from_the_front_matter(repo, agent, text):
    agent.remember("odd", description=text, tags=[text], body="---\nid: no\n---")
    shown = item(repo, "odd")
    assert (shown["description"], shown["tags"]) == (text, [text])
    assert shown["body"] == "---\nid: no\n---"


def test_bad_writes_are_refused_and_long_descriptions_cut(repo, agent):
    good = {"name": "x", "kind": "gotcha", "description": "d"}
    for name in ("../x", "a/b", "con", ".x", "x" * 300, "a\nb"):
        assert "as a name" in agent.refusal("remember", **good | {"name": name})
    assert "constraint" in agent.refusal("remember", **good | {"kind": "rule"})
    assert "'description' is required" in agent.refusal("remember", name="x", kind="gotcha")
    assert "100 tags" in agent.refusal("remember", **good, tags=[f"t{n}" for n in range(200)])
    assert not file_of(repo, "x").exists()
    assert agent.remember("x", description="é" * 200)["description_cut_to"] == "é" * 150
    assert "Status:" in agent.remember("wait", "stage")["hint"]
    assert "hint" not in agent.remember("wait", "stage", body="**Status:** open\nGate: human")


def test_edits_are_exact_and_all_or_nothing(repo, agent):
    saved = agent.remember("steps", body="one\ntwo two\nthree")
    good, twice = {"old_string": "one", "new_string": "1"}, {"old_string": "two", "new_string": "2"}
    assert "2 matches" in agent.refusal("revise", ref="steps", edits=[good, twice])
    assert "0 matches" in agent.refusal("revise", ref="steps", edits=good | {"old_string": "x"})
    assert item(repo, "steps")["content_hash"] == saved["content_hash"]

    change = {"ref": "steps", "expect_hash": saved["content_hash"], "append": "four"}
    reply = agent.call("revise", edits=[twice | {"replace_all": True}], **change)
    assert reply["diff"] == "@@ line 2 @@\n-two two\n+2 2\n"
    assert item(repo, "steps")["body"] == "one\n2 2\nthree\n\nfour"
    assert "read it again" in agent.refusal("revise", 409, **change)
    assert "give either" in agent.refusal("revise", ref="steps")


def test_racing_appends_lose_nothing(repo, agent):
    agent.remember("log", "note", body="start")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: agent.call("revise", ref="log", append=f"line {n}."), range(16)))
    shown = item(repo, "log")
    assert all(f"line {n}." in shown["body"] for n in range(16))
    assert shown["body"].count("_Added 2") == 16
    assert shown["tags"] == ["created-by:agent"]
    assert (names(repo, "notes"), names(repo)) == (["log"], [])


def test_superseding_keeps_the_history_and_can_be_undone(shared, repo, agent):
    first = agent.remember("v1", body="Old.")
    valid_from = item(repo, "v1")["valid_from"]
    agent.remember("v2", supersedes="v1")
    agent.remember("v3", supersedes="v2")
    old = item(repo, "v1")
    assert (old["state"], old["valid_from"]) == ("superseded", valid_from)
    assert old["body"].startswith("Old.\n\n> Superseded by [[v2]]")
    assert [row["name"] for row in old["successors"]] == ["v2", "v3"]
    assert [row["name"] for row in item(repo, "v3")["predecessors"]] == ["v2", "v1"]
    assert names(repo) == ["v3"]

    new = {"kind": "gotcha", "description": "d"}
    assert "itself" in agent.refusal("remember", name="v3", supersedes="v3", **new)
    assert "superseded" in agent.refusal("remember", 409, name="v4", supersedes="v1", **new)
    assert "keeps its name" in agent.refusal("remember", 409, name="v1", supersedes="v3", **new)
    assert not file_of(repo, "v4").exists()

    Owner(shared).post("unarchive", ref=first["id"])
    assert (item(repo, "v1")["state"], item(repo, "v1")["body"]) == ("active", "Old.")


def test_archive_star_move_and_delete(shared, repo, agent):
    owner, saved = Owner(shared), agent.remember("thing")
    updated = item(repo, "thing")["updated"]
    owner.post("star", ref=saved["id"])
    owner.post("archive", ref=saved["id"])
    assert (names(repo), names(repo, state="archived")) == ([], ["thing"])
    assert "archived" in owner.refusal("archive", 409, ref=saved["id"])
    owner.post("unarchive", ref=saved["id"][:24])
    assert (names(repo, state="favorite"), item(repo, "thing")["updated"]) == (["thing"], updated)

    elsewhere = f"{repo.path.name}-b"
    assert agent.call("revise", ref="thing", set={"project": elsewhere})["id"] == saved["id"]
    assert not file_of(repo, "thing").exists()
    agent.remember("thing")
    assert "already has" in agent.refusal("revise", 409, ref="thing", set={"project": elsewhere})
    agent.call("revise", ref=f"{elsewhere}/thing", delete=True)
    assert list((shared.data / "memory" / elsewhere).iterdir()) == []
    owner.refusal("item", 404, ref=saved["id"])


def test_listings_page_by_key(shared, repo, agent):
    for number in range(5):
        agent.remember(f"m{number}", "gotcha" if number else "decision", tags=[f"t{number % 2}"])
    seen, cursor = [], ""
    for _ in range(2):
        page = Owner(shared).get(
            "memories", project=repo.path.name, kind="gotcha", limit=2, cursor=cursor
        )
        assert page["total"] == 4
        seen += [row["name"] for row in page["memories"]]
        cursor = page.get("next")
    assert (seen, cursor) == (["m4", "m3", "m2", "m1"], None)
    assert names(repo, tag="t1") == ["m3", "m1"]
    assert "a reply's 'next'" in Owner(shared).refusal("memories", cursor="3")


def test_a_memory_is_flagged_when_a_cited_file_changes(repo, agent):
    reply = agent.remember("db", body="See `src/db.c:12`, README.md and src/none.c.")
    assert reply["files"] == ["src/db.c", "README.md"]
    assert item(repo, "db")["commit"] == repo.git("rev-parse", "HEAD")
    os.utime(repo.path / "src/db.c", (1, 1))
    assert "stale" not in item(repo, "db")

    repo.write("src/db.c", "int b;\n")
    (repo.path / "README.md").unlink()
    assert names(repo, state="stale") == ["db"]
    assert item(repo, "db")["stale"] == "may be stale: README.md vanished, src/db.c changed"
    repo.git("checkout", "README.md")
    assert agent.call("revise", ref="db", append="x")["stale"] == "may be stale: src/db.c changed"
    assert "stale" not in agent.call("revise", ref="db", verified=True)
    repo.git("checkout", "src/db.c")
    assert item(repo, "db")["stale"] == "may be stale: src/db.c changed"


def test_unmerged_work_in_a_worktree_is_not_stale(shared, repo):
    tree = repo.path.parent / "feature"
    repo.git("worktree", "add", tree)
    (tree / "src/db.c").write_text("int feature;\n")
    Session(shared, str(tree)).remember("db", files=[str(tree / "src/db.c")])
    assert item(repo, "db")["files"] == [{"path": "src/db.c", "change": None}]
    repo.write("src/db.c", "int feature;\n")
    assert "stale" not in item(repo, "db")
    repo.write("src/db.c", "int a;\n")
    assert "stale" in item(repo, "db")
