"""GET and POST /api/settings: what is saved, what is refused, and that it applies at once."""

import json
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from harness import files, free_port, http, wait_until
from harness.agent import Agent, compiler_error
from harness.server import Handler, serving

KEY = "made-up-key-0123456789"
NOWHERE = f"http://127.0.0.1:{free_port()}"


def settings(daemon):
    return daemon.http("GET", "/api/settings").json()


def change(daemon, **values):
    reply = daemon.http("POST", "/api/settings", values)
    assert reply.status == 200, reply.body
    return reply.json()


def write_settings(machine, text):
    machine.data.mkdir(exist_ok=True)
    path = machine.data / "settings.json"
    path.write_text(text)
    return path


def test_settings_are_saved_privately_beside_unknown_keys_and_outlast_a_restart(machine):
    del machine.env["TMA1_DATA_TTL"]
    path = write_settings(machine, '{"mine": {"ratio": 0.10, "list": [1]}, "log_level": "error"}')
    before = settings(machine.start())
    assert before["env_overrides"] == []
    assert (before["llm_api_key_set"], before["llm_provider"]) == (False, "anthropic")
    assert (before["data_ttl"], before["query_concurrency"]) == ("60d", 4)

    wanted = {
        "llm_provider": "openai",
        "llm_model": "small-1",
        "llm_base_url": NOWHERE,
        "log_level": "debug",
        "data_ttl": "1y",
        "query_concurrency": 9,
    }
    after = change(machine, llm_api_key=KEY, **wanted)
    assert after.items() >= {**wanted, "llm_api_key_hint": "made***6789"}.items()
    unknown = {"mine": {"ratio": 0.1, "list": [1]}}
    assert json.loads(path.read_text()) == {**unknown, **wanted, "llm_api_key": KEY}
    assert "0.10" in path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "settings saved" in machine.log.read_text(), "the level was 'error' until now"

    assert settings(machine.restart()) == after
    assert KEY not in json.dumps(after) + machine.log.read_text()


def test_empty_values_keep_and_the_key_and_model_can_be_cleared(shared):
    change(shared, llm_api_key="12345678", llm_base_url=NOWHERE, llm_provider="openai")
    before = change(shared, llm_model="small-1", query_concurrency=7)
    assert before["llm_api_key_hint"] == "1***"
    assert change(shared, llm_api_key="", llm_provider="", query_concurrency=0, rules="") == before

    after = change(shared, llm_api_key="__clear__", llm_model="")
    assert (after["llm_api_key_set"], after["llm_api_key_hint"]) == (False, "")
    assert after["llm_model"] == "gpt-4o-mini"
    assert "12345678" not in (shared.data / "settings.json").read_text()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("llm_provider", "other"),
        ("llm_model", "two words"),
        ("llm_model", 4),
        ("llm_api_key", "secret\r\nHeader: 1"),
        ("llm_base_url", "ftp://127.0.0.1"),
        ("llm_base_url", "http://me:secret@127.0.0.1"),
        ("log_level", "loud"),
        ("query_concurrency", 33),
        ("query_concurrency", -1),
        ("query_concurrency", 1.5),
        ("rules", "no_such_rule=off"),
        ("rules", {"test_stuck": "off"}),
        ("docket_path", "elsewhere.db"),
        ("docket_exempt_path", "docket.db"),
    ],
)
def test_an_invalid_value_is_named_and_changes_nothing(shared, name, value):
    before = settings(shared)
    reply = shared.http("POST", "/api/settings", {"llm_model": "valid-1", name: value})
    assert reply.status == 400
    assert name in reply.json()["error"]
    assert b"secret" not in reply.body
    assert settings(shared) == before


@pytest.mark.parametrize("body", ["", "{", "[]"])
def test_a_body_that_is_no_object_is_refused(shared, body):
    assert shared.http("POST", "/api/settings", body).status == 400


def test_a_saved_key_does_not_follow_a_new_address(shared):
    change(shared, llm_api_key=KEY, llm_base_url=NOWHERE)
    change(shared, llm_base_url=f"{NOWHERE}/")
    reply = shared.http("POST", "/api/settings", {"llm_base_url": f"{NOWHERE}/other"})
    assert (reply.status, settings(shared)["llm_base_url"]) == (400, NOWHERE)
    moved = change(shared, llm_api_key=KEY, llm_base_url=f"{NOWHERE}/other")
    assert moved["llm_base_url"] == f"{NOWHERE}/other"


def test_a_key_is_not_used_while_the_files_address_is_invalid(machine):
    path = write_settings(machine, json.dumps({"llm_api_key": KEY, "llm_base_url": "127.0.0.1:1"}))
    assert not settings(machine.start())["llm_api_key_set"]
    change(machine, llm_base_url=NOWHERE)
    assert json.loads(path.read_text()) == {"llm_base_url": NOWHERE}


