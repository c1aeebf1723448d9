"""Over the recordings, both engines hold the same rows and give the same answers.

One daemon writes to a tee, which passes each request to both, so that even the times at which
hooks arrived are the same. The statements compared are those that the daemon really sends, and
the probe and the recovery, which it sends only to a store that it supervises.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from urllib.parse import parse_qs

import pytest
from harness import Machine, http, wait_until
from harness.agent import Agent, compiler_error
from harness.machine import REPOSITORY
from harness.projects import Project
from harness.recordings import reported_usage, steps, true_usage
from harness.server import Handler, serving
from harness.stores import store_sql

pytestmark = pytest.mark.greptime

SQL = REPOSITORY / "sql"
SQLITE_ONLY = ("builtin/", "db#", "docket/", "knowledge/", "ledger/", "search/builtin", "sources/")
GREPTIME_ONLY = ("schema/flows#existing", "schema/flows#query", "schema/legacy#", "migrate/")
COMPARED_ELSEWHERE = (
    "panels/",  # by test_panels.py
    "reports/savings",  # likewise
    "reports/prices#",  # by test_prices_command.py
    "reports/blame#",  # by test_blame.py and test_commits.py
    "privacy/forget#",  # by test_forget.py
    "reports/search#",  # by test_search.py
    "reports/prompts#",  # by test_prompt_scores.py
    "reports/insights#",  # by test_prompt_reviews.py
    "reports/query#columns",  # by test_mcp_recall.py
    "reports/usage#sessions_with_subagents",  # as a part of the two statements before it
)
PROBE = "schema/admin#probe"
RECOVERY = "rows/recovery#"
SINKS = ("token_usage", "cost", "latency", "status")
# Each store's own daemon wrote these before the tee did.
OWN_ROWS = {
    "tma1_schema_version": 'SELECT "version", description FROM tma1_schema_version',
    "tma1_ledgers": 'SELECT host, "user" FROM tma1_ledgers',
}
REPORTS = [
    *(["--by", key] for key in ("hour", "day", "week", "month", "project", "branch", "host,user")),
    ["--by", "day,subagent,purpose"],
    ["--by", "day,model", "--timezone", "America/New_York"],
    ["--by", "hour,session", "--timezone", "+05:45", "--agent", "codex"],
    ["--since", "2020-01-01", "--until", "2100-01-01", "--model", "claude-sonnet-4-6"],
]
TERMS = ("test", "README", "the", "py", "def", "hello", "no-such-word")


@dataclass
class Pair:
    greptime: Machine
    builtin: Machine
    reads: list = field(default_factory=list)  # (statement, each engine's reply)

    def ask(self, sql):
        return [store_sql(store, sql, user=None) for store in (self.greptime, self.builtin)]


class Tee(Handler):
    """Its server has `pair`, and a lock `turn`. The daemon gets GreptimeDB's reply."""

    def do_POST(self):
        with self.server.turn:
            self.pass_on(self.server.pair)

    def pass_on(self, pair):
        body = self.read_body()
        if self.path == "/v1/sql":
            sql = parse_qs(body.decode())["sql"][0]
            replies = pair.ask(sql)
            if is_reading(sql):
                pair.reads.append((sql, replies))
        else:
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            ports = (pair.greptime.store_port, pair.builtin.store_port)
            replies = [http(port, "POST", self.path, body, headers) for port in ports]
        self.answer(replies[0].status, replies[0].body)


def is_reading(sql):
    return sql.startswith(("SELECT", "WITH"))


def statements():
    """{name: text} of all that sql/ holds."""
    found = {}
    for path in SQL.rglob("*.sql"):
        name = str(path.relative_to(SQL).with_suffix(""))
        whole, *parts = re.split(r"^-- name: (\S+)\n", path.read_text(), flags=re.MULTILINE)
        named = {f"{name}#{part}": text for part, text in zip(parts[::2], parts[1::2], strict=True)}
        found |= named or {name: whole}
    comment = re.compile(r"^--.*\n", re.MULTILINE)
    return {name: comment.sub("", text).strip().rstrip(";") for name, text in found.items()}


