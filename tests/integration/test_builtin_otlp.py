"""The built-in store keeps the raw OTLP tables that GreptimeDB keeps, less GreptimeDB's losses."""

import base64
import gzip
import json
import sqlite3
import struct
import subprocess
from contextlib import closing
from urllib.parse import urlencode

import pytest
from harness import BUILD, FIXTURES, http, otlp, wait_until

pytestmark = pytest.mark.builtin

SETS = json.loads((FIXTURES / "greptimedb" / "otlp-tables.json").read_text())
THREAD_ID = "span_attributes.thread.id"
OVERFLOW = "overflow.attributes"
# The trace table is created with these before any span arrives.
PREPARED = {
    THREAD_ID: "String",
    "span_attributes.gen_ai.request.model": "String",
    "span_attributes.gen_ai.usage.input_tokens": "Int64",
    "span_attributes.gen_ai.usage.output_tokens": "Int64",
}
# What GreptimeDB lost of the recordings: these labels, and with them one call in each of these.
BOOLEAN_LABELS = {
    "anthropic_custom_base_url",
    "interactive",
    "is_docker",
    "routing_enable_numerical_routing",
    "routing_failed",
    "success",
}
OVERWRITTEN = {
    ("copilot-cli+json", "github_copilot_tool_call_count_total"),
    ("gemini-cli+json", "gemini_cli_tool_call_count_total"),
}


class Store:
    """`tma1 store`, without the daemon."""

    def __init__(self, port):
        self.port = port

    def is_up(self):
        try:
            return http(self.port, "GET", "/health").status == 200
        except ConnectionError:
            return False

    def post(self, signal, body):
        """Returns how many items were refused, and the reason."""
        headers = {"Content-Type": "application/x-protobuf"}
        if signal == "traces":
            headers["x-greptime-pipeline-name"] = "greptime_trace_v1"
        reply = http(self.port, "POST", f"/v1/otlp/v1/{signal}", body, headers)
        assert reply.status == 200, reply.body
        if not reply.body:
            return 0, ""
        counted = reply.body.index(b"\x08", 2)
        return reply.body[counted + 1], reply.body[counted + 2 :].decode(errors="replace")

    def output(self, sql):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        reply = http(self.port, "POST", "/v1/sql", urlencode({"sql": sql}), headers)
        assert reply.status == 200, reply.body
        return reply.json()["output"][0]

    def query(self, sql):
        records = self.output(sql)["records"]
        names = [column["name"] for column in records["schema"]["column_schemas"]]
        return [dict(zip(names, row, strict=True)) for row in records["rows"]]


@pytest.fixture
def store(machine):
    address = f"127.0.0.1:{machine.store_port}"
    data = machine.root / "store"
    command = [BUILD / "tma1", "store", "--data-home", data, "--http-addr", address]
    with subprocess.Popen(
        [*command, "--exit-with-stdin"], env=machine.env, stdin=subprocess.PIPE
    ) as process:
        running = Store(machine.store_port)
        wait_until(lambda: process.poll() is not None or running.is_up(), "the store")
        yield running
    assert process.returncode == 0


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    """A protobuf field that holds text, bytes or a message."""
    content = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(content)) + content


def fixed(number, value):
    return varint(number << 3 | 1) + struct.pack("<d" if isinstance(value, float) else "<q", value)


def any_value(value):
    if isinstance(value, bool):
        return b"\x10" + varint(value)
    if isinstance(value, int):
        return b"\x18" + varint(value)
    return fixed(4, value) if isinstance(value, float) else field(1, value)


def attributes(number, values):
    return b"".join(
        field(number, field(1, key), field(2, any_value(value))) for key, value in values.items()
    )


def request(*items):
    return field(1, field(2, *(field(2, item) for item in items)))


def spans(*values):
    return request(*(fixed(7, at + 1) + attributes(9, each) for at, each in enumerate(values)))


def gauge(name, *labels):
    points = (field(1, fixed(3, 10**18), fixed(4, 1.0), attributes(7, each)) for each in labels)
    return field(1, name) + field(5, *points)


def table_names(source):
    return {next(iter(row.values())) for row in source.query("SHOW TABLES")}


def describe(source, table):
    """Each column's type, the key's columns, and the time index."""
    rows = source.query(f'DESCRIBE TABLE "{table}"')
    [time_index] = [row["Column"] for row in rows if row["Semantic Type"] == "TIMESTAMP"]
    key = {row["Column"] for row in rows if row["Semantic Type"] == "TAG"}
    return {row["Column"]: row["Type"] for row in rows}, key, time_index


def count(source, table):
    return source.query(f'SELECT count(*) AS n FROM "{table}"')[0]["n"]


