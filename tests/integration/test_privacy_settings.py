"""Storing numbers without text, and leaving projects out."""

import json

import pytest
from harness import new_id, recordings, traces, wait_until
from harness.files import append, claude_path, claude_reply
from harness.knowledge import Owner, Session, repository


def marker():
    return "zq" + new_id().replace("-", "")


def change(machine, **values):
    reply = machine.http("POST", "/api/settings", values)
    assert reply.status == 200, reply.body
    return reply.json()


def settle(machine):
    """Returns once all is stored, and both the journal and knowledge are done with it."""
    machine.sync()
    Owner(machine).get("memories")
    wait_until(lambda: not list((machine.data / "journal").iterdir()), "an empty journal")


def test_without_text_the_recordings_are_counted_exactly(machine):
    machine.env["TMA1_STORE_TEXT"] = "off"
    machine.start()
    for channel in recordings.steps(machine).values():
        for step in channel:
            step()
    assert recordings.reported_usage(machine) == recordings.true_usage(files_only=False)
    machine.sync()
    sessions = machine.query("SELECT * FROM tma1_sessions WHERE tool_calls > 0")
    counted = {row["session_id"]: (row["tool_calls"], row["failed_tool_calls"]) for row in sessions}
    assert counted == recordings.true_tool_calls()
    assert machine.count("tma1_messages", "content <> ''") == 0
    assert machine.count("tma1_sessions", "title IS NOT NULL") == 0
    assert machine.ingest()["dropped"] == 0
    assert machine.stop() == 0
    assert traces.files_holding(machine, "Audit the pric", "sleep 1; wc -l") == []


def test_text_is_kept_out_at_once_and_comes_back_from_the_files(shared):
    text, project = marker(), repository(shared)
    agent = Session(shared, project.path)
    agent.remember("style")
    assert change(shared, store_text="off")["store_text"] == "off"
    traces.work(agent, text)
    project.git("commit", "--allow-empty", "-m", text)
    commits = f"project_root = '{project.path}' AND git_sha <> ''"
    wait_until(lambda: shared.count("tma1_external_changes", commits) > 0, "the commit")
    settle(shared)

    assert traces.files_holding(shared, text) == []
    assert shared.spent(agent.session) == (2, 20, 40)
    [session] = shared.rows("tma1_sessions", agent.session)
    assert (session["tool_calls"], session["failed_tool_calls"]) == (6, 5)
    assert session["failed_calls"] == 1
    [edit] = shared.rows("tma1_tool_calls", agent.session, where="kind = 'edit'")
    assert (json.loads(edit["files"]), edit["lines_added"]) == ([f"{project.path}/a.c"], 1)
    assert shared.count("tma1_build_events", f"tree = '{project.path}' AND exit_code = 3") == 1
    mine = f"\"span_attributes.session.id\" = '{agent.session}'"
    [span] = shared.query(f"SELECT * FROM opentelemetry_traces WHERE {mine}")
    assert (span["span_name"], span["span_attributes.size"]) == ("run", 3)
    assert agent.emitted(), "the rules still work from the hooks"
    steps = traces.knowledge_rows(shared, "SELECT * FROM steps WHERE session = ?", agent.session)
    assert len(steps) >= 4

    change(shared, store_text="on")
    shared.sync()
    assert shared.rows("tma1_sessions", agent.session)[0]["title"] == f"On {text}"
    assert len(shared.rows("tma1_messages", agent.session, where=f"content = '{text}'")) == 4
    assert shared.spent(agent.session) == (2, 20, 40)


def test_nothing_of_an_excluded_project_is_stored_until_that_is_lifted(shared):
    text, project = marker(), repository(shared, {"sub/a.c": ""})
    worktree = shared.root / new_id()
    project.git("worktree", "add", worktree)
    neighbour = project.path.with_name(project.path.name + "-2")
    neighbour.mkdir()
    inside, beside, other = (
        Session(shared, path) for path in (project.path / "sub", worktree, neighbour)
    )
    Session(shared, project.path).remember("style")
    saved = change(shared, excluded_projects=f"~/none\n{project.path}/")
    assert saved["excluded_projects"] == f"~/none:{project.path}"

    for agent in (inside, beside):
        traces.work(agent, text)
    traces.work(other, "harmless")
    project.git("commit", "--allow-empty", "-m", text)
    said = [{"type": "text", "text": text}]
    for agent, cwd in ((inside, neighbour), (other, project.path)):
        line = claude_reply(agent.session, new_id(), at=9, content=said, cwd=str(cwd))
        append(claude_path(shared.home, agent.session), line)
    settle(shared)

    assert traces.files_holding(shared, text) == []
    sessions = (inside.session, beside.session, other.session)
    assert shared.spent(*sessions) == [(0, 0, 0), (0, 0, 0), (2, 20, 40)]
    for table in ("tma1_hook_events", "tma1_sessions", "tma1_anomaly_emits", "orders_total"):
        found = [shared.count(table, f"session_id = '{id}'") > 0 for id in sessions]
        assert found == [False, False, True], table
    assert shared.count("tma1_build_events", f"project_root = '{project.path}'") == 0
    assert traces.knowledge_rows(shared, "SELECT 1 FROM steps WHERE cwd = ?", inside.cwd) == []

    change(shared, excluded_projects="")
    assert shared.spent(*sessions) == [(3, 30, 60), (2, 20, 40), (3, 30, 60)]


def test_otlp_on_the_heels_of_a_first_hook_is_excluded_too(shared):
    text, folder = marker(), shared.home / new_id()
    change(shared, excluded_projects=str(folder))
    for _ in range(10):
        agent = Session(shared, folder)
        agent.send("Notification")
        traces.send_otlp(agent, text)
    settle(shared)
    change(shared, excluded_projects="")
    assert traces.files_holding(shared, text) == []


@pytest.mark.builtin
def test_a_command_keeps_to_the_variables_of_the_last_run(machine):
    text = marker()
    kept, left_out = Session(machine), Session(machine, machine.home / "secret" / "gone")
    variables = {"TMA1_STORE_TEXT": "off", "TMA1_EXCLUDED_PROJECTS": "~/secret"}
    machine.run("sync", env=variables)
    for agent in (kept, left_out):
        traces.write_transcript(agent, text)
    machine.sync()
    assert machine.spent(kept.session, left_out.session) == [(2, 20, 40), (0, 0, 0)]
    assert traces.files_holding(machine, text) == []


@pytest.mark.parametrize(
    "values",
    [{"store_text": "maybe"}, {"excluded_projects": "shop"}, {"excluded_projects": "/a/*"}],
)
def test_an_invalid_value_is_refused_and_never_means_store_everything(shared, machine, values):
    [name] = values
    reply = shared.http("POST", "/api/settings", values)
    assert reply.status == 400 and f"invalid {name}" in reply.json()["error"]
    machine.data.mkdir()
    (machine.data / "settings.json").write_text(json.dumps(values))
    failed = machine.run("sync", check=False)
    assert failed.returncode == 1 and f"invalid {name}" in failed.stderr
