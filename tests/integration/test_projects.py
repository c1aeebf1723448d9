"""The project that a working folder belongs to."""

import shutil
import subprocess

import pytest
from harness import new_id
from harness.files import append, claude_path, claude_reply, codex_count, codex_path, codex_start


@pytest.fixture
def work(shared, session):
    return shared.root / session


def folder(path):
    path.mkdir(parents=True, exist_ok=True)
    return path


def git(machine, cwd, *args):
    identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    command = ["git", *identity, *map(str, args)]
    subprocess.run(command, cwd=cwd, env=machine.env, check=True, capture_output=True)


def repository(machine, path):
    git(machine, folder(path), "init")
    git(machine, path, "commit", "--allow-empty", "-m", "Start")
    return path


def root_of(machine, cwd):
    """Both agents work in `cwd`. Returns the one root that their rows name."""
    session, thread = new_id(), new_id()
    append(claude_path(machine.home, session), claude_reply(session, session, cwd=str(cwd)))
    append(codex_path(machine.home, thread), *codex_start(thread, cwd=str(cwd)), codex_count(1, 1))
    machine.sync()
    [root] = {
        machine.rows(table, key)[0]["project_root"]
        for table in ("tma1_llm_calls", "tma1_usage_15m", "tma1_sessions")
        for key in (session, thread)
    }
    return root


def test_the_nearest_repository_beats_a_nearer_manifest(shared, work):
    outer = repository(shared, work / "shop")
    inner = repository(shared, outer / "vendor/lib")
    (folder(outer / "web") / "package.json").touch()
    assert root_of(shared, folder(outer / "web/src")) == str(outer)
    assert root_of(shared, folder(inner / "src")) == str(inner)
    assert root_of(shared, f"{outer}/") == str(outer)


@pytest.mark.parametrize(
    "manifest", ["go.mod", "package.json", "Cargo.toml", "pyproject.toml", "pom.xml"]
)
def test_without_a_repository_a_manifest_marks_the_root(shared, work, manifest):
    (folder(work) / manifest).touch()
    assert root_of(shared, folder(work / "src/deep")) == str(work)


def test_any_other_folder_is_its_own_project(shared, work):
    assert root_of(shared, folder(work / "it's café")) == str(work / "it's café")
    assert root_of(shared, work / "never/existed") == str(work / "never/existed")


def test_a_worktree_belongs_to_its_main_repository_even_once_gone(daemon):
    main, worktree = repository(daemon, daemon.root / "shop"), daemon.root / "discount"
    git(daemon, main, "worktree", "add", worktree)
    assert root_of(daemon, folder(worktree / "src")) == str(main)
    shutil.rmtree(worktree)
    assert root_of(daemon.restart(), worktree / "src") == str(main)


def test_a_claude_code_worktree_that_was_never_seen(shared, work):
    assert root_of(shared, work / "shop/.claude/worktrees/discount") == str(work / "shop")


def test_a_folder_that_is_gone_from_a_repository(shared, work):
    assert root_of(shared, repository(shared, work) / "build/gone") == str(work)


def test_two_projects_with_one_name_stay_apart(shared, work):
    for parent in ("paid", "play"):
        root_of(shared, repository(shared, work / parent / "api"))
    rows = shared.usage("--by", "project", "--project", "api")["rows"]
    assert {row["project"]: row["calls"] for row in rows} == {"paid/api": 2, "play/api": 2}


def test_the_filter_takes_a_worktree_for_its_main_repository(daemon):
    main = repository(daemon, daemon.root / "shop")
    git(daemon, main, "worktree", "add", daemon.home / "discount")
    root_of(daemon, main)
    assert daemon.usage("--project", "./discount")["total"]["calls"] == 2
