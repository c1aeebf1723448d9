"""What one real agent learns, the other one is told."""

from rig.agent import Agent
from rig.machine import Machine
from rig.script import AskTma1, Read, Say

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
