"""GreptimeDB as the engine: its configuration, an existing server, flows, and older data."""

import shutil
import ssl
import subprocess
import time
import tomllib

import pytest
from harness import fake_greptime, free_port, otlp, wait_until
from harness.files import START, append, claude_path, claude_reply
from harness.server import serving
from harness.stores import (
    failed_start,
    fake_start,
    passwords,
    send_prompt,
    store_run,
    store_sql,
    use_fake_greptime,
    wait_status,
)


@pytest.fixture
def configuration(machine):
    use_fake_greptime(machine)
    (machine.data / "config").mkdir(parents=True)
    return machine.data / "config" / "standalone.toml"


def test_the_configuration_is_private_written_once_and_then_the_users(machine, configuration):
    flags = fake_start(machine.start())["flags"]
    assert flags["-c"] == str(configuration)
    assert all(flags[f"--{name}-addr"].startswith("127.0.0.1:") for name in ("rpc-bind", "mysql"))
    written = configuration.read_text()
    assert written.startswith("# tma1-config-version: 3\n")
    assert tomllib.loads(written)["enable_telemetry"] is False
    assert tomllib.loads(written)["http"]["enable_cors"] is False

    edited = written.replace('memory_pool_size = "512MB"', 'memory_pool_size = "128MB"')
    configuration.write_text(edited)
    machine.restart()
    assert configuration.read_text() == edited != written


@pytest.mark.parametrize(
    ("first_line", "pool"), [("", "512MB"), ("# tma1-config-version: 2\n", "128MB")]
)
def test_an_upgrade_replaces_only_untouched_values(machine, configuration, first_line, pool):
    text = (
        '# mine\nmemory_pool_size="{}" # why\nscan_memory_limit = "200MB"\n'
        '  experimental_compaction_memory_limit = "{}"\npage_cache_size = "64MB"\n'
    )
    configuration.write_text(first_line + text.format("128MB", "64MB"))
    machine.start()
    assert configuration.read_text() == "# tma1-config-version: 3\n" + text.format(pool, "512MB")


def test_a_program_that_does_not_run_is_reported(machine):
    machine.env |= {"TMA1_ENGINE": "auto", "TMA1_GREPTIMEDB_BIN": "~/nothing"}
    assert f"TMA1_GREPTIMEDB_BIN: cannot run '{machine.home}/nothing'" in failed_start(machine)


def use_server(machine, url, password="aa11"):
    machine.env |= {
        "TMA1_ENGINE": "auto",
        "TMA1_GREPTIMEDB_URL": url,
        "TMA1_GREPTIMEDB_USER": "writer",
        "TMA1_GREPTIMEDB_PASSWORD": password,
    }


def fake_server(record, **options):
    logins = {"writer:aa11", "analyst:bb22"}
    return serving(fake_greptime.Handler, logins=logins, record=record, **options)


def requests_with(seen, text):
    return [request for request in list(seen) if text in request["sql"] + request["path"]]


def test_a_server_gets_the_database_the_logins_and_the_pipeline(machine):
    seen = []
    with fake_server(seen.append) as server:
        use_server(machine, server.url + "/")
        machine.env |= {
            "TMA1_GREPTIMEDB_DATABASE": "team",
            "TMA1_GREPTIMEDB_READER_USER": "analyst",
            "TMA1_GREPTIMEDB_READER_PASSWORD": "bb22",
        }
        assert not machine.start().status()["store_pid"]
        machine.query("SELECT 42")
        machine.otlp("traces", otlp.traces("app", otlp.span("work", {})))
        machine.otlp("logs", otlp.logs("app", otlp.log_record("said", {})))
        machine.sync()
        assert machine.stop() == 0
    assert {request["headers"]["x-greptime-db-name"] for request in seen} == {"team"}
    assert requests_with(seen, "SELECT 42")[0]["user"] == "analyst"
    traces, logs = (requests_with(seen, f"/v1/otlp/v1/{name}")[0] for name in ("traces", "logs"))
    assert traces["headers"]["x-greptime-pipeline-name"] == "greptime_trace_v1"
    assert "x-greptime-pipeline-name" not in logs["headers"]
    assert requests_with(seen, "ALTER DATABASE") == []