def assert_metric(source, name, table):
    real = SETS[name]["tables"][table]
    columns, key, time_index = describe(source, table)
    kept = dict.fromkeys(BOOLEAN_LABELS & set(columns), "String")
    assert columns == real["columns"] | kept, table
    assert (key, time_index) == ({*real["key"], *kept}, real["time_index"]), table
    lost = (name, table) in OVERWRITTEN
    [found] = source.query(f'SELECT count(*) AS n, sum(greptime_value) AS total FROM "{table}"')
    assert found["n"] == real["rows"] + lost, table
    assert found["total"] == pytest.approx(real["sum_greptime_value"] + lost), table


def assert_traces(source, name, prepared):
    real = SETS[name]["tables"]["opentelemetry_traces"]
    columns, key, time_index = describe(source, "opentelemetry_traces")
    assert (key, time_index) == (set(real["key"]), real["time_index"])
    assert count(source, "opentelemetry_traces") == SETS[name]["sent"]["spans"]
    if SETS[name]["rejected_spans"]:
        # The spans that GreptimeDB rejected have attributes of their own.
        assert columns.items() > (real["columns"] | prepared | {THREAD_ID: "String"}).items()
    else:
        assert columns == real["columns"] | prepared


def assert_plain_table(source, name, table):
    real = SETS[name]["tables"][table]
    assert describe(source, table) == (real["columns"], set(real["key"]), real["time_index"])
    rows = real["rows"]
    if table.endswith("operations") and SETS[name]["rejected_spans"]:
        operations = "SELECT DISTINCT service_name, span_name, span_kind FROM opentelemetry_traces"
        rows = len(source.query(operations))
    assert count(source, table) == rows, table


def assert_set(source, name, prepared):
    tables = set(SETS[name]["tables"]) - {"greptime_physical_table"}
    own = {table for table in table_names(source) - tables if table.startswith("tma1_")}
    assert table_names(source) - own == tables
    for table in tables:
        if table == "opentelemetry_traces":
            assert_traces(source, name, prepared)
        elif table.startswith("opentelemetry_"):
            assert_plain_table(source, name, table)
        else:
            assert_metric(source, name, table)


def bodies(name):
    recorded = {file: (signal, body) for file, signal, body in otlp.recorded(SETS[name]["agent"])}
    return [recorded[file] for file in SETS[name]["files"]]


@pytest.mark.parametrize("name", [name for name in SETS if not name.endswith("+json")])
def test_protobuf_recordings_sent_to_the_store(store, name):
    for signal, body in bodies(name):
        assert store.post(signal, body) == (0, "")
    assert_set(store, name, prepared={})


@pytest.mark.parametrize("name", [name for name in SETS if name.endswith("+json")])
def test_all_recordings_sent_through_the_daemon(daemon, name):
    for signal, body in bodies(name):
        assert daemon.otlp(signal, body).status == 200
    daemon.sync()
    assert daemon.status()["ingest"]["dropped"] == 0
    assert_set(daemon, name, PREPARED)


def test_rows_equal_those_of_greptimedb(store):
    lines = (FIXTURES / "greptimedb" / "exchanges.jsonl").read_text().splitlines()
    exchanges = {exchange["name"]: exchange for exchange in map(json.loads, lines)}

    def replay(name):
        sent = exchanges[f"otlp.{name}"]["request"]
        body = base64.b64decode(sent["body_base64"])
        if "content-encoding" in sent["headers"]:
            body = gzip.decompress(body)
        return store.post(sent["path"].rpartition("/")[2], body)[0]

    def recorded(name):
        return json.loads(exchanges[f"otlp.{name}"]["response"]["body"])["output"]

    traces = ["traces-gzip", "traces-some-rejected", "traces-all-rejected", "traces-float-widens"]
    assert [replay(name) for name in ["logs", *traces, "metrics"]] == [0, 0, 1, 1, 0, 0]
    for signal in "logs", "traces":
        found = store.output(f'SELECT * FROM opentelemetry_{signal} ORDER BY "timestamp"')
        assert [found] == recorded(f"{signal}-stored")
    buckets = store.output("SELECT le, greptime_value FROM h_ms_milliseconds_bucket ORDER BY le")
    assert buckets == recorded("metrics-stored")[2]
    series = store.query('SELECT ok, greptime_value FROM "c_cost_USD_total" ORDER BY ok')
    assert series == [{"ok": "false", "greptime_value": 2}, {"ok": "true", "greptime_value": 1}]


def span_attributes(store, *keys):
    columns = ", ".join(f'"span_attributes.{key}"' for key in keys)
    sql = f'SELECT {columns} FROM opentelemetry_traces ORDER BY "timestamp"'
    return store.output(sql)["records"]["rows"]


def test_the_existing_column_decides_the_type(store):
    refused, reason = store.post(
        "traces",
        spans(
            {"text": "a", "real": 0.5, "flag": True},
            {"text": 7, "real": 2, "flag": "false"},
            {"text": 0.25, "real": "1e3"},
            {"text": False},
            {"flag": 1, "unseen": "x"},
            {"real": "many"},
        ),
    )
    assert refused == 2
    assert "Boolean column 'span_attributes.flag'" in reason
    assert span_attributes(store, "text", "real", "flag") == [
        ["a", 0.5, True],
        ["7", 2, False],
        ["0.25", 1000, None],
        ["false", None, None],
    ]
    assert "span_attributes.unseen" not in describe(store, "opentelemetry_traces")[0]


