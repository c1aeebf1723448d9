"""Tasks, leases, handoffs and trials, as agents' tools and the owner reach them."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from harness.agent import GO_TEST_FAILS
from harness.knowledge import Owner, Session, repository


@pytest.fixture
def project(shared):
    return repository(shared)


@pytest.fixture
def agent(shared, project):
    return Session(shared, project.path)


@pytest.fixture
def owner(shared):
    return Owner(shared)


def add(agent, title, **more):
    return agent.call("task", action="add", title=title, **more)["id"]


def titles(tasks):
    return [task["title"] for task in tasks]


def test_a_task_is_ready_once_its_blockers_are_closed(agent, owner):
    schema, docs = add(agent, "schema"), add(agent, "docs")
    ship = add(agent, "ship", depends_on=[schema, docs])
    add(agent, "a step", plan="auth")
    queue = owner.get("ready", cwd=agent.cwd)
    assert titles(queue["ready"]) == ["schema", "docs"]
    assert [(task["id"], task["blocked_by"]) for task in queue["blocked"]] == [
        (ship, [schema, docs])
    ]
    assert docs in agent.refusal("task", 409, action="claim", id=ship)

    assert agent.call("task", action="update", id=schema, status="done")["now_ready"] == []
    dropped = agent.call("task", action="update", id=docs, status="dropped")
    assert titles(dropped["now_ready"]) == ["ship"]
    assert titles(owner.get("ready", cwd=agent.cwd)["ready"]) == ["ship"]
    assert "is done" in agent.refusal("task", 409, action="claim", id=schema)
    agent.call("task", action="update", id=schema, status="open")
    assert titles(owner.get("ready", cwd=agent.cwd)["ready"]) == ["schema"]
    assert titles(owner.get("ready", cwd=agent.cwd, plan="auth")["ready"]) == ["a step"]


def test_a_refused_change_changes_nothing(agent, owner):
    first = add(agent, "first")
    third = add(agent, "third", depends_on=add(agent, "second", depends_on=first))
    for blocker in (first, third):
        assert "cycle" in agent.refusal(
            "task", action="update", id=first, title="renamed", depends_on=blocker
        )
    assert "no task" in agent.refusal("task", 404, action="add", title="x", depends_on="Z" * 26)
    assert "nothing to update" in agent.refusal("task", action="update", id=first)
    assert "'title'" in agent.refusal("task", action="add", title=" ")
    assert "plan" in agent.refusal("task", action="add", title="x", plan="../up")
    assert "lease_seconds" in agent.refusal("task", action="claim", id=first, lease_seconds=-1)
    assert "only a session" in owner.refusal("task", action="claim", id=first)

    page = owner.get("tasks", cwd=agent.cwd, limit=2)
    rest = owner.get("tasks", cwd=agent.cwd, limit=2, cursor=page["next"])
    assert titles(page["tasks"] + rest["tasks"]) == ["third", "second", "first"]
    assert (page["total"], rest["total"], "next" in rest) == (3, 3, False)


def test_32_racing_claims_have_one_winner(shared, agent):
    task = add(agent, "contested")
    rivals = [Session(shared, agent.cwd) for _ in range(32)]
    start = Barrier(len(rivals))

    def claim(rival):
        start.wait()
        return rival.post("task", {"action": "claim", "id": task})

    with ThreadPoolExecutor(len(rivals)) as pool:
        replies = list(pool.map(claim, rivals))
    assert sorted(reply.status for reply in replies) == [200] + [409] * 31
    [winner] = [reply.json()["holder"] for reply in replies if reply.status == 200]
    assert all(winner in reply.json()["error"] for reply in replies if reply.status == 409)


def test_whoever_takes_over_learns_what_was_done(shared, agent, owner):
    task = add(agent, "fix the total")
    heir = Session(shared, agent.cwd)
    agent.call("task", action="claim", id=task)
    agent.edit("cart.go")
    agent.run("go test ./...", GO_TEST_FAILS, 1)
    assert agent.session in heir.refusal("task", 409, action="release", id=task)
    assert agent.session in heir.refusal("task", 409, action="update", id=task, status="done")

    assert owner.post("task", action="release", id=task)["ready"]
    [earlier] = heir.call("task", action="claim", id=task)["earlier_work"]
    assert (earlier["session"], earlier["ending"]) == (agent.session, "forced")
    assert earlier["evidence"]["files"][0] == "cart.go"
    test = earlier["evidence"]["last_test"]
    assert (test["result"], test["exit_code"], test["failed_tests"]) == ("failed", 1, ["TestTotal"])
    notice = agent.call("task", action="add", title="another")["notice"]
    assert f"no longer hold task {task}" in notice
    assert "stop working on it" in notice

    heir.hook("SessionEnd")
    assert owner.get("task_read", ref=task)["ready"]


def test_a_finished_task_carries_its_evidence(agent, owner):
    task = add(agent, "fix", status="in_progress")
    agent.edit("cart.go")
    agent.run("go test ./...", GO_TEST_FAILS, 1)
    assert "failed" in agent.call("task", action="update", id=task, status="done")["warning"]

    agent.call("task", action="update", id=task, status="open")
    agent.run("go test ./...", "ok\n")
    elsewhere = repository(agent.machine)
    elsewhere.git("reflog", "expire", "--expire=all", "--all")
    command = {"command": f"git -C {elsewhere.path} commit -qm Fix"}
    call = {"tool_name": "Bash", "tool_input": command, "tool_use_id": agent.session}
    agent.hook("PreToolUse", **call)
    elsewhere.git("commit", "--allow-empty", "-m", "Fix")
    agent.hook("PostToolUse", tool_response={"stdout": ""}, **call)
    assert "warning" not in agent.call("task", action="update", id=task, status="done")
    evidence = owner.get("task_read", ref=task)["evidence"]
    assert evidence["commits"] == [{"id": elsewhere.git("rev-parse", "HEAD"), "subject": "Fix"}]
    assert (evidence["files"], evidence["commands_total"]) == (["cart.go"], 3)
    assert evidence["last_test"]["result"] == "passed"


def test_a_session_leaves_its_words_its_last_message_or_the_facts(shared, agent, owner):
    unwritten = Session(shared, repository(shared).path)
    unwritten.edit("a.go")
    unwritten.hook("Stop", last_assistant_message="Not to be kept.")
    agent.remember("no-float", "constraint")
    task = add(agent, "held", status="in_progress")
    agent.call("handoff", findings="Totals are in cents.")
    ended = agent.call(
        "handoff", findings="Tax is next.", mishaps="I broke no-float, twice.", end=True
    )
    assert [(row["body"], row["memory"]) for row in ended["mishaps"]] == [
        ("I broke no-float, twice.", "no-float")
    ]
    assert owner.get("task_read", ref=task)["ready"]
    agent.hook("Stop", last_assistant_message="Bye.")
    talker, crashed = Session(shared, agent.cwd), Session(shared, agent.cwd)
    talker.hook("Stop", last_assistant_message="First.")
    talker.hook("Stop", last_assistant_message="é" * 3000)
    crashed.run("go test ./...", GO_TEST_FAILS, 1)
    crashed.edit("cart.go")

    assert owner.get("findings", cwd=agent.cwd)["total"] == 3
    given, said, seen = (owner.get("finding", ref=one.session) for one in (agent, talker, crashed))
    assert (given["source"], given["body"]) == ("given", "Tax is next.\n\nTotals are in cents.")
    assert (said["source"], said["body"]) == ("harvested", "é" * 1999 + "…")
    assert (seen["source"], seen["observed"]) == (
        "observed",
        "edited cart.go; last test run failed (go test ./...), 1 edit since",
    )
    assert "no finding" in owner.refusal("finding", 404, ref=unwritten.session)
    assert "nothing to hand off" in agent.refusal("handoff")


def test_a_first_write_that_is_refused_loses_no_evidence(shared, agent):
    agent.edit("cart.go")
    agent.refusal("remember", name="no-description", kind="gotcha")
    assert "knowledge of" not in Session(shared, agent.cwd).start()
    assert agent.call("handoff", findings="Tax is next.")["observed"] == "edited cart.go"


def test_trials_are_off_by_default(agent):
    assert "switched off" in agent.refusal("trial", lab="speed", title="x")


def test_trials_share_a_lab_and_are_found_by_their_metrics(machine):
    machine.env["TMA1_KNOWLEDGE"] = "trials=on"
    machine.start()
    owner, agent = Owner(machine), Session(machine, repository(machine).path)
    assert "give 'lab'" in agent.refusal("trial", title="x")
    assert agent.call("trial", lab="speed")["trials"] == []
    assert owner.get("projects")["projects"] == []
    for size in range(11):
        outcome = "fail" if size % 2 else "pass"
        agent.call("trial", title=f"batch {size}", outcome=outcome, metrics={"size": size, "n": 1})
    agent.edit("pool.c")
    last = agent.call("trial", title="pool", actual="slower", outcome="fail")

    opened = Session(machine, agent.cwd).call("trial", lab="speed")
    assert (len(opened["trials"]), opened["total"], opened["trials"][0]) == (10, 12, last)
    found = owner.post("trials", metrics={"size": 3.0, "n": 1})
    assert titles(found["trials"]) == ["batch 3"]
    assert owner.get("trials", outcome="pass")["total"] == 6
    assert [lab["outcomes"] for lab in owner.get("labs")["labs"]] == [{"fail": 6, "pass": 6}]
    assert owner.get("lab", ref="lab:speed")["trial_count"] == 12
    read = owner.get("trial_read", ref=last["id"])
    assert (read["actual"], read["evidence"]["files"]) == ("slower", ["pool.c"])
