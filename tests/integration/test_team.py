"""TMA1_TEAM_URL: calls and sessions go to a shared server too, and nothing else does."""

import pytest
from harness import free_port, new_id, otlp, wait_until
from harness.files import append, claude_path, claude_reply, claude_user
from harness.stores import passwords, send_prompt, store_run


def join(machine, server):
    machine.env |= {
        "TMA1_TEAM_URL": f"http://127.0.0.1:{server.store_port}",
        "TMA1_TEAM_USER": "writer",
        "TMA1_TEAM_PASSWORD": passwords(server)["writer"],
    }
    return machine


def work(machine, session, tokens):
    prompt = claude_user(session, "A private prompt.")
    reply = claude_reply(session, new_id(), {"input_tokens": tokens}, at=1)
    append(claude_path(machine.home, session), prompt, reply)


def team_rows(server, sql):
    return store_run(server, sql, database="tma1")


def team_input(server):
    tables = "tma1_llm_calls", "tma1_usage_15m", "tma1_sessions"
    [total] = {team_rows(server, f"SELECT sum(input_tokens) FROM {name}")[0][0] for name in tables}
    return total


def member(new_machine):
    """Members keep the built-in store, which starts faster."""
    machine = new_machine()
    machine.env["TMA1_ENGINE"] = "builtin"
    return machine


@pytest.mark.builtin
def test_a_server_that_is_away_only_makes_rows_queue(machine, session):
    machine.env["TMA1_TEAM_URL"] = f"http://127.0.0.1:{free_port()}"
    work(machine, session, 7)
    send_prompt(machine.start(), session)
    assert "rows for the team's server are queued" in machine.run("sync").stderr
    assert machine.spent(session) == (1, 7, 20)
    assert machine.ingest()["team_queued_rows"] >= 3
    assert machine.ingest()["queued_rows"] == machine.ingest()["dropped"] == 0

    del machine.env["TMA1_TEAM_URL"]
    machine.restart().sync()
    assert machine.ingest()["team_queued_rows"] == 0


@pytest.mark.builtin
def test_a_login_in_the_address_is_refused_by_name(machine):
    failure = machine.run("sync", check=False, env={"TMA1_TEAM_URL": "http://a:b@127.0.0.1:1"})
    assert failure.returncode == 1
    assert "TMA1_TEAM_PASSWORD" in failure.stderr


@pytest.mark.greptime
def test_the_server_gets_every_members_numbers_and_no_text(new_machine):
    server = new_machine().start()
    members = member(new_machine), member(new_machine)
    for machine, tokens in zip(members, (1, 10), strict=True):
        work(machine, new_id(), tokens)
        machine.sync()  # history from before joining is sent too
        send_prompt(join(machine, server).start(), new_id())
        machine.sync()
    assert [machine.usage()["total"]["input"] for machine in members] == [1, 10]
    assert team_input(server) == 11
    assert team_rows(server, "SELECT count(title) FROM tma1_sessions") == [[0]]
    for table in ("tma1_messages", "tma1_hook_events", "tma1_tool_calls"):
        assert team_rows(server, f"SELECT count(*) FROM {table}") == [[0]]

    manager = new_machine()
    manager.env |= {
        name.replace("TEAM", "GREPTIMEDB"): value
        for name, value in members[0].env.items()
        if name.startswith("TMA1_TEAM")
    }
    [row] = manager.usage("--by", "host,user")["rows"]
    assert (row["calls"], row["input"]) == (2, 11)
    assert [machine.stop() for machine in members] == [0, 0]


@pytest.mark.greptime
def test_corrections_outages_and_commands_without_the_variable_reach_it(new_machine, session):
    server = new_machine().start()
    machine = join(member(new_machine), server).start()
    event = {"session.id": session, "request_id": "req_1", "input_tokens": 5, "model": "m"}
    record = otlp.log_record("claude_code.api_request", event, at=3600)
    assert machine.otlp("logs", otlp.logs("claude-code", record)).status == 200
    machine.sync()
    assert team_input(server) == 5

    assert server.stop() == 0
    append(claude_path(machine.home, session), claude_reply(session, 1, {"input_tokens": 5}))
    machine.sync()
    assert machine.stop() == 0
    work(machine, session, 100)
    machine.run("sync", env={"TMA1_TEAM_URL": ""})

    server.start()
    machine.start().sync()
    wait_until(lambda: machine.ingest()["team_queued_rows"] == 0, "the team's queue")
    assert team_input(server) == 105
    assert machine.stop() == 0
