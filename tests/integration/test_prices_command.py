"""`tma1 prices` and its routes. A million tokens cost exactly their price."""

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
from harness import new_id, wait_until
from harness.files import append, claude_path, claude_reply
from harness.server import Handler, serving
from harness.stores import store_run

MILLION_IN = {"input_tokens": 1_000_000, "output_tokens": 0}
FILES = ("prices.json", "prices-imported.json")


def call(machine, model, at="2025-06-01T12:00:00Z", usage=MILLION_IN, **more):
    """Each call is a session of its own, whose id this returns."""
    session = new_id()
    reply = claude_reply(session, session, usage, at, model, **more)
    append(claude_path(machine.home, session), reply)
    return session


def post(machine, path="", body=None, status=200):
    reply = machine.http("POST", f"/api/prices{path}", body)
    assert reply.status == status, reply.body
    return reply.json()


def listed(machine, query=""):
    return machine.http("GET", f"/api/prices?{query}").json()


def costs(machine, *sessions):
    """Without waiting. The calls, the sessions and the rollup must agree."""

    def by_session(table, dollars, where="1 = 1"):
        rows = machine.query(f"SELECT session_id, {dollars} AS usd FROM {table} WHERE {where}")
        found = {row["session_id"]: row["usd"] for row in rows}
        return [found.get(session) for session in sessions]

    calls = by_session("tma1_llm_calls", "cost_usd")
    assert by_session("tma1_sessions", "cost_usd", "unpriced_calls = 0") == calls
    assert by_session("tma1_usage_15m", "cost_nanos / 1e9", "unpriced_calls = 0") == calls
    return calls


def table_prices(machine, model):
    columns, where = "input_price, output_price", f"model_pattern = '{model}'"
    rows = machine.query(f"SELECT {columns} FROM tma1_model_pricing WHERE {where}")
    return [(row["input_price"], row["output_price"]) for row in rows]


def files_of(machine):
    return [path.read_bytes() for name in FILES if (path := machine.data / name).exists()]


def table_of(**models):
    """As LiteLLM writes it, in dollars a token."""
    return {
        model: {"mode": "chat", "input_cost_per_token": cost, "output_cost_per_token": 2 * cost}
        for model, cost in models.items()
    }


def test_a_price_reaches_every_figure_and_is_taken_back(shared):
    model, project = new_id(), f"/home/dev/{new_id()}"
    usage = {"input_tokens": 1000, "output_tokens": 500, "cache_read_input_tokens": 10_000}
    session = call(shared, model, usage=usage, cwd=project)
    reported = call(shared, model, costUSD=7)
    shared.http("POST", "/api/budgets", {"period": "month", "usd": 100, "project": project})

    def spent():
        [budget] = shared.http("GET", "/api/budgets?at=2025-06-10T00:00:00Z").json()["budgets"]
        return budget["spent_usd"], budget["unpriced_calls"]

    remedy = f"tma1 prices set {model} --input N --output N --cache-read N\n"
    assert remedy in shared.run("prices", "list", model[:8].upper()).stdout
    post(shared, body={"model": model, "input": 3, "output": "$15"})
    [unpriced] = listed(shared, f"model={model}")["unpriced"]
    assert (unpriced["calls"], unpriced["tokens"]) == (1, 11_500)
    assert (unpriced["listed"], unpriced["missing"]) == (True, ["cache_read"])
    assert spent() == (0, 1)

    # 1,000 at $3, 500 at $15 and 10,000 at $0.30 a million.
    shown = json.loads(shared.run("prices", "set", model, "--cache-read", "0.3", "--json").stdout)
    assert costs(shared, session, reported) == [0.0135, 7]
    prices = {"source": "own", "input": 3, "output": 15, "cache_read": 0.3}
    use = {"calls": 2, "cost_usd": 7.0135, "unpriced_calls": 0}
    assert (shown["models"], shown["unpriced"]) == ([{"model": model} | prices | use], [])
    assert (spent(), table_prices(shared, model)) == ((0.0135, 0), [(3, 15)])

    shared.run("prices", "unset", model)
    assert costs(shared, session, reported) == [None, 7]
    assert (spent(), table_prices(shared, model)) == ((0, 1), [])
    assert "no price for" in post(shared, "/unset", {"model": model}, 404)["error"]


