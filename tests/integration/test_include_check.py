"""tests/lint/includes.py, on small made-up trees."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / "lint/includes.py"
SOUND_TREE = {
    "include/tma1/base/buf.h": "#include <stddef.h>",
    "include/tma1/store/sql.h": '#include "tma1/base/buf.h"',
    "include/tma1/agents/agent.h": "",
    "include/tma1/ingest/news.h": '#include "tma1/agents/agent.h"',
    "include/tma1/sensors/place.h": '#include "tma1/ingest/news.h"',
    "src/store/child.h": '#include "generated.pb-c.h"',
    "src/store/builtin/engine.c": '#include "../child.h"\n#include "tma1/store/sql.h"',
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    done = subprocess.run([sys.executable, SCRIPT, folder], capture_output=True, text=True)
    assert done.stderr == ""
    return done.returncode, done.stdout.splitlines()


def test_includes_that_point_down_or_sideways_pass(tmp_path):
    assert check(tmp_path, SOUND_TREE) == (0, [])


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        (
            "src/base/log.c",
            '\n#include "tma1/store/sql.h"',
            ":2: includes include/tma1/store/sql.h, but store is in a layer above base",
        ),
        ("include/tma1/base/log.h", "#  include <tma1/store/sql.h>", "in a layer above base"),
        ("include/tma1/base/log.h", '#include "../store/sql.h"', "in a layer above base"),
        ("src/cli/sql.c", '#include "../store/child.h"', "which is private to store"),
        ("src/cli/sql.c", "#include <../src/store/child.h>", "which is private to store"),
        ("include/tma1/store/db.h", '#include "../../../src/store/child.h"', "a public header"),
        ("src/extras/thing.c", "", "in no layer"),
        ("include/tma1/extras/thing.h", "", "in no layer"),
        ("src/loose.c", "", "in no layer"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, text, fault):
    status, lines = check(tmp_path, SOUND_TREE | {name: text})
    assert status == 1
    assert len(lines) == 1
    assert lines[0].startswith(name) and fault in lines[0]


def test_a_cycle_within_a_layer_names_each_of_its_includes(tmp_path):
    status, lines = check(
        tmp_path, SOUND_TREE | {"src/agents/a.c": '#include "tma1/sensors/place.h"'}
    )
    assert status == 1
    assert all("part of the cycle" in line for line in lines)
    assert {line.split(":")[0] for line in lines} == {
        "src/agents/a.c",
        "include/tma1/sensors/place.h",
        "include/tma1/ingest/news.h",
    }


def test_a_folder_without_code_does_not_pass(tmp_path):
    assert check(tmp_path, {}) == (1, [f"{tmp_path}: has no C in src/ or include/"])
