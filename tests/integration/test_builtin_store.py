"""The built-in store answers what a real GreptimeDB answered."""

import base64
import json
from urllib.parse import unquote_plus

import pytest
from builtin_store import Store
from harness import FIXTURES, http

EXCHANGES = {
    exchange["name"]: exchange
    for exchange in map(
        json.loads, (FIXTURES / "greptimedb" / "exchanges.jsonl").read_text().split("\n")[:-1]
    )
}

LEFT_OUT = {
    "version": "the recording is of an older release",
    "types.floats": "SQLite casts 'NaN' and 'inf' to 0",
    "types.expressions": "SQLite has no lists, and an integer that overflows becomes a float",
    "types.json-expression-is-binary": "parse_json gives text here",
    "types.nul-and-invalid-utf8": "NUL becomes U+FFFD here",
    "types.timezone-header": "times are UTC, and cast to text as integers",
    "differs.null-order": "SQLite sorts NULL first",
    "differs.ungrouped-column": "SQLite allows it",
    "differs.alias-in-where": "SQLite allows it",
    "differs.timestamp-division": "SQLite allows it",
    "differs.distinct-order-limit-drops-null": "a fault of GreptimeDB",
    "cap.derived-table-loses-order": "SQLite keeps the order",
    "functions.time": "no date_bin",
    "functions.percentiles": "SQLite cannot parse WITHIN GROUP",
    "error.2000-keyword-column": "any word can name a column here",
    "error.3000-duplicate-result-name": "SQLite allows it",
    "error.3001-divide-by-zero": "SQLite gives NULL",
    "error.3001-bad-cast": "SQLite gives 0",
    "error.1002-broken-view": "no views",
    "error.8000-flow-exists": "no flows",
    "error.8001-no-flow": "no flows",
    "flow.create": "no flows",
    "ro.flush-function-allowed": "a query has no side effects here",
    "otlp.metrics-stored": "no physical table, and Boolean labels are kept: test_builtin_otlp.py",
    "limit.408": "no generate_series; test_builtin_guards.py has a slow query of its own",
    "limit.413": "its body was not recorded; test_builtin_guards.py sends one",
    "limit.429": "its body was not recorded",
}

# SQLite has no type for an expression, so the store tells it from the values.
INFERRED = {
    "Int32": "Int64",
    "UInt64": "Int64",
    "Boolean": "Int64",
    "DurationMillisecond": "Int64",
}


def send(store, request):
    body = base64.b64decode(request.get("body_base64", "")) or request.get("body", "")
    return http(store.port, request["method"], request["path"], body, request["headers"])


@pytest.fixture(scope="module")
def replies(tmp_path_factory):
    """Exchanges build on each other, so all are sent, in order, to one store."""
    store = Store(tmp_path_factory.mktemp("replay")).start()
    yield {name: send(store, x["request"]) for name, x in EXCHANGES.items() if name not in LEFT_OUT}
    store.close()


def check_column(ours, theirs, values, recorded, is_expression):
    if not theirs["name"].startswith("Int64("):
        assert ours["name"] == theirs["name"]
    if ours["data_type"] != theirs["data_type"]:
        assert is_expression
        all_null = all(value is None for value in recorded)
        assert ours["data_type"] == ("Null" if all_null else INFERRED[theirs["data_type"]])
        recorded = [int(value) if isinstance(value, bool) else value for value in recorded]
    # As text, because in Python 1 == 1.0 == True.
    assert json.dumps(values, sort_keys=True) == json.dumps(recorded, sort_keys=True)


def check_output(ours, theirs, selects_all):
    if "records" not in theirs:
        assert ours == theirs
        return
    ours, theirs = ours["records"], theirs["records"]
    assert ours["total_rows"] == theirs["total_rows"]
    columns = zip(ours["schema"]["column_schemas"], theirs["schema"]["column_schemas"], strict=True)
    for i, (our_column, their_column) in enumerate(columns):
        values = [row[i] for row in ours["rows"]]
        recorded = [row[i] for row in theirs["rows"]]
        check_column(our_column, their_column, values, recorded, not selects_all)


@pytest.mark.parametrize("name", [name for name in EXCHANGES if name not in LEFT_OUT])
def test_recorded_exchange(replies, name):
    reply, recorded = replies[name], EXCHANGES[name]["response"]
    assert reply.status == recorded["status"], reply.body
    for header, value in recorded["headers"].items():
        if header == "x-greptime-err-msg":
            assert reply.headers[header].startswith(f"error: {reply.json()['error']}, execution_")
        else:
            assert reply.headers[header] == value
    if recorded["headers"].get("content-type") != "application/json":
        assert bool(reply.body) == bool(recorded.get("body") or recorded.get("body_base64"))
        return
    ours, theirs = reply.json(), json.loads(recorded["body"])
    assert list(ours) == list(theirs)
    assert ours.get("code") == theirs.get("code")
    selects_all = "SELECT * " in unquote_plus(EXCHANGES[name]["request"].get("body", ""))
    for outputs in zip(ours.get("output", []), theirs.get("output", []), strict=True):
        check_output(*outputs, selects_all)


def test_what_is_left_out_was_recorded():
    assert set(LEFT_OUT) <= set(EXCHANGES)
