"""Fixtures for the tests with real agents. Start them with `tests/run --agents`."""

import json
import subprocess
from collections.abc import Iterator

import pytest
from rig.agent import Agent
from rig.claude_code import ClaudeCode
from rig.codex import Codex
from rig.machine import Machine


@pytest.fixture(scope="session", autouse=True)
def offline() -> None:
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [link["ifname"] for link in links if link] != ["lo"]:
        pytest.exit("real agents run only where there is no network: use tests/run --agents", 2)


@pytest.fixture
def machine(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Machine]:
    """A home with a project in it, and a daemon that is ready."""
    machine = Machine(tmp_path_factory.mktemp("machine"))
    machine.start_daemon()
    yield machine
    machine.close()


def _connected(agent: Agent) -> Iterator[Agent]:
    agent.connect()
    yield agent
    agent.model.close()


@pytest.fixture
def claude_code(machine: Machine) -> Iterator[Agent]:
    yield from _connected(ClaudeCode(machine))


@pytest.fixture
def codex(machine: Machine) -> Iterator[Agent]:
    yield from _connected(Codex(machine))


@pytest.fixture(params=["claude_code", "codex"])
def agent(request: pytest.FixtureRequest) -> Agent:
    """Each agent in turn."""
    chosen: Agent = request.getfixturevalue(request.param)
    return chosen
