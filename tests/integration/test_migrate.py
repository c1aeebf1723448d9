"""`tma1 migrate --to greptime`: all rows go across once, and only then does the engine change."""

import json
import signal
import subprocess

import pytest
from harness import BUILD, GREPTIME, mirror, otlp, wait_until
from harness.recordings import reported_usage, steps, true_usage
from harness.server import serving
from harness.stores import send_prompt, store_processes, store_run, use_fake_greptime

pytestmark = pytest.mark.builtin

MIGRATE = ("migrate", "--to", "greptime")
OWN_TABLE = r"""
CREATE TABLE "My-notes" (ts TIMESTAMP(6) TIME INDEX, "a.""b"" é" STRING, j JSON, b BINARY,
  u BIGINT UNSIGNED, f DOUBLE, d DECIMAL(9, 2), flag BOOLEAN) WITH ('append_mode' = 'true');
INSERT INTO "My-notes" VALUES
  (1, 'it''s \n \\ :x -- 中', '{"k":["it''s \"so\"",1.5]}', X'00ff27', 18446744073709551615, 1e300,
   -12.34, true),
  (-2, '', '"text"', X'', 0, -0.1, 0, false),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL), (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
"""


def engine(machine):
    return json.loads((machine.data / "engine.json").read_text())["engine"]


def refusal(machine, *args, env=None):
    result = machine.run(*(args or MIGRATE), check=False, env=env)
    assert result.returncode == 1 and result.stderr.startswith("migrate: "), result.stderr
    return result.stderr


def stop_for_migration(machine):
    machine.sync()
    assert machine.stop() == 0
    machine.env |= {"TMA1_ENGINE": "auto", "TMA1_GREPTIMEDB_BIN": GREPTIME}


def contents(machine, tables):
    """{table: its rows, without their NULLs, in any order}"""

    def rows(table):
        for row in machine.query(f'SELECT * FROM "{table}"'):
            yield json.dumps({k: v for k, v in row.items() if v is not None}, sort_keys=True)

    return {table: sorted(rows(table)) for table in tables}


def test_what_cannot_be_migrated_is_told_why(machine):
    assert "--to greptime" in refusal(machine, "migrate")
    assert "--to greptime" in refusal(machine, "migrate", "--to", "builtin")
    assert "no built-in store" in refusal(machine)
    assert f"stop the daemon first: pid {machine.start().process.pid}" in refusal(machine)
    assert machine.stop() == 0
    server = {"TMA1_GREPTIMEDB_URL": machine.env["TMA1_GREPTIMEDB_MIRROR"]}
    assert "TMA1_GREPTIMEDB_URL" in refusal(machine, env=server)
    assert "cannot start GreptimeDB" in refusal(machine)
    assert engine(machine) == "builtin" and store_processes(machine) == []
    use_fake_greptime(machine)
    assert machine.start().stop() == 0
    assert "already uses GreptimeDB" in refusal(machine)


def test_a_downloaded_store_that_loses_rows_is_never_switched_to(machine):
    machine.env["TMA1_ENGINE"] = "auto"
    machine.sync()
    with serving(mirror.Handler, releases=mirror.Releases()) as server:
        server.releases.publish("v1.2.1")
        machine.env["TMA1_GREPTIMEDB_MIRROR"] = server.url
        assert "the counts differ" in refusal(machine)
    sent = (machine.data / "data" / "requests.jsonl").read_text().splitlines()
    filled = {json.loads(line)["sql"].partition(" (")[0] for line in sent}
    assert 'INSERT INTO "tma1_model_pricing"' in filled
    assert 'INSERT INTO "tma1_ledgers"' not in filled
    assert machine.start().status()["engine"] == "builtin"


