"""Neither the secrets that pass through a session nor those given to tma1 get out."""

import base64
import gzip
import json
import subprocess

import pytest
from harness import new_id, tour, traces
from harness.knowledge import Owner, Session, repository
from harness.mcp import Mcp, request
from harness.server import Handler, serving
from harness.stores import passwords

# Made up, and put together here so that scanners leave this file alone.
KEY, TOKEN, PASSWORD = (
    "Hd7wQ2nXv5Bk9TfLm3Rc8YpZs4Ga6JeU",
    "r4Nv8Kq2Wm6Xt9Lz3Pc7Bh5Jd1Fg0SaEyUiO",
    "c0rrecth0rse",
)
TEXT = f"sk-ant-api03-{KEY} ghp_{TOKEN} postgres://app:{PASSWORD}@localhost/shop"


def test_a_secret_that_comes_in_by_any_way_is_in_no_file(machine):
    project = repository(machine)
    agent = Session(machine, project.path)
    machine.env["TMA1_LOG_LEVEL"] = "debug"
    hook = {"session_id": agent.session, "hook_event_name": "UserPromptSubmit", "prompt": TEXT}
    machine.run(program="tma1-hook", stdin=json.dumps(hook))
    traces.build(agent, TEXT)
    assert len(list((machine.data / "spool").glob("*.hook"))) > 2
    assert traces.files_holding(machine, KEY, TOKEN, PASSWORD) == []

    machine.start()
    agent.remember("deploy", description=TEXT, body=TEXT)
    traces.work(agent, TEXT)
    tour.status_line(agent, session_name=TEXT)
    project.git("commit", "--allow-empty", "-m", TEXT)
    for tool, arguments in knowledge_calls(machine, agent):
        agent.post(tool, arguments)
    machine.run("docket", "add", TEXT, check=False)
    Owner(machine).get("memories")
    machine.sync()
    assert traces.files_holding(machine, KEY, TOKEN, PASSWORD) == []
    masked = traces.files_holding(machine, "ghp_****")
    assert {"deploy.md", "docket.db"} <= {name.removesuffix("-wal") for name in masked}
    assert machine.stop() == 0
    assert traces.files_holding(machine, KEY, TOKEN, PASSWORD) == []


def knowledge_calls(machine, agent):
    """Each tool, once with the secrets in all its free texts, and once in those that it needs."""
    with Mcp(machine, cwd=agent.cwd) as mcp:
        tools = mcp.ask(request(1, "tools/list"))["result"]["tools"]
    for tool in tools:
        schema = tool["inputSchema"]
        texts = {
            name: about["enum"][0] if "enum" in about else "name" if name == "name" else TEXT
            for name, about in schema["properties"].items()
            if about.get("type") == "string"
        }
        yield tool["name"], texts
        yield tool["name"], {name: texts.get(name) for name in schema.get("required", [])}


class Quoting(Handler):
    """A server that refuses every request, and quotes the key that came with it."""

    def do_POST(self):
        self.read_body()
        key = self.headers.get("x-api-key") or self.headers.get("Authorization", "")
        self.server.keys.append(key)
        said = f"incorrect key provided, {key.split()[-1]}" if key else "no key"
        self.answer(401, {"error": {"message": said}})


@pytest.mark.builtin
def test_our_own_keys_and_passwords_appear_nowhere(new_machine):
    server, machine = new_machine().start(), new_machine()
    logins = passwords(server)
    secrets = {name: f"made{new_id().replace('-', '')}" for name in ("llm", "embedding", "team")}
    agent = Session(machine, repository(machine, {"a.c": "a\n"}).path)
    with serving(Quoting, keys=[]) as provider:
        machine.env |= {
            "TMA1_LOG_LEVEL": "debug",
            "TMA1_ENGINE": "auto",
            "TMA1_LLM_API_KEY": secrets["llm"],
            "TMA1_LLM_BASE_URL": provider.url,
            "TMA1_EMBEDDING_PROVIDER": "openai",
            "TMA1_TEAM_URL": provider.url,
            "TMA1_TEAM_USER": "member",
            "TMA1_TEAM_PASSWORD": secrets["team"],
            "TMA1_GREPTIMEDB_URL": f"http://127.0.0.1:{server.store_port}",
            "TMA1_GREPTIMEDB_DATABASE": "public",
            "TMA1_GREPTIMEDB_USER": "writer",
            "TMA1_GREPTIMEDB_PASSWORD": logins["writer"],
            "TMA1_GREPTIMEDB_READER_USER": "reader",
            "TMA1_GREPTIMEDB_READER_PASSWORD": logins["reader"],
        }
        saved = {"embedding_api_key": secrets["embedding"], "embedding_url": provider.url}
        assert machine.start().http("POST", "/api/settings", saved).status == 200
        agent.remember("style")
        traces.work(agent, "text")
        said = {"review": machine.http("POST", "/api/evaluate", {"prompt": "Fix it"}).body.decode()}
        said["recall"] = agent.post("recall", {"query": "style"}).body.decode()
        said |= tour.run_commands(agent) | tour.read_routes(agent)
    for name in ("llm", "embedding"):
        assert any(secrets[name] in key for key in provider.keys), name

    said |= {f"own store {path}": text for path, text in tour.read_routes(Session(server)).items()}
    said["own store doctor"] = server.run("doctor", check=False).stdout
    archive = machine.root / "export.tar.gz"
    machine.run("export", "--no-db", archive)
    said["archive"] = gzip.decompress(archive.read_bytes()).decode(errors="replace")
    assert "About style" in said["archive"]
    said["processes"] = subprocess.check_output(["ps", "-Awwo", "args="], text=True)
    said["logs"] = machine.log.read_text() + server.log.read_text()
    secrets |= logins
    for name, user in (("team", "member"), ("writer", "writer"), ("reader", "reader")):
        secrets[f"{name} header"] = base64.b64encode(f"{user}:{secrets[name]}".encode()).decode()
    assert traces.files_holding(machine, *secrets.values()) == ["settings.json"]
    secrets |= {
        f"token {m.port}": (m.data / "token").read_text().strip() for m in (machine, server)
    }
    leaks = [(name, at) for name, secret in secrets.items() for at in said if secret in said[at]]
    assert leaks == []
