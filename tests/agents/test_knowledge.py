"""What one real agent learns, the other one is told."""

import json
import re
import sys

from rig import approver
from rig.agent import Agent
from rig.machine import Machine
from rig.script import AskTma1, Read, Say, UseTool

RULE = "Money is never held in a float"
CONSTRAINT = {"name": "no-floats", "kind": "constraint", "description": RULE, "body": "Use cents."}


def test_claude_codes_constraint_reaches_codex_in_that_repository_alone(
    machine: Machine, claude_code: Agent, codex: Agent
) -> None:
    taught = claude_code.work("Note this.", AskTma1("remember", CONSTRAINT), Say("Noted."))
    assert taught.errors == []
    saved = (machine.home / ".tma1/memory/shop/no-floats.md").read_text()
    assert taught.session in saved

    told = codex.work("Go on.", AskTma1("read", {"ref": "no-floats"}), Say("Done."))
    assert told.errors == []
    assert f"- no-floats: {RULE}" in told.conversations()[0]
    assert "Use cents." in told.news()[1]

    machine.write("blog/README.md", "A blog\n")
    machine.project = machine.home / "blog"
    machine.run("git", "init", "--quiet")
    assert "no-floats" not in codex.work("Go on.", Say("Done.")).conversations()[0]
    assert "no-floats" not in claude_code.work("Go on.", Say("Done.")).conversations()[0]


def test_a_gotcha_arrives_when_its_file_is_read_and_a_handoff_at_the_next_start(
    agent: Agent,
) -> None:
    gotcha = {
        "name": "rounding",
        "kind": "gotcha",
        "description": "Halves go to even",
        "body": "See cart.py.",
    }
    agent.work(
        "Note this.",
        AskTma1("remember", gotcha),
        AskTma1("handoff", {"findings": "The total is still wrong."}),
        Say("Noted."),
    )
    turn = agent.work("Go on.", Read("test_cart.py"), Read("cart.py"), Say("Done."))
    assert turn.errors == []
    assert "The total is still wrong." in turn.news()[0]
    assert ["Halves go to even" in text for text in turn.news()] == [True, False, True]


def test_a_subagent_gets_the_constraints_and_what_matches_its_task(
    machine: Machine, claude_code: Agent
) -> None:
    machine.tma1("remember", "no-floats", "--kind=constraint", f"--description={RULE}")
    machine.tma1("remember", "rounding", "--kind=gotcha", "--description=Invoice halves go to even")
    machine.tma1("remember", "logo", "--kind=decision", "--description=The logo stays green")
    task = {
        "description": "Check it",
        "prompt": "Check the rounding of invoice halves.",
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    turn = claude_code.work("Go on.", UseTool("Agent", task), Say("Checked."), Say("Done."))
    assert turn.errors == []
    subagent = turn.conversations()[1]
    assert "Check the rounding" in subagent
    assert f"- no-floats: {RULE}" in subagent
    assert "- rounding: Invoice halves go to even" in subagent
    assert "logo stays" not in subagent


def test_a_plan_is_captured_presented_and_approved(machine: Machine, claude_code: Agent) -> None:
    machine.tma1("remember", "no-floats", "--kind=constraint", f"--description={RULE}")
    user = {"mcpServers": {"user": {"command": sys.executable, "args": [approver.__file__]}}}
    asking = ("--permission-prompt-tool", "mcp__user__approve", "--mcp-config", json.dumps(user))
    plan = {"content": "# Use cents\n\nTake each float out of the money in cart.py."}

    def learn_the_plans_file() -> None:
        pattern = rf"{re.escape(str(machine.home))}/\.claude/plans/[\w-]+\.md"
        plan["file_path"] = re.findall(pattern, claude_code.model.log.read_text())[0]

    turn = claude_code.work(
        "Plan it.",
        UseTool("Write", plan, meanwhile=learn_the_plans_file),
        UseTool("ExitPlanMode"),
        Say("Done."),
        flags=("--permission-mode", "plan", *asking),
    )
    assert turn.errors == []
    assert f"- memory no-floats: {RULE}" in turn.news()[1]
    [captured] = machine.report("plan", "list")["plans"]
    assert (captured["title"], captured["status"]) == ("Use cents", "approved")
    kinds = [event["kind"] for event in reversed(machine.report("knowledge", "events")["events"])]
    assert [kind for kind in kinds if kind.startswith("plan_")] == [
        "plan_captured",
        "plan_presented",
        "plan_approved",
        "plan_tracked",
    ]
