"""Changes to files and to git: what is seen, what is left out, and who is taken to have made it."""

import os
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from harness import BUILD, new_id, wait_until
from harness.files import append, claude_path, claude_reply
from harness.projects import Project
from harness.stores import store_run

ADDED, MODIFIED, DELETED = "file_added", "file_modified", "file_deleted"
FILES = {"a.txt": "a\n", "b.txt": "b\n", "src/c.txt": "c\n"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads the kernel's inotify tables")


@pytest.fixture
def project(shared):
    return Project(shared, shared.home / new_id() / "shop", FILES).watch()


def watched_inodes(machine):
    inodes = set()
    for info in Path(f"/proc/{machine.process.pid}/fdinfo").iterdir():
        try:
            lines = info.read_text().splitlines()
        except OSError:
            continue
        inodes |= {int(line.split()[2][4:], 16) for line in lines if line.startswith("inotify ")}
    return inodes


def git_changes(project, count):
    def listed():
        changes = project.ask("changes").get("git_changes", [])
        return len(changes) >= count and changes

    changes = wait_until(listed, "the changes to git")
    return [(row["change_type"], row["git_sha"], row["git_message"]) for row in reversed(changes)]


def test_files_are_added_modified_and_deleted(project):
    assert project.ask("changes").keys() == {"project", "since_min", "note"}
    project.write("a.txt")
    project.write("src/new 漢字's.txt")
    (project.path / "b.txt").unlink()
    project.expect((MODIFIED, "a.txt"), (ADDED, "src/new 漢字's.txt"), (DELETED, "b.txt"))
    answer = project.ask("changes")
    assert (answer["project"], answer["external_count"], answer["git_count"]) == ("shop", 3, 0)
    assert answer["external_changes"][0].keys() == {"ts", "change_type", "file_path", "attribution"}
    assert project.author("a.txt") == "unknown"


def test_a_save_by_rename_is_a_modification(project):
    project.write("a.txt.tmp.123")
    (project.path / "a.txt.tmp.123").rename(project.path / "a.txt")
    (project.path / "b.txt").rename(project.path / "moved.txt")
    project.expect((MODIFIED, "a.txt"), (DELETED, "b.txt"), (ADDED, "moved.txt"))


def test_folders_made_moved_and_made_again_are_followed(project):
    project.write("x/y/z/deep.txt")
    seen = [(ADDED, "x/y/z/deep.txt")]
    project.expect(*seen)
    (project.path / "x").rename(project.path / "w")
    seen += [(DELETED, "x/y/z/deep.txt"), (ADDED, "w/y/z/deep.txt")]
    project.expect(*seen)
    shutil.rmtree(project.path / "w")
    project.write("w/y/z/first.txt")
    seen += [(DELETED, "w/y/z/deep.txt"), (ADDED, "w/y/z/first.txt")]
    project.expect(*seen)
    project.write("w/y/z/second.txt")
    project.expect(*seen, (ADDED, "w/y/z/second.txt"))


def test_a_project_replaced_by_a_fresh_copy_is_still_watched(project, shared):
    copy = Project(shared, project.path.parent / "copy", FILES)
    project.path.rename(project.path.parent / "old")
    copy.path.rename(project.path)
    project.ask("state")  # by now the daemon has looked, and may have found the folder gone
    project.watch().write("src/new.txt")
    wait_until(lambda: any(name == "src/new.txt" for _, name in project.outside()), "the file")
    project.git("commit", "--allow-empty", "-m", "Later")
    wait_until(lambda: "Later" in str(project.ask("changes")), "the commit")


def test_gits_rules_decide_what_is_ignored(shared):
    files = {
        ".gitignore": "/gen/\r\n*.o\r\n!keep.o\r\nforced.txt\r\n",
        "sub/.gitignore": "local\n",
        "sub/gen/own.txt": "",
        "bin/tool": "",
    }
    # The folders above the root have names that would be ignored inside it.
    project = Project(shared, shared.home / "build" / "gen" / new_id(), files)
    project.write("forced.txt", "")
    project.git("add", "-f", "forced.txt")
    project.write(".git/info/exclude", "mine\n")
    project.watch()
    for name in ("gen/x", "x.o", "sub/local", "mine", "dist/x", "x.log", ".tma1-context.md"):
        project.write(name)
    for name in ("keep.o", "local", "sub/gen/own.txt", "bin/tool", "forced.txt"):
        project.write(name)
    changed = [(MODIFIED, name) for name in ("sub/gen/own.txt", "bin/tool", "forced.txt")]
    project.expect((ADDED, "keep.o"), (ADDED, "local"), *changed)


def test_a_project_without_git_has_its_gitignore_and_follows_edits_to_it(shared):
    files = {"go.mod": "", ".gitignore": "old/\n", "old/a": "", "new/a": ""}
    project = Project(shared, shared.home / new_id(), files, git=False).watch()
    project.write("old/a")
    project.write(".gitignore", "new/\n#\n")
    project.expect((MODIFIED, ".gitignore"))
    project.write("new/b")
    project.write("old/a", "again")
    project.expect((MODIFIED, ".gitignore"), (MODIFIED, "old/a"))


def test_commits_and_branch_switches_are_told_apart(project):
    first = project.git("rev-parse", "HEAD")
    project.git("checkout", "-b", "topic/one")
    expected = [("git_branch_switch", first, "branch: main → topic/one")]
    assert git_changes(project, 1) == expected
    project.git("commit", "--allow-empty", "-m", "Add a thing\n\nBecause.")
    expected.append(("git_commit", project.git("rev-parse", "HEAD"), "Add a thing"))
    assert git_changes(project, 2) == expected
    project.git("checkout", "main")
    expected.append(("git_branch_switch", first, "branch: topic/one → main"))
    assert git_changes(project, 3) == expected


def test_an_edit_accounts_for_its_own_files_only(project):
    project.tool("Edit", file_path=f"{project.path}/src/../a.txt", old_string="a", new_string="b")
    project.write("a.txt")
    project.write("b.txt")
    assert (project.author("a.txt"), project.author("b.txt")) == ("agent", "unknown")
    project.expect((MODIFIED, "b.txt"))


def test_a_change_just_before_an_edit_is_not_the_edits(project):
    project.write("a.txt")
    project.tool("Edit", file_path=f"{project.path}/a.txt", old_string="a", new_string="b")
    project.expect((MODIFIED, "a.txt"))


def test_a_patch_of_codex_accounts_for_every_file_in_it(project):
    patch = "*** Begin Patch\n*** Delete File: a.txt\n*** Add File: n/new.txt\n+x\n*** End Patch"
    end = project.tool("apply_patch", "codex", command=patch)
    (project.path / "a.txt").unlink()
    project.write("n/new.txt")
    end()
    assert (project.author("a.txt"), project.author("n/new.txt")) == ("agent", "agent")


@pytest.mark.parametrize("source", [None, "codex", "some_other_agent"])
def test_a_command_accounts_for_files_and_git_while_it_runs(project, source):
    end = project.tool("Bash", source, command="make format && git commit -am Format 2>&1")
    project.write("a.txt")
    project.git("checkout", "-b", "mine")
    project.git("commit", "-am", "Format")
    end()
    project.write("b.txt")
    project.expect((MODIFIED, "b.txt"))
    commit = "change_type = 'git_commit'"
    rows = wait_until(lambda: project.rows("tma1_external_changes", "attribution", commit))
    assert rows == [{"attribution": "agent"}]
    assert project.ask("changes")["git_count"] == 0


@pytest.mark.parametrize(
    "call", [{"command": "make docs &"}, {"command": "make docs", "run_in_background": True}]
)
def test_a_command_in_the_background_accounts_for_later_writes(project, call):
    project.tool("Bash", **call)()
    project.write("a.txt")
    assert project.author("a.txt") == "agent"


def test_reading_and_a_call_that_never_ended_account_for_nothing(project):
    project.tool("Bash", command="rm -rf src")
    project.hook("Stop")
    project.tool("Read", file_path=f"{project.path}/a.txt")
    project.write("a.txt")
    project.expect((MODIFIED, "a.txt"))


def test_a_call_known_only_from_a_transcript_accounts_for_its_writes(project, shared):
    use = {"type": "tool_use", "id": new_id(), "name": "Bash", "input": {"command": "make fmt"}}
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    session = new_id()
    line = claude_reply(session, session, at=now, content=[use], cwd=str(project.path))
    append(claude_path(shared.home, session), line)
    shared.sync()
    project.write("a.txt")
    assert project.author("a.txt") == "agent"


def test_older_changes_come_from_the_store_and_only_those_of_this_host_and_user(project, shared):
    project.write("a.txt")
    project.author("a.txt")
    own = project.rows("tma1_external_changes", 'ts, host, "user"')[0]
    owners = {
        "old": (own["host"], own["user"]),
        "their-host": ("elsewhere", own["user"]),
        "their-user": (own["host"], "someone"),
    }
    for name, (host, user) in owners.items():
        store_run(
            shared,
            f"""INSERT INTO tma1_external_changes (ts, project, change_type, attribution,
            source_record_id, file_path, "tree", host, "user") VALUES ({own["ts"] - 7_200_000},
            'shop', 'file_added', 'unknown', '{name}', '/{name}', '{project.path}', '{host}',
            '{user}')""",
        )
    changes = project.ask("changes", since_min=180)["external_changes"]
    assert {project.relative(row["file_path"]) for row in changes} == {"a.txt", "/old"}
    project.expect((MODIFIED, "a.txt"))


def test_worktrees_and_projects_of_one_name_are_kept_apart(project, shared):
    path = project.path / "trees" / "fix"
    project.git("worktree", "add", "-b", "fix", path)
    worktree = Project(shared, path, git=False).watch()
    namesake = Project(shared, shared.home / new_id() / "shop", FILES).watch()
    end = worktree.tool("Bash", command="make")
    project.write("a.txt")
    worktree.write("a.txt")
    end()
    worktree.write("b.txt")
    worktree.git("commit", "-am", "Fix")
    worktree.expect((MODIFIED, "b.txt"))
    assert [message for *_, message in git_changes(worktree, 1)] == ["Fix"]
    assert project.author("a.txt") == "unknown"
    assert project.ask("changes")["git_count"] == 0
    assert worktree.ask("changes")["project"] == "shop"
    assert namesake.outside() == set()


@on_linux
def test_ignored_folders_cost_no_watches(shared):
    files = {".gitignore": "generated/\n"} | {f"src/{n}/a": "" for n in range(4)}
    project = Project(shared, shared.home / new_id(), files)
    ignored = [project.path / top for top in ("node_modules", "generated")]
    ignored += [top / str(n) for top in ignored for n in range(2500)]
    for folder in ignored:
        folder.mkdir()
    project.watch().write("src/3/a")
    project.expect((MODIFIED, "src/3/a"))
    inodes = watched_inodes(shared)
    assert (project.path / "src/3").stat().st_ino in inodes
    assert not inodes & {folder.stat().st_ino for folder in ignored}


@on_linux
def test_a_huge_project_is_watched_at_its_top_and_where_the_agent_reads(shared):
    files = {"go.mod": "", "many/0/deep/a.txt": ""}
    project = Project(shared, shared.home / new_id(), files, git=False)
    for n in range(1, 2100):
        (project.path / "many" / str(n)).mkdir()
    folders = {folder.stat().st_ino for folder in (project.path / "many").iterdir()}
    project.watch().write("go.mod")
    project.expect((MODIFIED, "go.mod"))
    room = 2048 - 2  # the root and many/
    wait_until(lambda: len(watched_inodes(shared) & folders) == room, "the watches")
    project.tool("Read", file_path=f"{project.path}/many/0/deep/a.txt")()
    project.ask("changes")
    project.write("many/0/deep/a.txt")
    project.expect((MODIFIED, "go.mod"), (MODIFIED, "many/0/deep/a.txt"))


@on_linux
def test_only_the_most_recently_used_projects_are_watched(shared):
    paths = [shared.home / new_id() for _ in range(17)]
    for path in paths:
        Project(shared, path, {"go.mod": ""}, git=False).watch()
    expected = [False] + [True] * 16
    wait_until(lambda: [p.stat().st_ino in watched_inodes(shared) for p in paths] == expected)


@on_linux
def test_the_home_is_no_project_and_the_view_outlives_a_restart(machine):
    home = Project(machine, machine.home, {"package.json": "{}", "notes/a.txt": ""})
    machine.start()
    notes = Project(machine, machine.home / "notes", git=False)
    for folder in (home, notes, Project(machine, Path("/"), git=False)):
        assert "no project" in folder.watch().ask("changes")["note"]
        assert "no project" in folder.ask("state")["note"]
    assert notes.path.stat().st_ino not in watched_inodes(machine)

    project = Project(machine, machine.home / "shop", FILES | {"go.mod": ""}).watch()
    project.write("a.txt")
    project.git("commit", "-am", "Change")
    project.expect((MODIFIED, "a.txt"))
    git_changes(project, 1)
    wait_until(lambda: project.rows("tma1_project_state"), "the index")

    def view():
        return project.ask("changes", since_min=600) | {"since": None}, project.ask("state")

    before = view()
    machine.restart().sync()
    project.watch()
    wait_until(lambda: view() == before, "the same view")
    machine.sync()
    assert len(project.rows("tma1_project_state")) == 1


@on_linux
def test_a_refused_watch_means_one_warning_and_polling(machine):
    # The limit is lowered only inside a user namespace of the daemon's own.
    limited = ["unshare", "-Ur", "sh", "-c"]
    limited.append('echo 12 > /proc/sys/user/max_inotify_watches && exec "$0"')
    if not shutil.which("unshare") or subprocess.run([*limited, "true"], check=False).returncode:
        pytest.skip("this system gives no user namespace")
    files = {f"{n}/a": "" for n in range(20)}
    projects = [Project(machine, machine.home / name, files) for name in ("one", "two")]
    with machine.log.open("ab") as log:
        command = [*limited, BUILD / "tma1"]
        machine.process = subprocess.Popen(command, env=machine.env, stdout=log, stderr=log)
    machine.wait_ready()
    one, two = (project.watch() for project in projects)
    one.write("19/a")
    one.write("later/b")
    os.remove(one.path / "0/a")
    one.git("commit", "-am", "Change")
    end = two.tool("Bash", command="make")
    # Polling goes by files' times, whose clock runs a little behind.
    started_ns, probe = time.time_ns(), machine.root / "probe"
    wait_until(lambda: probe.touch() or probe.stat().st_ctime_ns > started_ns, "the files' clock")
    two.write("1/a")
    end()
    one.expect((MODIFIED, "19/a"), (ADDED, "later/b"), (DELETED, "0/a"))
    assert [message for *_, message in git_changes(one, 1)] == ["Change"]
    assert two.author("1/a") == "agent"
    assert machine.log.read_text().count("refused a watch") == 1
    assert one.path.stat().st_ino not in watched_inodes(machine)
