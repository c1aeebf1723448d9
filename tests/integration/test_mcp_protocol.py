"""`tma1 mcp-serve` itself, with no daemon or with a stand-in that shows what it was asked."""

import json
import shlex
import signal
import threading
from urllib.parse import parse_qsl, urlsplit

import pytest
from harness import BUILD, FIXTURES
from harness.mcp import Mcp, request, text_of, tool_call
from harness.net import DEADLINE
from harness.server import Handler, serving

pytestmark = pytest.mark.builtin

RESULT_MAX_BYTES = 32000
TOOLS = {
    "get_context_bundle": {"session_id", "cwd"},
    "get_session_state": {"session_id", "verbose", "action_limit"},
    "get_anomalies": {"session_id"},
    "get_build_status": {"tag"},
    "get_external_changes": {"since_min"},
    "get_project_state": set(),
    "get_peer_sessions": {"agent_source", "detail", "limit", "since_min", "project"}
    | {"message_limit"},
    "search_sessions": {"query", "agent_source", "project", "since_min", "limit", "snippet_limit"},
    "get_session_transcript": {"session_id", "message_limit", "offset", "content_chars"}
    | {"message_type"},
    "exec_query": {"sql", "row_limit", "cell_chars"},
}
REQUIRED = {
    "search_sessions": {"query": "x"},
    "get_session_transcript": {"session_id": "abcdef"},
    "exec_query": {"sql": "SELECT 1"},
}


class StandIn(Handler):
    """Answers with its server's `result`, or else with the request. The tag `slow` waits."""

    def do_GET(self):
        url = urlsplit(self.path)
        asked = {"path": url.path, **dict(parse_qsl(url.query))}
        if asked.get("tag") == "slow":
            self.server.asked.set()
            self.server.may_answer.wait(DEADLINE)
        self.answer(200, self.server.result or asked)


@pytest.fixture
def stand_in(machine):
    events = {"asked": threading.Event(), "may_answer": threading.Event()}
    with serving(StandIn, machine.port, result=None, **events) as server:
        server.socket.listen(64)
        yield server
        server.may_answer.set()


def play_recording(mcp, agent):
    """Sends what the agent sent, and returns {method: (params, reply)}."""
    exchanges = {}
    for line in (FIXTURES / agent / "mcp-requests.jsonl").read_bytes().splitlines():
        message = json.loads(line)
        mcp.send(line)
        if "id" in message:
            reply = mcp.receive()
            assert reply["id"] == message["id"]
            exchanges[message["method"]] = (message.get("params"), reply)
    return exchanges


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_an_agents_own_handshake_and_call(machine, stand_in, agent):
    with Mcp(machine) as mcp:
        exchanges = play_recording(mcp, agent)
        meta = exchanges["tools/call"][0]["_meta"]
        asked = mcp.call("get_anomalies", meta)
    assert exchanges["server/discover"][1]["error"]["code"] == -32601
    params, reply = exchanges["initialize"]
    assert reply["result"]["protocolVersion"] == params["protocolVersion"]
    assert reply["result"]["serverInfo"]["name"] == "tma1"
    assert "get_peer_sessions" in reply["result"]["instructions"]
    assert "isError" not in exchanges["tools/call"][1]["result"]
    caller = {
        "claude-code": {"agent": "claude_code", "tool_use_id": meta.get("claudecode/toolUseId")},
        "codex": {"agent": "codex", "session_id": meta.get("sessionId")},
    }
    assert asked == {"path": "/api/context/anomalies", "cwd": str(machine.home), **caller[agent]}


def test_the_version_is_negotiated(machine):
    answers = {"2024-11-05": "2024-11-05", "2999-01-01": "2025-11-25", None: "2024-11-05"}
    with Mcp(machine) as mcp:
        for wanted, answer in answers.items():
            reply = mcp.ask(request(1, "initialize", {"protocolVersion": wanted}))
            assert reply["result"]["protocolVersion"] == answer


def test_with_no_daemon_tools_are_listed_and_say_how_to_start_it(machine):
    machine.data = machine.home / "my data"
    machine.env["TMA1_DATA_DIR"] = str(machine.data)
    start = [f"TMA1_PORT={machine.port}", f"TMA1_DATA_DIR={machine.data}", str(BUILD / "tma1")]
    with Mcp(machine) as mcp:
        tools = mcp.ask(request(1, "tools/list"))["result"]["tools"][: len(TOOLS)]
        assert {tool["name"]: set(tool["inputSchema"]["properties"]) for tool in tools} == TOOLS
        for tool in tools:
            required = REQUIRED.get(tool["name"], {})
            assert tool["annotations"]["readOnlyHint"] is True
            assert tool["inputSchema"]["required"] == list(required)
            assert shlex.split(mcp.refusal(tool["name"], **required).split("`")[1]) == start
    assert not machine.data.exists()