@pytest.mark.greptime
def test_every_row_arrives_and_new_ones_follow(daemon):
    deliveries = steps(daemon)
    for deliver in (one for channel in deliveries.values() for one in channel):
        deliver()
    widened = otlp.span("chat", {"gen_ai.usage.input_tokens": 0.5})
    daemon.otlp("traces", otlp.traces("app", widened))
    daemon.sync()
    store_run(daemon, OWN_TABLE)
    tables = {name for (name,) in store_run(daemon, "SHOW TABLES")} - {"tma1_schema_version"}
    before = contents(daemon, tables)
    stop_for_migration(daemon)

    lines = daemon.run(*MIGRATE).stdout.splitlines()
    counts = [line for line in lines if ": " in line]
    assert set(counts) == {f"{name}: {len(rows):,}" for name, rows in before.items() if rows}
    assert counts[-1] == "tma1_ledgers: 1"
    assert store_processes(daemon) == []

    assert daemon.start().status()["engine"] == "greptime"
    daemon.sync()
    after = contents(daemon, tables)
    for table in sorted(tables):
        assert after[table] == before[table], table
    assert reported_usage(daemon).items() >= true_usage(files_only=False).items()

    for deliver in deliveries["otlp"]:
        deliver()
    daemon.sync()
    assert daemon.ingest()["dropped"] == 0
    assert daemon.count("opentelemetry_logs") == 2 * len(before["opentelemetry_logs"])
    assert daemon.count("opentelemetry_traces") == 2 * len(before["opentelemetry_traces"]) - 1
    reply = daemon.http("GET", "/api/prom/label/__name__/values")
    assert "claude_code_session_count_total" in reply.json()["data"]


def kill_after_batches(machine, batches):
    journal = machine.data / "migrate.journal"

    def noted():
        return len(journal.read_text().splitlines()) - 1 if journal.exists() else 0

    goal = noted() + batches
    command = [BUILD / "tma1", *MIGRATE]
    with subprocess.Popen(command, env=machine.env, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: noted() >= goal or process.poll() is not None, "the batches")
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert engine(machine) == "builtin"


@pytest.mark.greptime
def test_a_killed_run_is_resumed_and_takes_what_changed_since(daemon):
    def send_point(value):
        daemon.otlp("metrics", otlp.metrics("app", otlp.counter("a", value, {}, 0, 1, True)))

    send_point(1.0)
    store_run(
        daemon, "CREATE TABLE b (ts TIMESTAMP TIME INDEX, n INT); INSERT INTO b VALUES (1, 1)"
    )
    records = [otlp.log_record(f"{n} " + "word " * 1000, {}) for n in range(2000)]
    daemon.otlp("logs", otlp.logs("app", *records))
    stop_for_migration(daemon)
    kill_after_batches(daemon, 4)
    kill_after_batches(daemon, 2)

    assert daemon.start().status()["engine"] == "builtin"
    send_point(2.0)
    store_run(daemon, "INSERT INTO b VALUES (1, 2)")
    daemon.otlp("logs", otlp.logs("app", otlp.log_record("late", {})))
    stop_for_migration(daemon)
    counts = dict(x.split(": ") for x in daemon.run(*MIGRATE).stdout.splitlines() if ": " in x)
    assert (counts["a_total"], counts["b"]) == ("1", "1")
    assert counts["opentelemetry_logs"].startswith("2,001 (")

    assert daemon.start().status()["engine"] == "greptime"
    assert daemon.query("SELECT greptime_value AS n FROM a_total") == [{"n": 2}]
    assert daemon.query("SELECT n FROM b") == [{"n": 2}]
    logs = "SELECT count(*) AS n, count(DISTINCT body) AS different FROM opentelemetry_logs"
    assert daemon.query(logs) == [{"n": 2001, "different": 2001}]


@pytest.mark.greptime
def test_rows_that_only_greptimedb_holds_are_never_discarded(daemon):
    stop_for_migration(daemon)
    (daemon.data / "migrate.journal").write_text("tma1-migrate-version: 1\n")
    daemon.env["TMA1_ENGINE"] = "greptime"
    send_prompt(daemon.start(), "only there")
    daemon.sync()
    daemon.env["TMA1_ENGINE"] = "builtin"
    stop_for_migration(daemon.restart())
    assert "already holds rows of its own" in refusal(daemon)
    assert engine(daemon) == "builtin"