def test_attributes_that_can_have_no_column_are_kept(store):
    long_name = "n" * 2000
    many = {f"k{number}": number for number in range(1600)}
    sent = [{"id": 1, "ID": "a\0b", long_name: 2.5} | many, {"Id": True, "late": 3}]
    assert store.post("traces", spans(*sent)) == (0, "")
    rows = store.query('SELECT * FROM opentelemetry_traces ORDER BY "timestamp"')
    sent[0]["ID"] = "a\ufffdb"
    for row, values in zip(rows, sent, strict=True):
        stored = {name: value for name, value in row.items() if value is not None} | row[OVERFLOW]
        assert {name: stored[name] for name in stored if name.startswith("span_attributes.")} == {
            f"span_attributes.{key}": value for key, value in values.items()
        }
    assert len(rows[0]) < 1600


def test_one_request_adds_a_limited_number_of_columns(store):
    assert store.post("traces", spans({}, {f"k{number}": 1 for number in range(510)})) == (0, "")
    [_, row] = store.query('SELECT * FROM opentelemetry_traces ORDER BY "timestamp"')
    assert row["span_attributes.k499"] == 1
    assert row[OVERFLOW] == {f"span_attributes.k{number}": 1 for number in range(500, 510)}


def test_a_metric_has_at_most_200_columns_and_keeps_every_label(store):
    labels = {f"k{number}": "v" for number in range(250)}
    assert store.post("metrics", request(gauge("m", labels, labels | {"late": "v"}))) == (0, "")
    rows = store.query("SELECT * FROM m")
    assert len(rows[0].keys() - {OVERFLOW}) == 200
    stored = [row | json.loads(row[OVERFLOW]) for row in rows]
    kept = [{name for name, value in row.items() if value == "v"} for row in stored]
    assert sorted(kept, key=len) == [set(labels), {*labels, "late"}]


def test_no_metric_gets_a_table_past_2000(machine, store):
    assert store.post("metrics", request(gauge("known", {})))[0] == 0
    with closing(sqlite3.connect(machine.root / "store" / "store.db")) as db, db:
        [(tables,)] = db.execute("SELECT count(*) FROM sqlite_master WHERE type = 'table'")
        fillers = "".join(f"CREATE TABLE t{number} (a);" for number in range(tables, 1999))
        db.executescript(f"BEGIN; {fillers} COMMIT;")
    sent = (gauge(name, {"a": "1"}) for name in ("last", "refused", "known"))
    refused, reason = store.post("metrics", request(*sent))
    assert refused == 1
    assert "cannot create 'refused': the store has 2000 tables" in reason
    assert (count(store, "last"), count(store, "known")) == (1, 2)


def test_labels_that_can_have_no_column_still_tell_series_apart(store):
    series = [{"a": "1"}, {"A": "1"}, {"A": "2"}, {"greptime_value": "x"}, {"": "x"}, {}]
    for _ in range(2):
        assert store.post("metrics", request(gauge("m", *series))) == (0, "")
    assert store.query("SELECT count(*) AS n, sum(greptime_value) AS v FROM m") == [
        {"n": 6, "v": 6}
    ]


def test_metrics_that_differ_in_case_have_a_table_each(store):
    for _ in range(2):
        assert store.post("metrics", request(gauge("m", {"a": "1"}), gauge("M", {})))[0] == 0
    assert {table: count(store, table) for table in table_names(store)} == {"m": 1, "M__2": 1}


def test_a_metric_never_writes_into_another_table(store):
    store.output("CREATE TABLE mine (greptime_timestamp TIMESTAMP TIME INDEX, note STRING)")
    before = describe(store, "mine")
    names = ["mine", "tma1.sessions", "TMA1_new", "opentelemetry.logs", "sqlite_master", "..."]
    refused, reason = store.post("metrics", request(*(gauge(name, {}) for name in [*names, "ok"])))
    assert refused == len(names)
    assert "'mine'" in reason
    assert table_names(store) == {"mine", "ok"}
    assert (describe(store, "mine"), count(store, "mine")) == (before, 0)


def test_a_summary_takes_three_tables(store):
    quantiles = (field(6, fixed(1, at), fixed(2, at * 10)) for at in (0.5, 1.0))
    point = field(1, fixed(3, 10**18), fixed(4, 4), fixed(5, 22.0), *quantiles)
    assert store.post("metrics", request(field(1, "wait") + field(11, point))) == (0, "")
    rows = store.output("SELECT quantile, greptime_value FROM wait ORDER BY 1")["records"]["rows"]
    assert rows == [["0.5", 5], ["1", 10]]
    assert store.query("SELECT greptime_value AS v FROM wait_sum") == [{"v": 22}]
    assert store.query("SELECT greptime_value AS v FROM wait_count") == [{"v": 4}]
