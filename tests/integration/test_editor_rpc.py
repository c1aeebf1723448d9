"""Asking a running editor for its encrypted chats.

TMA1_PROC_DIR shows the daemon only the stand-ins that a test starts, and a stand-in's only socket
is the test's own server. So nothing else on the machine can be found or contacted.
"""

import json
import shutil
import ssl
import subprocess
import sys
from contextlib import contextmanager

import pytest
from harness import new_id, wait_until
from harness.editors import Chat, iso, write
from harness.server import Handler, serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are found through /proc")
TOKEN = new_id()


def answer(chat, method, request):
    """Lists come two items at a time."""
    call = {"id": chat.run, "name": "run_command", "argumentsJson": '{"CommandLine": "ps"}'}
    steps = [
        {"userInput": {"userResponse": chat.prompt}},
        {"plannerResponse": {"response": "Looking", "toolCalls": [call]}},
        {"runCommand": {"exitCode": 1, "combinedOutput": {"full": f"server {TOKEN}"}}},
    ]
    calls = [
        {"chatModel": {"model": "MODEL_M50", "usage": {"inputTokens": "100", "outputTokens": "7"}}}
    ] * 2
    summary = {"summary": chat.title, "createdTime": iso()}
    summary["workspaces"] = [{"workspaceFolderAbsoluteUri": chat.uri}]
    models = [{"label": "Gemini 3 Pro", "modelOrAlias": {"model": "MODEL_M50"}}]
    return {
        "GetAllCascadeTrajectories": {"trajectorySummaries": {chat.id: summary}},
        "GetCascadeTrajectorySteps": {"steps": steps[request.get("stepOffset", 0) :][:2]},
        "GetCascadeTrajectoryGeneratorMetadata": {
            "generatorMetadata": calls[request.get("generatorMetadataOffset", 0) :]
        },
        "GetUserStatus": {"userStatus": {"cascadeModelConfigData": {"clientModelConfigs": models}}},
    }[method]


class Editor(Handler):
    def do_POST(self):
        request = json.loads(self.read_body())
        self.server.tokens.append(self.headers["x-codeium-csrf-token"])
        reply = answer(self.server.chat, self.path.rpartition("/")[2], request)
        self.answer(self.server.status, reply, Location="/elsewhere/GetUserStatus")


@pytest.fixture
def sealed(machine):
    (machine.root / "proc").mkdir()
    machine.env["TMA1_PROC_DIR"] = str(machine.root / "proc")
    return machine


@contextmanager
def stand_in(machine, server, *arguments, env=None):
    """A shell under the server's name, which holds the socket of `server` unless that is None."""
    command = ["language_server_linux_x64", "-c", "echo; read line", "sh", *arguments]
    sockets = [server.fileno()] if server else []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        command, executable="/bin/sh", env=env or {}, pass_fds=sockets, **pipes
    ) as process:
        process.stdout.readline()
        link = machine.root / "proc" / str(process.pid)
        link.symlink_to(f"/proc/{process.pid}")
        try:
            yield
        finally:
            link.unlink()


def wait_for_problem(machine, text):
    def is_reported():
        machine.sync()
        return text in machine.http("GET", "/api/doctor").body.decode()

    wait_until(is_reported, text)


def check_chat(machine, chat, agent):
    def is_read():
        machine.sync()
        return machine.count("tma1_tool_calls", f"session_id = '{chat.id}'") == 1

    wait_until(is_read, "the chat")
    wait_until(lambda: machine.spent(chat.id) == (2, 200, 14), "its calls")
    [session] = machine.rows("tma1_sessions", chat.id)
    assert (session["agent_source"], session["title"], session["cwd"]) == (
        agent,
        chat.title,
        chat.folder,
    )
    assert {row["model"] for row in machine.rows("tma1_llm_calls", chat.id)} == {"Gemini 3 Pro"}
    [tool] = machine.rows("tma1_tool_calls", chat.id)
    assert (tool["command"], tool["exit_code"], tool["outcome"]) == ("ps", 1, "failed")
    contents = [row["content"] for row in machine.rows("tma1_messages", chat.id)]
    assert {chat.prompt, "Looking", "server " + "*" * len(TOKEN)} <= set(contents)
    assert machine.stop() == 0
    for path in [machine.log, *machine.data.rglob("*")]:
        assert not path.is_file() or TOKEN.encode() not in path.read_bytes()


def test_devin_is_asked_only_when_allowed_and_only_on_its_own_port(sealed):
    chat = Chat()
    write(sealed.home / f".codeium/windsurf/cascade/{chat.id}.pb", "encrypted")
    with serving(Editor, chat=chat, tokens=[], status=307) as server:
        arguments = ["--ide_name", "windsurf", "--server_port", str(server.server_port)]
        env = {"WINDSURF_CSRF_TOKEN": TOKEN}
        with stand_in(sealed, server, *arguments, env=env):
            sealed.start().sync()
            assert (server.tokens, sealed.ingest()["files_total"]) == ([], 0)
        sealed.env |= {"TMA1_EDITOR_RPC": "1", "TMA1_LOG_LEVEL": "debug"}
        wait_for_problem(sealed.restart(), "its editor is not running")
        with stand_in(sealed, None, *arguments, env=env):
            wait_for_problem(sealed, "listens on no local port")
        assert server.tokens == []
        with stand_in(sealed, server, *arguments, env=env):
            wait_for_problem(sealed, "GetAllCascadeTrajectories with status 307")
            server.status = 200
            check_chat(sealed, chat, "devin")
        assert set(server.tokens) == {TOKEN}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl program")
def test_antigravity_is_asked_over_its_own_certificate(sealed):
    chat, key = Chat(), sealed.root / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=editor"
    certificate = sealed.root / "certificate.pem"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    write(sealed.home / f".gemini/antigravity/conversations/{chat.id}.pb", "encrypted")
    sealed.env["TMA1_EDITOR_RPC"] = "1"
    with (
        serving(Editor, tls=tls, chat=chat, tokens=[], status=200) as server,
        stand_in(sealed, server, "--app_data_dir", "antigravity", f"--csrf_token={TOKEN}"),
    ):
        check_chat(sealed.start(), chat, "antigravity")
    assert set(server.tokens) == {TOKEN}