def is_filled_in(template, sql):
    pattern = ".*".join(map(re.escape, re.split(r"(?<!:):\w+", template)))
    return re.fullmatch(pattern, sql, re.DOTALL)


def rows_of(reply, ordered=False):
    assert reply.status == 200, reply.body
    records = reply.json()["output"][0]["records"]
    names = [column["name"] for column in records["schema"]["column_schemas"]]
    rows = [dict(zip(names, row, strict=True)) for row in records["rows"]]
    return rows if ordered else sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))


def overview(daemon):
    """The recordings' hooks arrive now, so their sessions are recent."""
    cut = "from=1001&to=9999999999999"
    for route in ("now", "files?q=CART", "token-costs", f"dearest?{cut}", "trend?offset=-210"):
        assert daemon.http("GET", f"/api/overview/{route}").status == 200
    for route in ("waste", f"waste?{cut}&project=shop&model=gpt-5.4", f"usage?by=purpose&{cut}"):
        assert daemon.http("GET", f"/api/{route}").status == 200
    assert daemon.http("GET", "/api/overview/file?path=/home/dev/shop/cart.sh").json()["prompts"]


def recall(daemon):
    peers = daemon.http("GET", "/api/peers?project=shop&since_min=all&limit=2&detail=full").json()
    for peer in peers["sessions"]:
        daemon.http("GET", f"/api/transcript?session_id={peer['session_id']}&offset=2")


def tell_sessions(daemon):
    for query in ("from=1000&to=4000000000001&project=shop&branch=main", "agent=claude&limit=3"):
        listed = daemon.http("GET", f"/api/sessions?{query}").json()["sessions"]
    for session in listed:
        for part in ("?", "/export?", "/spans?", "/matches?q=Test&", "/step?step=none&"):
            daemon.http("GET", f"/api/session{part}id={session['session_id']}")


def perceive(daemon):
    """Makes a finding and an outside change, and asks for all that reads them."""
    project = Project(daemon, daemon.root / "shop", {"go.mod": "module shop\n"}).watch()
    project.write("go.mod")
    project.expect(("file_modified", "go.mod"))
    agent = Agent(daemon, project.path)
    agent.start()
    agent.edit("src/cart.c")
    daemon.sync()
    agent.run("make", compiler_error(), 2)
    agent.prompt()
    agent.read("src/cart.c")
    assert agent.emitted() == agent.replayed() != []
    assert daemon.http("GET", "/api/anomalies/follow-rate").status == 200
    project.ask("changes", since_min=600)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    machines = [Machine(tmp_path_factory.mktemp("agree"), on) for on in (True, False, False)]
    *stores, daemon = machines
    pair = Pair(*stores)
    try:
        for store in stores:
            store.env["TMA1_GREPTIMEDB_AUTH"] = "off"
            store.start().sync()
        with serving(Tee, pair=pair, turn=threading.Lock()) as tee:
            daemon.env |= {
                "TMA1_ENGINE": "auto",
                "TMA1_GREPTIMEDB_URL": tee.url,
                "TMA1_GREPTIMEDB_DATABASE": "public",
            }
            for channel in steps(daemon.start()).values():
                for deliver in channel:
                    deliver()
                daemon.sync()
            assert reported_usage(daemon) == true_usage(files_only=False)
            for flags in REPORTS:
                daemon.usage(*flags)
            recall(daemon)
            overview(daemon)
            for period in ("session", "month"):
                daemon.run("budget", "set", period, "1000")
            daemon.http("GET", "/api/budgets?at=2026-12-25T12:00:00Z")
            daemon.run("blocks", "--at", "2026-12-25T10:10:50Z")
            tell_sessions(daemon)
            perceive(daemon)
            daemon.restart().sync()
            assert daemon.stop() == 0
        yield pair
    finally:
        faults = [fault for machine in machines for fault in machine.close()]
    assert not faults, "\n".join(faults)


