"""What only GreptimeDB has: its console, and PromQL through /api/prom."""

import base64
from urllib.parse import urlencode

import pytest
from harness import fake_greptime, otlp, wait_until
from harness.files import START
from harness.server import serving
from harness.stores import passwords, use_fake_greptime, write_program

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def console(machine, *args, env=None):
    lines = machine.run("console", *args, env=env).stdout.splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


@pytest.mark.builtin
def test_the_built_in_store_says_that_they_need_greptimedb(machine):
    assert "no daemon is running" in machine.run("console", check=False).stderr
    result = machine.start().run("console", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "needs GreptimeDB" in result.stderr
    reply = machine.http("GET", "/api/prom/query?query=up")
    assert reply.status == 501 and "needs GreptimeDB" in reply.json()["error"]


def test_the_console_prints_the_reading_login_and_opens_a_browser(machine):
    use_fake_greptime(machine)
    url = f"http://127.0.0.1:{machine.store_port}/dashboard/"
    opened, browser = machine.root / "opened", machine.root / "browser"
    write_program(browser, f'#!/bin/sh\necho "$@" >>"{opened}"\n'.encode())
    machine.start()
    password = passwords(machine)["reader"]
    login = {"Console": url, "Database": "public", "User": "reader", "Password": password}
    # The address is the daemon's, whatever this shell's variables say.
    assert console(machine, env={"TMA1_GREPTIMEDB_HTTP_PORT": "1"}) == login
    assert console(machine, "--no-open", env={"BROWSER": str(browser)}) == login
    assert console(machine, env={"BROWSER": str(browser)}) == login
    assert wait_until(lambda: opened.exists() and opened.read_text()) == f"{url}\n"
    missing = machine.run("console", env={"BROWSER": str(machine.root / "none")})
    assert "cannot open a browser" in missing.stderr
    assert password.encode() not in machine.http("GET", "/api/console").body


class Echo(fake_greptime.Handler):
    """Answers a request to the Prometheus API with that request."""

    def do_POST(self):
        if "/prometheus/" not in self.path:
            super().do_POST()
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        login = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
        kept = [self.headers[name] for name in ("Content-Type", "x-greptime-db-name")]
        self.answer(422, [self.command, self.path, body, login, *kept])

    def do_GET(self):
        self.do_POST()


@pytest.fixture
def on_server(machine):
    with serving(Echo, logins=None, record=lambda _: None) as server:
        machine.env |= {
            "TMA1_ENGINE": "auto",
            "TMA1_GREPTIMEDB_URL": server.url,
            "TMA1_GREPTIMEDB_USER": "writer",
            "TMA1_GREPTIMEDB_PASSWORD": "aa11",
            "TMA1_GREPTIMEDB_READER_USER": "analyst",
            "TMA1_GREPTIMEDB_READER_PASSWORD": "bb22",
        }
        yield machine.start()
        assert machine.stop() == 0


def test_a_servers_passwords_are_not_printed(on_server):
    printed = console(on_server)
    assert printed["Console"] == on_server.env["TMA1_GREPTIMEDB_URL"] + "/dashboard/"
    assert (printed["Database"], printed["User"]) == ("tma1", "analyst")
    assert "aa11" not in str(printed) and "bb22" not in str(printed)


def test_promql_is_passed_on_as_the_reader_and_stays_in_its_api(on_server):
    root, reader = "/v1/prometheus/api/v1", "analyst:bb22"
    target = "/label/__name__/values?match%5B%5D=a+b"
    got = on_server.http("GET", f"/api/prom{target}", headers={"x-greptime-db-name": "other"})
    assert (got.status, got.json()) == (422, ["GET", root + target, "", reader, None, "tma1"])
    posted = on_server.http("POST", "/api/prom/query", "query=up", FORM).json()
    assert posted == ["POST", f"{root}/query", "query=up", reader, FORM["Content-Type"], "tma1"]
    for path in ("../../../sql", "%2e%2e/%2e%2e/%2e%2e/sql", "query/..\\x"):
        assert on_server.http("GET", f"/api/prom/{path}?sql=SELECT+1").status == 400


@pytest.mark.greptime
def test_promql_reads_a_metric(daemon):
    point = otlp.counter("jobs", 41.0, {"queue": "mail"}, 0, 10, cumulative=True)
    daemon.otlp("metrics", otlp.metrics("app", point))
    daemon.sync()
    form = urlencode({"query": 'jobs_total{queue="mail"} + 1', "time": START.timestamp() + 20})
    for reply in (
        daemon.http("GET", f"/api/prom/query?{form}"),
        daemon.http("POST", "/api/prom/query", form, FORM),
    ):
        assert reply.headers["Content-Type"] == "application/json"
        assert [float(one["value"][1]) for one in reply.json()["data"]["result"]] == [42]
    assert "jobs_total" in daemon.http("GET", "/api/prom/label/__name__/values").json()["data"]
    assert daemon.http("GET", "/api/prom/query?query=(").status == 400