def test_changes_made_together_are_all_kept(shared):
    changes = [{"log_level": "warn"}, {"query_concurrency": 11}, {"llm_model": "together-1"}]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda values: change(shared, **values), changes))
    saved = json.loads((shared.data / "settings.json").read_text())
    assert all(saved.items() >= values.items() for values in changes)


def test_variables_lock_their_keys_and_a_broken_file_is_set_aside(machine):
    machine.env |= {"TMA1_LLM_API_KEY": KEY, "TMA1_LLM_BASE_URL": NOWHERE}
    path = write_settings(machine, '{"mine": 1,')
    after = change(machine.start(), llm_api_key="__clear__", data_ttl="bad", log_level="warn")
    assert after["env_overrides"] == ["llm_api_key", "llm_base_url", "data_ttl"]
    assert (after["llm_api_key_set"], after["data_ttl"]) == (True, "forever")
    assert json.loads(path.read_text()) == {"log_level": "warn"}
    assert path.with_suffix(".json.broken").read_text() == '{"mine": 1,'

    path.unlink()
    path.mkdir()
    reply = machine.http("POST", "/api/settings", {"log_level": "debug"})
    assert (reply.status, settings(machine)["log_level"]) == (500, "warn")
    assert "settings.json" in reply.json()["error"]


def test_a_rule_is_switched_at_once(shared):
    def blocks_the_stop():
        agent = Agent(shared)
        agent.start()
        for name in "abc":
            agent.run("make", compiler_error(name), 2)
        return agent.stop() != "", agent.emitted()

    rule = "repeated_failed_build"
    change(shared, rules="test_stuck=off")
    assert f"{rule}=notify,test_stuck=off" in change(shared, rules=f"{rule}=notify")["rules"]
    assert blocks_the_stop() == (False, [(rule, "dashboard")])
    change(shared, rules=f"{rule}=off")
    assert blocks_the_stop() == (False, [])
    change(shared, rules="all=inject")
    assert blocks_the_stop() == (True, [(rule, "stop_block")])


def test_the_time_to_live_brings_text_back_and_deletes_it(machine, session):
    def prompts():
        return machine.count("tma1_messages", "origin = 'person'")

    del machine.env["TMA1_DATA_TTL"]
    for days in (100, 1):
        at = (datetime.now(UTC) - timedelta(days=days)).isoformat()
        lines = files.claude_user(session, "Go on.", at), files.claude_reply(session, days, at=at)
        files.append(files.claude_path(machine.home, session), *lines)
    machine.start().sync()
    assert prompts() == 1
    assert machine.http("POST", "/api/settings", {"data_ttl": "0d"}).status == 400

    change(machine, data_ttl="forever")
    wait_until(lambda: prompts() == 2, "the older text")
    assert (machine.data / "last-run").read_text() == "1 forever\n"

    change(machine, data_ttl="30d")
    if machine.on_greptime:  # It deletes at some later compaction.
        options = "SHOW CREATE DATABASE public"
        wait_until(lambda: "30days" in str(machine.query(options)), "the database's TTL")
    else:
        wait_until(lambda: prompts() == 1, "the older text to go")
    assert machine.count("tma1_llm_calls") == 2


class Gate(Handler):
    """Passes requests to its server's `store`, but marked ones only three together."""

    def do_POST(self):
        body = self.read_body()
        if b"side_by_side" in body:
            self.server.together.wait()
        kind = {"Content-Type": self.headers["Content-Type"]}
        reply = http(self.server.store, "POST", self.path, body, kind)
        self.answer(reply.status, reply.body)


@pytest.mark.builtin
def test_more_concurrency_lets_waiting_queries_run(new_machine):
    store, daemon = new_machine(), new_machine()
    store.env["TMA1_GREPTIMEDB_AUTH"] = "off"
    store.start()
    together = threading.Barrier(3, timeout=25)
    with serving(Gate, store=store.store_port, together=together) as gate:
        daemon.env |= {
            "TMA1_ENGINE": "auto",
            "TMA1_GREPTIMEDB_URL": gate.url,
            "TMA1_GREPTIMEDB_DATABASE": "public",
        }
        assert change(daemon.start(), query_concurrency=1)["store_is_shared"]
        with ThreadPoolExecutor(3) as pool:
            asked = [pool.submit(daemon.query, "SELECT 1 AS side_by_side") for _ in range(3)]
            wait_until(lambda: together.n_waiting == 1, "the first query")
            change(daemon, query_concurrency=3)
            assert [query.result() for query in asked] == [[{"side_by_side": 1}]] * 3
        assert daemon.stop() == 0
