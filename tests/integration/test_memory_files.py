"""Memory files that people write, edit and break by hand."""

import shutil

import pytest
from harness import wait_until
from harness.knowledge import Owner, Session, repository

pytestmark = pytest.mark.builtin

CLEAN = """\
---
kind: gotcha
description: The café test needs a fixed zone
tags: [time, tests]
created: 2026-01-02T04:04:05+01:00
---

Set TZ first.
Then run it.
"""
VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "blank-lines": "\n\n" + CLEAN + "\n\n",
    "no-final-newline": CLEAN.rstrip(),
    "spaces": CLEAN.replace("---", "--- "),
    "capitals": CLEAN.replace("kind: gotcha", "Kind: Gotcha"),
    "block-list": CLEAN.replace("[time, tests]", "\n  - time\n  - tests"),
    "commas": CLEAN.replace("[time, tests]", "time, tests"),
    "folded": CLEAN.replace("description: The café", "description: >\n  The café\n "),
}
BROKEN = {
    "colon": (CLEAN.replace("needs a", "needs: a"), "line 3"),
    "open": ("---\nkind: gotcha\n", "no closing line"),
    "kind": (CLEAN.replace("gotcha", "rule"), "unknown kind 'rule'"),
    "time": (CLEAN.replace("2026-01-02T04:04:05+01:00", "01/02/2026"), "line 5: 'created'"),
    "twice": (CLEAN.replace("tags", "kind: stage\ntags"), "only once"),
    "title": ("My memory\n" + CLEAN, "above the front matter"),
    "deep": ("---\nx: " + "[" * 50000 + "\n---\n", "brackets"),
    "indented": (CLEAN.replace("kind", " kind"), "line 3: the keys must all"),
    "ended": (CLEAN.replace("tags", "...\ntags"), "line 5: the keys must all"),
    "empty": ("", "empty"),
}


def put(machine, project, name, text):
    file = machine.data / "memory" / project / f"{name}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode() if isinstance(text, str) else text)
    return file


def listed(machine, project):
    """From the index alone: a listing reads no file."""
    rows = Owner(machine).get("memories", limit=500)["memories"]
    return {row["name"]: row for row in rows if row["project"] == project}


def test_ordinary_variants_read_alike(shared):
    for name, text in VARIANTS.items():
        put(shared, "variants", name, text)
        shown = Owner(shared).get("item", ref=f"variants/{name}")
        assert [shown[key] for key in ("kind", "description", "tags", "created", "body")] == [
            "gotcha",
            "The café test needs a fixed zone",
            ["time", "tests"],
            "2026-01-02T03:04:05.000Z",
            "Set TZ first.\nThen run it.",
        ], name


def test_a_broken_file_is_named_and_left_alone(shared):
    owner = Owner(shared)
    cases = BROKEN | {"latin": (CLEAN.encode("latin-1"), "line 3 is not UTF-8")}
    files = {name: put(shared, "broken", name, text) for name, (text, _) in cases.items()}
    problems = {row["path"]: row["problem"] for row in owner.get("index_problems")["problems"]}
    for name, (_, cause) in cases.items():
        assert cause in problems[str(files[name])]
    assert listed(shared, "broken") == {}
    write = {"project": "broken", "name": "colon", "kind": "gotcha", "description": "d"}
    assert "mended by hand" in owner.refusal("remember", **write)
    assert files["colon"].read_text() == BROKEN["colon"][0]


def test_edits_by_hand_are_watched(shared):
    owner = Owner(shared)
    saved = owner.post("remember", project="watched", name="a", kind="gotcha", description="one")
    file = shared.data / "memory/watched/a.md"
    file.write_text(file.read_text().replace("description: one", "description: two"))
    wait_until(lambda: listed(shared, "watched").get("a", {}).get("description") == "two")

    shutil.copy(file, file.with_name("copy.md"))
    wait_until(lambda: set(listed(shared, "watched")) == {"a", "copy"})
    assert listed(shared, "watched")["a"]["id"] == saved["id"]
    file.with_name("copy.md").unlink()
    file.rename(file.with_name("b.md"))
    wait_until(lambda: set(listed(shared, "watched")) == {"b"})
    assert listed(shared, "watched")["b"]["id"] == saved["id"]

    file.parent.rename(file.parent.with_name("renamed"))
    wait_until(lambda: set(listed(shared, "renamed")) == {"b"})
    put(shared, "renamed", "plain", "# Just a text\n\nWith no front matter.")
    found = wait_until(lambda: listed(shared, "renamed").get("plain"))
    assert (found["kind"], found["description"]) == ("reference", "Just a text")


def test_unknown_keys_and_comments_survive_a_rewrite(shared):
    foreign = "# mine\nowner:\n  team: [a, b] # who\n  text: |\n    x\n\n    y\n"
    file = put(shared, "foreign", "m", CLEAN.replace("tags:", foreign + "tags:"))
    before = Owner(shared).get("item", ref="foreign/m")
    Owner(shared).post("revise", ref="foreign/m", append="More.", tags_remove="time")
    assert foreign in file.read_text()
    assert before["id"] in file.read_text()
    assert "time" not in file.read_text()


def test_the_index_follows_what_happened_while_the_daemon_was_down(machine):
    repo = repository(machine, {"a.c": "one"})
    project = repo.path.name
    for number in range(300):
        put(machine, project, f"m{number}", CLEAN)
    machine.start()
    before = listed(machine, project)
    assert len(before) == 300
    Session(machine, str(repo.path)).remember("cites", files="a.c")

    assert machine.stop() == 0
    repo.write("a.c", "two")
    put(machine, project, "m1", CLEAN.replace("gotcha", "decision"))
    (machine.data / "memory" / project / "m2.md").unlink()
    after = listed(machine.start(), project)
    assert (after["m1"]["kind"], after["m1"]["id"]) == ("decision", before["m1"]["id"])
    assert "m2" not in after
    assert after["cites"]["stale"] == "may be stale: a.c changed"

    assert machine.stop() == 0
    for file in machine.data.glob("knowledge.db*"):
        file.unlink()
    Session(machine.start(), str(repo.path)).remember("maps-the-folder-again")
    rebuilt = listed(machine, project)
    assert {name: rebuilt[name] for name in after} == after
