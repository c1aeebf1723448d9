"""`tma1 install` switches OTLP on, and never takes it from another collector."""

import shutil

import pytest
from harness import free_port
from harness.desk import CONFIG, EVERY_ADAPTER, GEMINI, OPENCODE, SETTINGS, Desk

THREE = "claude-code,codex,gemini-cli"
ELSEWHERE = "https://user:secret@otel.example:4318"


@pytest.fixture
def desk(machine):
    return Desk(machine)


def exports(desk):
    places = [(SETTINGS, "env"), (CONFIG, "otel"), (GEMINI, "telemetry")]
    return [desk.read(name).get(key) for name, key in places]


def ours(url):
    claude_code = {
        "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
        "OTEL_LOGS_EXPORTER": "otlp",
        "OTEL_METRICS_EXPORTER": "otlp",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"{url}/v1/otlp",
    }
    codex = {"otlp-http": {"endpoint": f"{url}/v1/otlp/v1/logs", "protocol": "binary"}}
    gemini = {"enabled": True, "target": "local", "otlpProtocol": "http", "otlpEndpoint": url}
    return [claude_code, {"exporter": codex}, gemini]


def write_exports(desk, env, otel, telemetry):
    desk.write(SETTINGS, {"env": env})
    desk.write(CONFIG, f"[otel]\n{otel}\n")
    desk.write(GEMINI, {"telemetry": telemetry})


def test_it_is_switched_on_unless_declined_and_follows_the_port(desk):
    desk.install(THREE, "--no-otlp")
    assert exports(desk) == [None] * 3
    desk.install(THREE)
    assert exports(desk) == ours(desk.url)
    port = free_port()
    desk.install(THREE, env={"TMA1_PORT": str(port)})
    assert exports(desk) == ours(f"http://127.0.0.1:{port}")
    desk.uninstall(THREE)
    assert [path.name for path in desk.home.iterdir()] == ["shop"]


@pytest.mark.parametrize(
    "theirs",
    [
        (
            {"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": ELSEWHERE},
            f'exporter = {{ otlp-http = {{ endpoint = "{ELSEWHERE}" }} }}',
            {"otlpEndpoint": "http://127.0.0.1:4318"},
        ),
        ({"OTEL_LOGS_EXPORTER": "otlp"}, "exporter.otlp-grpc.endpoint = 'x'", {"enabled": True}),
        ({"CLAUDE_CODE_ENABLE_TELEMETRY": "0"}, 'exporter = "none"', {"target": "gcp"}),
    ],
)
def test_another_collector_or_a_refusal_stands(desk, theirs):
    write_exports(desk, *theirs)
    before = exports(desk)
    output = desk.install(THREE)
    assert exports(desk) == before
    assert output.count("OTLP: ") == 3
    assert "secret" not in output


def test_a_collector_in_the_shell_stands(desk):
    output = desk.install(EVERY_ADAPTER, env={"OTEL_EXPORTER_OTLP_ENDPOINT": ELSEWHERE})
    assert exports(desk) == [None, ours(desk.url)[1], None]
    assert "experimental" not in desk.read(OPENCODE)
    assert output.count("another collector, https://otel.example:4318") == 4


def test_what_the_user_pointed_at_tma1_outlasts_it(desk):
    url = f"http://localhost:{desk.machine.port}"
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": url, "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json"}
    otel = f'exporter = {{ otlp-http = {{ endpoint = "{url}/v1/logs", protocol = "json" }} }}'
    write_exports(desk, env, otel, {"otlpEndpoint": url})
    before = desk.tree()
    desk.install(THREE)
    assert desk.read(SETTINGS)["env"] == ours(url)[0] | env
    assert desk.uninstall(THREE).count("still exports OTLP to tma1") == 3
    assert desk.tree() == before


def test_an_export_that_the_user_has_since_moved_stays_whole(desk):
    desk.install("claude-code")
    desk.write(SETTINGS, desk.text(SETTINGS).replace(desk.url, ELSEWHERE))
    desk.uninstall("claude-code")
    assert desk.read(SETTINGS) == {"env": ours(ELSEWHERE)[0]}


def test_it_is_known_for_ours_after_the_data_directory_was_deleted(desk):
    desk.install(THREE)
    shutil.rmtree(desk.machine.data)
    port = free_port()
    desk.install(THREE, env={"TMA1_PORT": str(port)})
    assert exports(desk) == ours(f"http://127.0.0.1:{port}")
    shutil.rmtree(desk.machine.data)
    desk.uninstall(THREE)
    assert [desk.read(name) for name in (SETTINGS, CONFIG, GEMINI)] == [{}] * 3
