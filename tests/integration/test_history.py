"""A generated history, with its forks and subagents, is imported to its true totals."""

import json
import subprocess
import sys

from harness.machine import REPOSITORY

BUCKETS = ("calls", "input", "output", "cache_read", "cache_write")


def test_an_import_that_is_killed_resumes_to_the_true_totals(machine):
    script = REPOSITORY / "tests" / "bench" / "make_history.py"
    options = ["--out", machine.home, "--megabytes", "12", "--end", "2026-12-01"]
    subprocess.run([sys.executable, "-B", script, *options], env=machine.env, check=True)
    truth = json.loads((machine.home / "expected.json").read_text())
    assert set(truth) == {"claude-code", "codex"}
    machine.start().kill()

    found = {}
    for row in machine.start().usage("--by", "agent,model")["rows"]:
        models = found.setdefault(row["agent"].replace("_", "-"), {})
        models[row["model"]] = {name: row[name] for name in BUCKETS}
    assert found == truth
    ingest = machine.ingest()
    assert (ingest["skipped_lines"], ingest["dropped"]) == (0, 0)
