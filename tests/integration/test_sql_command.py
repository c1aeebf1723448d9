"""`tma1 sql`: its three formats, where the statement comes from, and what it refuses."""

import csv
import io
import json

import pytest
from harness import new_id, otlp
from harness.files import START, append, claude_path, claude_reply
from harness.stores import store_processes

VALUES = """SELECT 'it''s, "so"' AS words, -12 AS n, 0.5 AS half, NULL AS unset, '=1+1' AS sum"""


def csv_rows(machine, sql):
    return list(csv.reader(io.StringIO(machine.run("sql", "--csv", sql).stdout)))


def test_a_table_aligns_numbers_right_and_counts_its_rows(shared):
    sql = "SELECT 'a' AS name, 1000 AS n UNION ALL SELECT 'longer', NULL ORDER BY name"
    assert shared.run("sql", sql).stdout.splitlines() == [
        "name       n",
        "------  ----",
        "a       1000",
        "longer  NULL",
        "",
        "2 rows",
    ]


def test_csv_and_json_keep_the_values(shared):
    assert csv_rows(shared, VALUES) == [
        ["words", "n", "half", "unset", "sum"],
        ['it\'s, "so"', "-12", "0.5", "", "'=1+1"],
    ]
    assert json.loads(shared.run("sql", "--json", stdin=f"-- a note\n{VALUES};\n").stdout) == [
        {"words": 'it\'s, "so"', "n": -12, "half": 0.5, "unset": None, "sum": "=1+1"}
    ]


def test_no_rows_is_no_error(shared):
    sql = "SELECT call_id FROM tma1_llm_calls WHERE call_id = 'none'"
    assert shared.run("sql", sql).stdout.endswith("\n0 rows\n")
    assert csv_rows(shared, sql) == [["call_id"]]
    assert json.loads(shared.run("sql", "--json", "-", stdin=sql).stdout) == []


def test_times_are_readable_and_keep_every_digit(shared, session):
    shared.otlp("logs", otlp.logs("app", otlp.log_record(session, {"k": 1}, at=1.000000007)))
    sql = f"""SELECT "timestamp", log_attributes FROM opentelemetry_logs WHERE body = '{session}'"""
    written = START.strftime("%Y-%m-%dT%H:%M:01.000000007Z")
    assert shared.run("sql", sql).stdout.splitlines()[2].split() == [written, '{"k":1}']
    assert csv_rows(shared, sql)[1] == [written, '{"k":1}']
    assert json.loads(shared.run("sql", "--json", sql).stdout) == [
        {"timestamp": int(otlp.nanos(1)) + 7, "log_attributes": {"k": 1}}
    ]


def test_text_cannot_command_the_terminal_or_flood_the_table(shared):
    text = "\x1b[2J\x9b" + "x" * 5000
    sql = f"""SELECT '{text}' AS "a\x1b[1m" """
    printed = {flag: shared.run("sql", flag, sql).stdout for flag in ("--", "--csv", "--json")}
    assert not any(control in "".join(printed.values()) for control in "\x1b\x9b")
    assert len(printed["--"]) < 1000 and "x…" in printed["--"]
    assert json.loads(printed["--json"]) == [{"a\x1b[1m": text}]


def test_a_narrow_terminal_is_told_what_was_left_out(shared):
    printed = shared.run("sql", "SELECT * FROM tma1_llm_calls", env={"COLUMNS": "60"}).stdout
    table, _, left_out = printed.partition("Too wide")
    assert max(map(len, printed.splitlines())) <= 60
    assert table.startswith("ts ") and "match_key" in left_out


def test_without_a_daemon_it_catches_up_and_leaves_nothing_running(machine, session):
    reply = claude_reply(session, new_id(), {"input_tokens": 7, "output_tokens": 1})
    append(claude_path(machine.home, session), reply)
    sql = "SELECT session_id, input_tokens FROM tma1_llm_calls"
    assert csv_rows(machine, sql)[1:] == [[session, "7"]]
    assert store_processes(machine) == []


@pytest.mark.parametrize(
    ("args", "stdin", "cause"),
    [
        (["DROP TABLE tma1_llm_calls"], "", "DROP"),
        ([], " \n", "give a statement"),
        pytest.param([], "SELECT 1" + " " * 2**20, "longer than 1 MiB", id="long"),
        (["--csv", "--json", "SELECT 1"], "", "choose one"),
        (["SELECT", "1"], "", "unexpected argument"),
    ],
)
def test_a_mistake_is_refused_before_anything_starts(machine, args, stdin, cause):
    result = machine.run("sql", *args, stdin=stdin, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("sql: ") and cause in result.stderr
    assert list(machine.home.iterdir()) == []


def test_the_stores_own_complaint_is_passed_on(shared):
    result = shared.run("sql", "SELECT * FROM no_such_table", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "no_such_table" in result.stderr