@pytest.mark.parametrize(
    ("zone", "day", "last_before", "first"),
    [
        ("America/New_York", "2025-03-10", "03-10T03:59", "03-10T04:00"),  # after 23 hours
        ("America/New_York", "2025-11-03", "11-03T04:59", "11-03T05:00"),  # after 25 hours
        ("America/Santiago", "2025-09-07", "09-07T03:59", "09-07T04:00"),  # it has no midnight
        ("Australia/Lord_Howe", "2025-10-06", "10-05T12:59", "10-05T13:00"),  # after 23.5 hours
        ("Asia/Kolkata", "2025-06-02", "06-01T18:29", "06-01T18:30"),
    ],
)
def test_a_dated_price_begins_with_its_local_day(shared, zone, day, last_before, first):
    model = new_id()
    times = (f"2025-{last_before}:59.999Z", f"2025-{first}:00Z")
    sessions = [call(shared, model, time) for time in times]
    post(shared, body={"model": model, "from": day, "timezone": zone, "input": 2, "output": 1})
    assert costs(shared, *sessions) == [None, 2]


def test_changes_follow_one_another_and_the_cache_saves_at_each_ones_rate(shared):
    model = new_id()
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_read_input_tokens": 1_000_000}
    sessions = [call(shared, model, f"2025-0{month}-15T00:00:00Z", usage) for month in (1, 2, 3)]
    post(shared, body={"model": model, "input": 10, "output": 1, "cache_read": 1})
    post(shared, body={"model": model, "from": "2025-03-01T00:00:00Z", "input": 20})
    post(shared, body={"model": model, "from": "2999-01-01", "input": 99})
    dated = ("--from", "2025-02-01")
    india = {"TZ": "Asia/Kolkata"}
    shown = shared.run("prices", "set", model, "--cache-read", "2", *dated, env=india).stdout
    assert [line.split()[:6] for line in shown.splitlines() if line.startswith("  from")][:2] == [
        ["from", "2025-02-01", "10", "1", "2", "-"],
        ["from", "2025-03-01", "05:30", "20", "1", "2"],
    ]
    assert '"from": "2025-02-01T00:00:00+05:30"' in (shared.data / "prices.json").read_text()
    assert (costs(shared, *sessions), table_prices(shared, model)) == ([1, 2, 2], [(20, 1)])
    [row] = shared.http("GET", f"/api/panels/calls/savings?model={model}").json()["rows"]
    assert row["saved"] == (10 - 1) + (10 - 2) + (20 - 2)

    post(shared, "/unset", {"model": model, "from": "2025-02-01", "timezone": "+05:30"})
    assert costs(shared, *sessions) == [1, 1, 1]


class Table(Handler):
    def do_GET(self):
        is_there = self.path.startswith("/table.json")
        self.send_response(200 if is_there else 404)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.table).encode())


def test_an_import_lies_between_the_built_in_prices_and_ones_own(shared, tmp_path):
    sessions = [call(shared, model) for model in ("acme-20250101", "gpt-5", "zeta")]
    table = table_of(**{"acme": 1e-6, "acme-20250101": 2e-6, "gpt-5": 3e-6, "unused": 4e-6})
    with serving(Table, table=table) as server:
        refused = shared.run("prices", "import", f"{server.url}/gone", check=False)
        assert "status 404" in refused.stderr
        address = f"{server.url.replace('//', '//me:secret@')}/table.json?key=secret"
        assert "4 of the table's 4" in shared.run("prices", "import", address).stdout
    assert costs(shared, *sessions) == [2, 3, None]
    assert table_prices(shared, "unused") == [(4, 8)]
    shown = listed(shared)
    assert (shown["imported"]["source"], shown["omitted"]) == (f"{server.url}/table.json", 2)
    assert [model["source"] for model in listed(shared, "search=unus")["models"]] == ["imported"]

    post(shared, body={"model": "acme", "input": 5})
    assert costs(shared, *sessions) == [5, 3, None]
    assert "'output' is missing" in post(shared, "/import/unset", status=400)["error"]
    post(shared, "/unset", {"model": "acme"})

    assert post(shared, "/import", table_of(zeta=6e-6, free=0))["skipped"] == 1
    assert costs(shared, *sessions) == [None, 1.25, 6]
    assert table_prices(shared, "unused") == []
    file = append(tmp_path / "table.json", table_of(zeta=7e-6))
    shared.run("prices", "import", str(file))
    assert costs(shared, *sessions) == [None, 1.25, 7]
    shared.run("prices", "unset", "--imported")
    assert (costs(shared, *sessions), listed(shared)["imported"]) == ([None, 1.25, None], None)