def test_an_outage_and_a_refused_login_only_queue(machine):
    port = free_port()
    use_server(machine, f"http://127.0.0.1:{port}")
    machine.start(wait=False)
    wait_status(machine, lambda now: "cannot reach the store" in str(now), "the outage")
    send_prompt(machine, "queued-early")
    seen = []
    with fake_server(seen.append, port=port) as server:
        machine.sync()
        logins, server.logins = server.logins, set()
        send_prompt(machine, "queued-late")
        wait_until(lambda: "does not match" in machine.log.read_text(), "the refusal")
        server.logins = logins
        machine.sync()
        assert machine.status()["ingest"]["dropped"] == 0
        assert machine.stop() == 0
    assert requests_with(seen, "queued-early")
    assert requests_with(seen, "queued-late")


def test_an_internal_error_is_tried_a_few_times(machine):
    seen = []

    def record(request):
        seen.append(request)
        if "always" in request["sql"] or len(requests_with(seen, "once")) == 1:
            return 500, {"code": 1003, "error": "Internal error"}
        return None

    with fake_server(record) as server:
        use_server(machine, server.url)
        machine.start().sync()
        assert machine.http("POST", "/api/query", {"sql": "SELECT 'once'"}).status == 200
        assert machine.http("POST", "/api/query", {"sql": "SELECT 'always'"}).status >= 400
        assert machine.stop() == 0
    assert len(requests_with(seen, "'always'")) == 4


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl program")
def test_a_certificate_is_checked(machine):
    key, certificate = machine.root / "key.pem", machine.root / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=db -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    seen = []
    with fake_server(seen.append, tls=tls) as server:
        use_server(machine, server.url)
        assert "certificate" in machine.run("usage", check=False).stderr
        assert seen == []
        machine.env["TMA1_GREPTIMEDB_CA_FILE"] = str(certificate)
        assert machine.start().stop() == 0


@pytest.mark.greptime
def test_two_daemons_on_one_server_share_a_database_and_sum_correctly(new_machine):
    server = new_machine().start()
    users = [new_machine(), new_machine()]
    for number, user in enumerate(users):
        use_server(user, f"http://127.0.0.1:{server.store_port}", passwords(server)["writer"])
        session = f"session-{number}"
        reply = claude_reply(session, session, {"input_tokens": 10**number, "output_tokens": 1})
        append(claude_path(user.home, session), reply)
        send_prompt(user.start(), session)
        user.sync()
    prompts = "event_type = 'UserPromptSubmit'"
    assert [user.count("tma1_hook_events", prompts) for user in users] == [2, 2]
    assert [user.usage()["total"]["input"] for user in users] == [11, 11]
    assert server.count("tma1_hook_events") == 0
    wait_until(lambda: len(store_run(server, "SELECT * FROM information_schema.flows")) == 8)
    assert [user.stop() for user in users] == [0, 0]


def genai_span(model, at, tokens=None, **extra):
    values = {"gen_ai.request.model": model}
    if tokens:
        values["gen_ai.usage.input_tokens"], values["gen_ai.usage.output_tokens"] = tokens
    return otlp.span("chat", values, at, **extra)


def test_the_sinks_sum_spans_by_model_and_minute(daemon):
    minute = int(time.time()) // 60 * 60 - 120
    at = minute - int(START.timestamp())
    spans = [
        genai_span("claude-sonnet-4-6", at + 1, (1000, 100)),
        genai_span("claude-sonnet-4-6", at + 59, (3000, 300), status={"code": 2}),
        genai_span("claude-sonnet-4-6", at + 60),
        genai_span("claude-sonnet-4-6-20260101", at, (1000, 0)),
        genai_span("claude-unheard-of", at, (5, 5)),
        otlp.span("no model", {}, at),
    ]
    assert daemon.otlp("traces", otlp.traces("app", *spans)).status == 200
    daemon.sync()

    def sink(name, columns):
        order = "ORDER BY model, time_window"
        rows = daemon.query(f"SELECT {columns} FROM tma1_{name}_1m {order}")
        return [tuple(row.values()) for row in rows]

    first, second = minute * 1000, (minute + 60) * 1000
    tokens = [(first, 2, 4000, 400), (second, 1, None, None), (first, 1, 1000, 0), (first, 1, 5, 5)]
    columns = "time_window, request_count, input_tokens, output_tokens"
    wait_until(lambda: sink("token_usage", columns) == tokens, "tokens")
    # The list price is $3 and $15 a million.
    costs = [(pytest.approx(0.018),), (None,), (pytest.approx(0.003),), (None,)]
    wait_until(lambda: sink("cost", "cost_usd") == costs, "costs")
    wait_until(lambda: sink("status", "error_count") == [(1,), (0,), (0,), (0,)], "errors")
    wait_until(lambda: sink("latency", "request_count") == [(2,), (1,), (1,), (1,)], "latencies")

    # A flow forgets at a stop what it had yet to recompute.
    daemon.otlp("traces", otlp.traces("app", genai_span("late", at)))
    daemon.sync()
    daemon.restart()
    wait_until(lambda: daemon.count("tma1_status_1m", "model = 'late'") == 1, "the late span")
    assert "cannot make the flows" not in daemon.log.read_text()


