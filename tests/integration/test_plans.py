"""Plans: their progress, their capture from Claude Code's plan mode, and the owner's review."""

import json
from datetime import UTC, datetime

from harness.files import new_id
from harness.knowledge import Owner, Session, repository

PLAN = "# Round the totals\n\nChange cart.go so that money is rounded."


class Planner(Session):
    def __init__(self, machine):
        self.project = repository(machine, {"cart.go": "package cart\n"})
        super().__init__(machine, self.project.path)
        self.slug = f"calm-{new_id()[:8]}"
        self.config = machine.root / new_id()
        self.file = self.config / "plans" / f"{self.slug}.md"
        self.file.parent.mkdir(parents=True)
        transcript = self.config / "projects" / "shop" / f"{self.session}.jsonl"
        self.extra = {"transcript_path": str(transcript), "permission_mode": "plan"}
        self.remember("money-in-cents", description="Money is rounded to cents")

    def write(self, text=PLAN):
        self.file.write_text(text)
        return self.tool("Write", {"file_path": str(self.file), "content": text})

    def leave_plan_mode(self, event):
        self.send(event, tool_name="ExitPlanMode", tool_input={})

    def plan(self):
        return Owner(self.machine).get("plan", ref=self.slug, cwd=self.cwd)

    def note(self, name):
        return next(self.machine.root.rglob(f"notes/*/{name}.md")).read_text()


def test_a_plan_goes_from_draft_to_approved_with_one_tracking_task(shared):
    agent, scout = Planner(shared), new_id()[:8]
    report = {"agentId": scout, "content": [{"type": "text", "text": "Only cart.go."}]}
    agent.tool("Agent", {"prompt": "Find the totals.", "subagent_type": "Explore"}, report)
    agent.tool("Write", {"file_path": f"{agent.cwd}/plans/own.md", "content": "Not a plan."})
    agent.write()
    assert (agent.plan()["status"], agent.plan()["title"]) == ("draft", "Round the totals")
    agent.file.write_text(f"{PLAN} Then test.")
    agent.tool("Edit", {"file_path": str(agent.file), "old_string": ".", "new_string": "!"})
    agent.leave_plan_mode("PermissionRequest")
    assert agent.plan()["status"] == "presented"
    note = agent.note(f"cc-plan-{agent.slug}")
    for part in ("Then test.", "plan-iteration:2", agent.project.git("rev-parse", "HEAD")[:7]):
        assert part in note
    assert "Find the totals.\n\n## Report\n\nOnly cart.go." in agent.note(f"cc-agent-{scout}")

    agent.leave_plan_mode("PostToolUse")
    plan = agent.plan()
    assert (plan["status"], len(plan["notes"])) == ("approved", 2)
    again = Owner(shared).post("plan_approve", ref=agent.slug)
    assert [step["id"] for step in plan["steps"]] == [again["task"]]
    assert [row["step_count"] for row in Owner(shared).get("plans", cwd=agent.cwd)["plans"]] == [1]


def test_leaving_plan_mode_brings_the_plan_from_wherever_its_file_is(shared):
    agent = Planner(shared)
    path = f"{agent.cwd}/drafts/{agent.slug}.md"
    call = {"tool_name": "ExitPlanMode", "tool_input": {"plan": PLAN, "planFilePath": path}}
    agent.send("PermissionRequest", **call)
    assert (agent.plan()["status"], agent.plan()["title"]) == ("presented", "Round the totals")

    response = {"plan": PLAN, "isAgent": True, "filePath": path, "awaitingLeaderApproval": True}
    agent.send("PostToolUse", tool_response=response, **call)
    assert (agent.plan()["status"], agent.plan()["steps"]) == ("presented", [])

    response = {"plan": "# Round down", "isAgent": False, "filePath": path, "planWasEdited": True}
    agent.send("PostToolUse", tool_response=response, **call)
    assert (agent.plan()["status"], agent.plan()["title"]) == ("approved", "Round down")


def test_a_plan_is_stale_once_a_file_that_it_mentions_changes(shared):
    agent, owner = Planner(shared), Owner(shared)

    def verdict():
        checked = owner.get("plan_check", cwd=agent.cwd)
        [note] = checked["notes"]
        return note["verdict"], note["reason"], checked["stale"]

    agent.write()
    assert verdict() == ("FRESH", "", 0)
    agent.project.write("cart.go")
    assert verdict() == ("STALE", "cart.go changed", 1)
    agent.project.git("commit", "--amend", "-am", "Start again")
    agent.project.git("reflog", "expire", "--expire=all", "--all")
    agent.project.git("prune")
    assert verdict() == ("UNKNOWN", "its commit is gone", 0)


def test_a_plan_shows_its_progress_and_what_its_sessions_spent(shared):
    author = Session(shared, repository(shared).path)
    worker, bystander = Session(shared, author.cwd), Session(shared, author.cwd)
    steps = [author.call("task", action="add", title="step", plan="auth")["id"] for _ in range(4)]
    author.call("task", action="update", id=steps[0], status="done")
    author.call("task", action="update", id=steps[1], status="dropped")
    worker.call("task", action="claim", id=steps[2])
    for agent, tokens in ((author, 100), (worker, 20), (bystander, 3)):
        usage = {"input_tokens": tokens, "output_tokens": 2 * tokens}
        message = {"id": new_id(), "model": "claude-sonnet-4-5", "content": [], "usage": usage}
        line = {"type": "assistant", "sessionId": agent.session, "uuid": new_id(), "cwd": agent.cwd}
        line |= {"timestamp": datetime.now(UTC).isoformat(), "message": message}
        file = shared.home / ".claude" / "projects" / "shop" / f"{agent.session}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(line) + "\n")
    shared.sync()

    plan = Owner(shared).get("plan", ref="plan:auth", cwd=author.cwd)
    assert [plan[name] for name in ("done", "step_count", "claimable", "in_flight")] == [1, 3, 1, 1]
    assert (plan["spent"]["input"], plan["spent"]["output"]) == (120, 240)


def test_the_tracking_task_can_be_switched_off(machine):
    machine.env["TMA1_KNOWLEDGE"] = "plan_task=off,plan_related=off"
    agent = Planner(machine.start())
    assert "money-in-cents" not in agent.write()
    agent.leave_plan_mode("PostToolUse")
    assert (agent.plan()["status"], agent.plan()["steps"]) == ("approved", [])
