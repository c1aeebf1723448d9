"""What a budget does to a real agent."""

import json

import pytest
from rig.agent import Agent
from rig.machine import Machine
from rig.script import Say, Shell

# Less than any one call costs.
TINY = "0.000001"


@pytest.fixture(autouse=True)
def price_for_codex(machine: Machine) -> None:
    """The built-in list does not have its model, and a budget counts only what has a price."""
    models = {"gpt-6.3-astra": {"input": 1, "output": 1, "cache_read": 1, "cache_write": 1}}
    machine.write(".tma1/prices.json", json.dumps({"version": 1, "models": models}))
    machine.tma1("sync")


def test_the_agent_is_told_once_and_goes_on(agent: Agent) -> None:
    def set_budget() -> None:
        agent.machine.tma1("budget", "set", "session", TINY)

    steps = Shell("true"), Shell("echo 1", meanwhile=set_budget), Shell("echo 2"), Say("Done.")
    turn = agent.work("Count.", *steps)
    assert ["tma1 budget" in text for text in turn.news()] == [False, False, True, False]
    assert not turn.errors


def test_a_hard_budget_stops_the_agent_until_it_is_lifted(agent: Agent) -> None:
    machine = agent.machine

    def set_budget() -> None:
        machine.tma1("budget", "set", "session", TINY, "--hard")

    # Claude Code asks its model nothing more. Codex tells its model why the tool was refused.
    last_words = [Say("I was stopped.")] if agent.source == "codex" else []
    turn = agent.work(
        "Make two files.", Shell("touch one"), Shell("touch two", meanwhile=set_budget), *last_words
    )
    assert [(machine.project / name).exists() for name in ("one", "two")] == [True, False]
    printed = machine.root / f"{agent.source}-output.txt"
    assert "tma1 budget unset session" in printed.read_text()

    again = agent.resume_flags(turn.session)
    assert agent.work("Go on.", flags=again).calls == []

    machine.tma1("budget", "unset", "session")
    agent.work("Go on.", Shell("touch two"), Say("Done."), flags=again)
    assert (machine.project / "two").exists()