def test_a_mistake_is_refused_with_its_cause_and_changes_nothing(shared):
    post(shared, body={"model": "kept", "input": 1, "output": 1})
    before = files_of(shared)
    for mistake, cause in (
        ({"input": "1,5"}, "bad amount '1,5' for input"),
        ({"input": -1}, "not negative"),
        ({"input": ""}, "bad amount ''"),
        ({"input": 1e7}, "more than 1,000,000"),
        ({"input": "0.0000031"}, "more than 6 decimals"),
        ({"input": True}, "'input' must be a number"),
        ({"input": None}, "'input' is missing"),
        ({"inptu": 1}, "unknown key 'inptu'"),
        ({}, "at least one price"),
        ({"input": 1, "model": "new"}, "model 'new': 'output' is missing"),
        ({"input": 1, "model": " "}, "'model' must be"),
        ({"input": 1, "from": "2025-02-30"}, "bad date '2025-02-30'"),
        ({"input": 1, "from": "01/02/2025"}, "bad date"),
        ({"input": 1, "from": "2025-02-01T10:00:00"}, "bad date"),
        ({"input": 1, "from": "2025-02-01", "timezone": "Mars/Olympus"}, "Mars/Olympus"),
    ):
        assert cause in post(shared, body={"model": "kept"} | mistake, status=400)["error"]
    for table, cause in (
        (b'{"acme": {"input_cost_per_token": 1e-6,', "invalid JSON"),
        ({"models": {"acme": {"input": 1, "output": 2}}}, "not LiteLLM's table"),
        (table_of(good=1e-6, bad=-1e-6), "model 'bad'"),
    ):
        assert cause in post(shared, "/import", table, 400)["error"]
    for words, cause in (
        (("set", "kept", "--input", "three"), "bad amount 'three'"),
        (("unset", "kept", "--input", "1"), "--input does not go with 'unset'"),
        (("import",), "give a file or an address"),
    ):
        result = shared.run("prices", *words, check=False)
        assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert files_of(shared) == before


def test_without_a_daemon_and_with_a_file_at_fault(machine):
    session = call(machine, "acme")
    machine.run("prices", "set", "acme", "--input", "4", "--output", "1")
    prices = machine.data / "prices.json"
    prices.write_text('{"models": ')
    result = machine.run("prices", "set", "acme", "--input", "5", check=False)
    assert f"'{prices}': line 1 is not valid JSON" in result.stderr
    assert prices.read_text() == '{"models": '
    machine.start().sync()
    assert costs(machine, session) == [4]
    parts = machine.http("GET", "/api/overview/token-costs?from=0").json()
    assert (parts["input"], parts["other"]) == (4, 0)
    [start] = machine.http("GET", "/api/waste").json()["growth"]["rows"]
    assert start["cost_usd"] == 4


@pytest.mark.builtin
def test_a_kill_while_calls_are_priced_again_loses_nothing(machine, session):
    """There are more calls than one transaction prices."""
    count, usage = 2100, {"input_tokens": 1000, "output_tokens": 0}
    replies = (claude_reply(session, f"c{i}", usage, i, "acme") for i in range(count))
    append(claude_path(machine.home, session), *replies)
    assert machine.start().http("POST", "/api/sync?scope=numbers").status == 200
    prices = {"models": {"acme": {"input": 1000, "output": 0}}}
    (machine.data / "prices.json").write_text(json.dumps(prices))
    with closing(HTTPConnection("127.0.0.1", machine.port)) as unanswered:
        unanswered.request("POST", "/api/sync")
        wait_until(lambda: machine.count("tma1_usage_15m", "cost_nanos > 0"), "the first rows")
        machine.kill()
    machine.start()
    assert machine.http("POST", "/api/sync?scope=numbers").status == 200
    assert machine.count("tma1_llm_calls", "cost_usd = 1") == count
    assert machine.rows("tma1_sessions", session)[0]["cost_usd"] == count
    assert listed(machine, "model=acme")["models"][0]["cost_usd"] == count
    assert table_prices(machine, "acme") == [(1000, 0)]


@pytest.mark.greptime
def test_the_cost_flow_takes_only_the_imported_models_that_are_used(daemon):
    call(daemon, "acme-used")
    daemon.sync()
    post(daemon, "/import", table_of(**{f"acme-{name}": 1e-6 for name in ("used", *range(4000))}))

    def flow():
        text = json.dumps(store_run(daemon, "SELECT flow_definition FROM information_schema.flows"))
        return "acme-used" in text and text

    assert "acme-1" not in wait_until(flow, "the flow")
    post(daemon, "/import/unset")
    assert daemon.count("tma1_model_pricing", "priority = -1") == 0
