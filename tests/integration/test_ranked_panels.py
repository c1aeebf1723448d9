"""The panels that the built-in store answers from its indexes, over rows with many ties."""

import math
import random
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from statistics import mean
from urllib.parse import urlencode

import pytest
from harness.machine import REPOSITORY
from harness.stores import store_run

START = 1_767_225_600_000
MINUTE = 60_000
HOUR = 60 * MINUTE
FILTERS = [
    {},
    {"agent": "codex", "bucket": HOUR, "offset": 345},
    {"from": START + 7 * MINUTE, "to": START + 200 * MINUTE, "bucket": 50 * MINUTE, "offset": -7},
]


def make_rows(**choices):
    chance = random.Random(1)
    choices |= {"ts": range(START, START + 4 * HOUR, 5 * MINUTE), "session_id": ["s"]}
    choices |= {"agent_source": ["codex", "claude_code"]}
    return [{name: chance.choice(among) for name, among in choices.items()} for _ in range(900)]


TOOLS = [
    {**row, "tool_use_id": f"{number:03}", "command": f"make {number}"}
    for number, row in enumerate(
        make_rows(
            tool_name=["Bash", "Read", "Edit"],
            outcome=["ok", "ok", "failed", "running"],
            duration_ms=[None, *range(0, 1200, 100), 40_000, 70_000],
        )
    )
]
CALLS = [
    {**row, "call_id": f"{number:03}", "input_tokens": number % 50, "output_tokens": number}
    for number, row in enumerate(
        make_rows(
            purpose=["main", "main", None, "adjustment"],
            calls=[1, 1, 1, 0],
            cost_usd=[None, *[0.02] * 12, 1.5, 2.25],
            duration_ms=[None, *range(7, 900, 13)],
            cache_read_tokens=[0],
            cache_write_tokens=[0],
        )
    )
]


@pytest.fixture(scope="module")
def filled(shared):
    for table, rows in (("tma1_tool_calls", TOOLS), ("tma1_llm_calls", CALLS)):
        columns = ", ".join(f'"{name}"' for name in rows[0])
        values = ", ".join(str(tuple(row.values())).replace("None", "NULL") for row in rows)
        store_run(shared, f"INSERT INTO {table} ({columns}) VALUES {values}")
    return shared


def ask(machine, query, values, *columns):
    reply = machine.http("GET", f"/api/panels/{query}?{urlencode(values)}")
    assert reply.status == 200, reply.body
    return [tuple(row[name] for name in columns) for row in reply.json()["rows"]]


def chosen(rows, values):
    return [
        row
        for row in rows
        if values.get("from", 0) <= row["ts"] < values.get("to", math.inf)
        and values.get("agent") in (None, row["agent_source"])
    ]


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return sorted(groups.items())


def by_bucket(rows, values):
    width, offset = values.get("bucket", 24 * HOUR), values.get("offset", 0) * MINUTE
    return grouped(rows, lambda row: (row["ts"] + offset) // width * width - offset)


def lengths(rows):
    return sorted(row["duration_ms"] for row in rows if row["duration_ms"] is not None)


def percentiles(rows):
    found = lengths(rows)
    return [found[math.ceil(len(found) * percent / 100) - 1] for percent in (50, 95)]


def outcomes(rows):
    found = [row["outcome"] for row in rows]
    return len(found), found.count("ok"), found.count("failed")


@pytest.mark.parametrize("values", FILTERS)
def test_tools_are_counted_and_ranked_exactly(filled, values):
    tools = chosen(TOOLS, values)
    by_name = grouped(tools, lambda row: row["tool_name"])
    counts = ("tool_calls", "succeeded", "failures")
    columns = ("tool", *counts, "p50", "p95", "timed_calls", "timed_ms")
    assert sorted(ask(filled, "tools/by_name", values, *columns)) == [
        (name, *outcomes(own), *percentiles(own), len(lengths(own)), sum(lengths(own)))
        for name, own in by_name
    ]
    assert ask(filled, "tools/trend", values, "at_ms", *counts) == [
        (at, *outcomes(own)) for at, own in by_bucket(tools, values)
    ]

    limits = {name: max(1000, 3 * mean(lengths(own))) for name, own in by_name}
    slow = [row for row in tools if (row["duration_ms"] or 0) > limits[row["tool_name"]]]
    failed = [row for row in tools if row["outcome"] == "failed"]
    for query, rows, order in (("slow", slow, "duration_ms"), ("failures", failed, "ts")):
        assert len(rows) > 20
        first = sorted(rows, key=lambda row, order=order: -row[order])[:20]
        expected = [(row["command"], len(rows)) for row in first]
        assert ask(filled, f"tools/{query}", values, "command", "total") == expected


@pytest.mark.parametrize("values", FILTERS)
def test_calls_are_ranked_exactly(filled, values):
    answered = [row for row in chosen(CALLS, values) if row["calls"]]
    assert ask(filled, "calls/latency_trend", values, "at_ms", "p50", "p95") == [
        (at, *percentiles(own)) for at, own in by_bucket(answered, values)
    ]

    requests = [row for row in answered if row["purpose"] != "adjustment"]
    weights = {
        "tokens": lambda row: row["input_tokens"] + row["output_tokens"],
        "cost": lambda row: row["cost_usd"] or 0,
    }
    for by, weight in weights.items():
        requests.sort(key=lambda row, weight=weight: (-weight(row), -row["ts"], row["call_id"]))
        expected = [(row["output_tokens"],) for row in requests[:10]]
        assert ask(filled, "calls/dearest", values | {"by": by}, "generated") == expected

    usual = mean(row["cost_usd"] for row in requests if row["cost_usd"])
    dear = [row for row in requests if (row["cost_usd"] or 0) > 3 * usual]
    assert len(dear) > 20
    assert ask(filled, "calls/outliers", values, "generated", "total", "times_mean") == [
        (row["output_tokens"], len(dear), pytest.approx(row["cost_usd"] / usual))
        for row in dear[:20]
    ]


@pytest.mark.builtin
def test_a_start_makes_the_indexes_that_an_older_store_lacks(daemon):
    wanted = re.findall(
        r"EXISTS (\w+) ON (\w+)", (REPOSITORY / "sql/schema/indexes.sql").read_text()
    )
    names = sorted(f"_tma1_named.{table}.{name}" for name, table in wanted)
    listing = "SELECT name FROM sqlite_master WHERE starts_with(name, '_tma1_named') ORDER BY name"
    assert store_run(daemon, listing) == [[name] for name in names] != []
    assert daemon.stop() == 0
    with closing(sqlite3.connect(daemon.data / "data" / "store.db")) as file:
        for name in names:
            file.execute(f'DROP INDEX "{name}"')
    assert store_run(daemon.start(), listing) == [[name] for name in names]