def test_bad_messages_are_answered_and_the_server_goes_on(machine):
    padded = json.dumps(request(5, "ping", {"pad": ""})).encode()
    longest = padded.replace(b'""', b'"' + b"x" * (4 * 2**20 - len(padded)) + b'"')
    with Mcp(machine) as mcp:
        for message, number, code in (
            (b"{not json", None, -32700),
            (longest + b" ", None, -32700),
            (longest * 2, None, -32700),
            (b"[]", None, -32600),
            (b"7", None, -32600),
            ({"id": "a"}, "a", -32600),
            (request(2, "resources/list"), 2, -32601),
            (request(3, "tools/call"), 3, -32602),
            (tool_call(4, "get_anomalies", [1]), 4, -32602),
        ):
            reply = mcp.ask(message)
            assert (reply["id"], reply["error"]["code"]) == (number, code)
        mcp.send(b"", b"\r", {"method": "notifications/whatever"}, {"id": 9, "result": {}})
        assert mcp.ask(longest) == {"jsonrpc": "2.0", "id": 5, "result": {}}
        assert "the choices are get_context_bundle" in mcp.refusal("get_rich")
        assert mcp.refusal("search_sessions", query=None) == "'query' is required"
        assert mcp.refusal("search_sessions", query=["a"]) == "'query' must be a string"
        assert mcp.refusal("search_sessions", query="a", limit="x") == "'limit' must be a number"
        assert "longer than 4096" in mcp.refusal("get_build_status", tag="x" * 4097)


def test_arguments_reach_the_routes(machine, stand_in):
    root = machine.home / "a shop & 店"
    (root / ".git").mkdir(parents=True)
    (cwd := root / "web").mkdir()
    meta = {"sessionId": "mine"}
    with Mcp(machine, "CC", cwd) as mcp:
        for tool, arguments, expected in (
            ("get_project_state", {}, {"path": "/api/project/state"}),
            ("get_build_status", {"tag": "a+b#c"}, {"path": "/api/project/build", "tag": "a+b#c"}),
            ("get_external_changes", {"since_min": -5}, {"path": "/api/project/changes"}),
            (
                "get_session_state",
                {"session_id": "other", "verbose": "true", "action_limit": 7.0},
                {"path": "/api/context/session", "agent": "claude_code", "session_id": "other"}
                | {"verbose": "true", "action_limit": "7"},
            ),
            (
                "get_context_bundle",
                {"cwd": "/srv/till", "session_id": None},
                {"path": "/api/context/bundle", "agent": "claude_code", "cwd": "/srv/till"},
            ),
            (
                "search_sessions",
                {"query": 404, "limit": "50", "project": ""},
                {"path": "/api/search", "caller": "claude_code", "project": str(root)}
                | {"query": "404", "limit": "10"},
            ),
        ):
            assert mcp.call(tool, meta, **arguments) == {"cwd": str(cwd), **expected}


def test_a_slow_call_holds_up_no_other_and_is_answered_after_the_input_ends(machine, stand_in):
    with Mcp(machine) as mcp:
        mcp.send(tool_call(1, "get_build_status", {"tag": "slow"}))
        assert mcp.call("get_build_status", tag="quick")["tag"] == "quick"
        mcp.process.stdin.close()
        stand_in.may_answer.set()
        assert json.loads(text_of(mcp.receive()))["tag"] == "slow"


def test_a_call_that_gets_no_answer_ends_at_its_deadline(machine, stand_in):
    with Mcp(machine) as mcp:
        assert "no answer from the tma1 daemon in 10 s" in mcp.refusal(
            "get_build_status", tag="slow"
        )


def test_a_cancelled_call_is_dropped_and_gets_no_reply(machine, stand_in):
    with Mcp(machine) as mcp:
        mcp.send(tool_call("one", "get_build_status", {"tag": "slow"}))
        assert stand_in.asked.wait(DEADLINE)
        for number in ("unknown", "one"):
            mcp.send({"method": "notifications/cancelled", "params": {"requestId": number}})
        assert mcp.ask(request(2, "ping"))["id"] == 2


def test_many_calls_and_a_batch_from_a_file_without_a_last_line_break(machine, stand_in):
    calls = [tool_call(number, "get_build_status", {"tag": f"t{number}"}) for number in range(50)]
    batch = [request("a", "ping"), {"method": "notifications/initialized"}, calls.pop()]
    lines = machine.run("mcp-serve", stdin="\n".join(map(json.dumps, [*calls, batch]))).stdout
    replies = [json.loads(line) for line in lines.splitlines()]
    [[pong, last]] = [reply for reply in replies if isinstance(reply, list)]
    assert pong["id"] == "a"
    singles = [reply for reply in replies if isinstance(reply, dict)]
    tags = {reply["id"]: json.loads(text_of(reply))["tag"] for reply in [*singles, last]}
    assert tags == {number: f"t{number}" for number in range(50)}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_the_agents_signals_end_it_cleanly(machine, how):
    with Mcp(machine) as mcp:
        mcp.ask(request(1, "ping"))
        mcp.process.send_signal(how)
        assert mcp.process.wait(DEADLINE) == 0


def test_any_result_is_cut_to_fit_and_says_so(machine, stand_in):
    actions = [{"command_prefix": f"{place} " + "я" * 200} for place in range(200)]
    with Mcp(machine) as mcp:
        results = []
        for stand_in.result in (
            {"session": {"cost": 0.1}, "actions": actions, "action_count": 200},
            {"session": {"CurrentFocus": "界" * 50000}},
            {"session": {"RecentFiles": ["/a/b"] * 20000}},
            {"actions": ['"\\' * 50] * 150},
        ):
            text = text_of(mcp.ask(tool_call(1, "get_session_state")))
            assert len(json.dumps(text, ensure_ascii=False)[1:-1].encode()) <= RESULT_MAX_BYTES
            results.append(json.loads(text))
    assert all(result["truncated"] and "cut to fit" in result["note"] for result in results)
    listed, wordy, wide, _ = results
    assert 50 < listed["action_count"] < 200
    assert listed["actions"] == actions[: listed["action_count"]]
    assert listed["session"] == {"cost": 0.1}
    assert wordy["session"]["CurrentFocus"].endswith("界…")
    assert set(wide["session"]["RecentFiles"]) == {"/a/b"}
