"""What the tests do with an agent, whichever it is."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from .machine import Machine
from .model import Api, Call, Json, Model, Purpose
from .script import Step

FINDING = re.compile(r"\[(?:LOW|MEDIUM|HIGH)\] (\w+) — ")


@dataclass(frozen=True)
class Turn:
    """One prompt, worked through. Lists go by step: entry n is the request that step n answered,
    so the outcome of step n is in entry n + 1."""

    calls: list[Call]
    errors: list[str]  # what the agent showed its user as going wrong

    @property
    def session(self) -> str:
        return self.calls[0].request.session

    def _texts(self) -> list[Counter[str]]:
        requests = (call.request for call in self.calls)
        return [request.texts() for request in requests if request.purpose is Purpose.TURN]

    def conversations(self) -> list[str]:
        """All the text that each request held."""
        return ["\n".join(texts.elements()) for texts in self._texts()]

    def news(self) -> list[str]:
        """The text that each request held and the one before it did not."""
        texts = self._texts()
        pairs = zip([Counter[str](), *texts], texts, strict=False)
        return ["\n".join((after - before).elements()) for before, after in pairs]

    def findings(self) -> list[tuple[int, str]]:
        """Each finding's kind, with the number of steps that had been played when it arrived.
        One request counts a kind once, since Claude Code sends a Stop's reason in two places."""
        news = enumerate(self.news())
        return [(played, kind) for played, text in news for kind in set(FINDING.findall(text))]


class Agent(ABC):
    adapter: ClassVar[str]  # as `tma1 install --adapter` takes it
    source: ClassVar[str]  # its agent_source
    fileless_flag: ClassVar[str]  # makes it keep no transcript

    def __init__(self, machine: Machine, api: Api) -> None:
        self.machine = machine
        self.model = Model(api, machine.root / f"{self.source}-requests.jsonl")

    def connect(self) -> None:
        """Does what a user does to connect this agent to tma1."""
        self.machine.tma1("install", "--adapter", self.adapter)

    def checkup(self) -> Json:
        """What `tma1 doctor` says of this agent, once the daemon has caught up."""
        self.machine.tma1("sync")
        report = json.loads(self.machine.tma1("doctor", "--json", check=False).stdout)
        [entry] = (entry for entry in report["agents"] if entry["agent"] == self.source)
        problems = [each for each in report["problems"] if each.get("agent") == self.source]
        return {**entry, "problems": problems}

    def work(self, prompt: str, *steps: Step, flags: tuple[str, ...] = ()) -> Turn:
        """Runs the agent on one prompt. It must take every step, and no more."""
        first_call = len(self.model.calls)
        self.model.script.extend(steps)
        result = self.machine.run(*self.command(prompt, flags), env=self.environment(), check=False)
        output = result.stdout + result.stderr
        with (self.machine.root / f"{self.source}-output.txt").open("a") as log:
            log.write(output)
        turn = Turn(self.model.calls[first_call:], self.errors(result.stdout, result.stderr))
        assert not self.model.faults, f"{self.model.faults}\n{turn.news()[1:]}"
        assert result.returncode == 0, output
        assert not self.model.script, f"the agent stopped before {self.model.script[0]}"
        return turn

    @abstractmethod
    def command(self, prompt: str, flags: tuple[str, ...]) -> list[str]:
        """Runs it without a terminal, in a mode that shows how each hook ended."""

    @abstractmethod
    def environment(self) -> dict[str, str]: ...

    @abstractmethod
    def resume_flags(self, session: str) -> tuple[str, ...]: ...

    @abstractmethod
    def errors(self, stdout: str, stderr: str) -> list[str]: ...