def ask_for_pages(pair, template):
    """A first page, and all that follows its last row."""
    owner = rows_of(pair.ask('SELECT host, "user" FROM tma1_sessions')[1])[0]
    after = (0, "")
    for page_rows in (10, 10_000):
        values = owner | {"after_ms": after[0], "after_id": after[1], "page_rows": page_rows}
        sql = template
        for name, value in values.items():
            sql = sql.replace(f":{name}", repr(value))
        pair.reads.append((sql, replies := pair.ask(sql)))
        after = tuple(rows_of(replies[1], ordered=True)[-1].values())


def test_every_portable_statement_gives_the_same_rows(pair):
    portable = {
        name: text
        for name, text in statements().items()
        if is_reading(text)
        and not name.startswith(SQLITE_ONLY + GREPTIME_ONLY + COMPARED_ELSEWHERE)
    }
    probe = portable.pop(PROBE)
    assert [list(rows_of(reply)[0].values()) for reply in pair.ask(probe)] == [[1], [1]]
    for name, template in sorted(portable.items()):
        if name.startswith(RECOVERY):
            ask_for_pages(pair, template)
        sent = [(sql, replies) for sql, replies in pair.reads if is_filled_in(template, sql)]
        assert sent, f"nothing here makes the daemon send {name}"
        count = 0
        for sql, replies in sent:
            greptime, builtin = (rows_of(reply, "ORDER BY" in sql) for reply in replies)
            assert greptime == builtin, sql
            count += len(builtin)
        print(f"{name}: {len(sent)} statements, {count} rows")


def test_the_two_search_conditions_find_the_same_messages(pair):
    conditions = statements()
    count = 0
    for term in TERMS:
        found = []
        for engine in ("greptime", "builtin"):
            condition = conditions[f"search/{engine}"].replace(":term", f"'{term}'")
            sql = f"SELECT source_record_id FROM tma1_messages WHERE {condition}"
            found.append(rows_of(store_sql(getattr(pair, engine), sql, user=None)))
        assert found[0] == found[1], term
        count += len(found[0])
    assert count > 0
    print(f"search: {len(TERMS)} terms, {count} rows")


def test_every_table_holds_the_same_rows(pair):
    listing = "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'tma1%'"
    greptime, builtin = ({row["table_name"] for row in rows_of(one)} for one in pair.ask(listing))
    assert greptime == builtin | {f"tma1_{sink}_1m" for sink in SINKS}
    counts = {}
    for table in sorted(builtin):
        greptime, builtin = map(rows_of, pair.ask(OWN_ROWS.get(table, f"SELECT * FROM {table}")))
        assert greptime == builtin, table
        counts[table] = len(builtin)
    assert all(counts[f"tma1_{name}"] for name in ("llm_calls", "messages", "hook_events"))
    print(counts)


@pytest.mark.parametrize("sink", SINKS)
def test_a_flows_query_gives_the_rows_of_the_built_in_view(pair, sink):
    """A flow leaves out spans as old as the recordings' will be, so its query stands for it."""
    find = f"SELECT flow_definition FROM information_schema.flows WHERE flow_name LIKE '%{sink}%'"
    flow = wait_until(lambda: rows_of(store_sql(pair.greptime, find, user=None)), "the flow")
    query = "SELECT" + flow[0]["flow_definition"].partition("SELECT")[2]
    order = "ORDER BY model, time_window"
    greptime = rows_of(store_sql(pair.greptime, f"{query} {order}", user=None), True)
    builtin = rows_of(pair.ask(f"SELECT * FROM tma1_{sink}_1m {order}")[1], True)
    for row in greptime:
        row["time_window"] //= 10**6  # a sink keeps milliseconds
        if row.get("cost_usd"):
            row["cost_usd"] = pytest.approx(row["cost_usd"], rel=1e-12)
    for row in greptime + builtin:
        row.pop("duration_sketch", None)
    assert builtin and greptime == builtin
    print(f"tma1_{sink}_1m: {len(builtin)} rows")
