"""What the scripted model does, in words that hold for every agent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Step:
    """One reply of the model."""

    # Runs while the model "thinks", which is when none of the agent's tools is running.
    meanwhile: Callable[[], object] | None = None
    # Reports a prompt so large that the agent compacts before its next request.
    fills_context: bool = False


@dataclass(frozen=True)
class Say(Step):
    text: str


@dataclass(frozen=True)
class Shell(Step):
    command: str


@dataclass(frozen=True)
class Read(Step):
    file: str


@dataclass(frozen=True)
class Edit(Step):
    """Replaces one whole line."""

    file: str
    old: str
    new: str


@dataclass(frozen=True)
class AskTma1(Step):
    """Calls one of tma1's MCP tools."""

    tool: str
    arguments: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class UseTool(Step):
    """Calls a tool that only Claude Code has, by its own name."""

    tool: str
    arguments: Mapping[str, object] = field(default_factory=dict)