GO_TABLES = """
CREATE TABLE tma1_hook_events (ts TIMESTAMP TIME INDEX, agent_source STRING, event_type STRING,
  session_id STRING, PRIMARY KEY (agent_source, event_type)) WITH ('append_mode'='true');
CREATE TABLE tma1_messages (ts TIMESTAMP TIME INDEX, "role" STRING, message_type STRING,
  content STRING, PRIMARY KEY ("role", message_type)) WITH ('append_mode'='true');
CREATE TABLE tma1_build_events (ts TIMESTAMP TIME INDEX, project STRING, event_type STRING,
  PRIMARY KEY (project, event_type)) WITH ('append_mode'='true');
CREATE TABLE tma1_schema_version (ts TIMESTAMP TIME INDEX, "version" INT NOT NULL,
  description STRING) WITH ('append_mode'='true');
CREATE TABLE opentelemetry_traces ("timestamp" TIMESTAMP(9) TIME INDEX, trace_id STRING,
  service_name STRING PRIMARY KEY, duration_nano BIGINT UNSIGNED, span_status_code STRING,
  "span_attributes.thread.id" BIGINT)
  WITH ('append_mode'='true', 'table_data_model'='greptime_trace_v1');
INSERT INTO tma1_hook_events VALUES (1, 'codex', 'Stop', 's'), (1, 'codex', 'Stop', 's');
INSERT INTO tma1_messages VALUES (1, 'user', 'user', 'hello');
INSERT INTO tma1_build_events VALUES (1, 'shop', 'started');
INSERT INTO tma1_schema_version VALUES (1, 4, 'reasoning tokens');
INSERT INTO opentelemetry_traces VALUES (1, 't', 'codex', 1, '', 7)
"""


@pytest.mark.greptime
def test_a_data_directory_of_the_go_tma1_keeps_its_rows(daemon):
    def flows():
        return store_run(daemon, "SELECT flow_name FROM information_schema.flows")

    definitions = "SELECT flow_definition FROM information_schema.flows"
    wait_until(lambda: "claude" in str(store_run(daemon, definitions)), "the flow with the prices")
    drops = [f"DROP FLOW {name}" for (name,) in flows()]
    drops += [f"DROP TABLE {name}" for (name,) in store_run(daemon, "SHOW TABLES")]
    store_run(daemon, ";".join([*drops, GO_TABLES]))
    assert daemon.stop() == 0
    (daemon.data / "engine.json").unlink()
    (daemon.data / "config" / "standalone.toml").write_text("enable_telemetry = false\n")
    daemon.env["TMA1_ENGINE"] = "auto"

    send_prompt(daemon.start().restart(), "new")
    daemon.sync()
    assert "tma1_messages_legacy" in daemon.log.read_text()
    assert daemon.count("tma1_hook_events_legacy") == 2
    assert daemon.count("tma1_messages_legacy") == 1
    assert daemon.count("tma1_hook_events") == 1
    assert daemon.count("tma1_build_events", "source_record_id IS NULL") == 1
    threads = store_run(daemon, 'SELECT "span_attributes.thread.id" FROM opentelemetry_traces')
    assert threads == [["7"]]
    assert "forever" in str(store_run(daemon, "SHOW CREATE TABLE tma1_schema_version"))
    assert "access-control-allow-origin" not in store_sql(daemon, "SELECT 1").headers
    wait_until(lambda: len(flows()) == 4, "the flows")
