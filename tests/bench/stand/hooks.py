"""Made-up hooks of Claude Code: reads, edits and builds that often fail, in two sessions."""

import random
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Hook = dict[str, Any]
FILES = 400
PROJECT_NAME = "workshop"


def new_project(folder: Path) -> Path:
    project = folder / PROJECT_NAME
    project.mkdir()
    (project / "go.mod").write_text("module shop\n")
    return project


def tool_call(rng: random.Random, project: Path) -> Iterator[Hook]:
    name = f"src/part{rng.randrange(FILES)}.c"
    path = str(project / name)
    end: Hook = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "text\n" * 200}}
    kind = rng.choice(["Read", "Read", "Edit", "Bash"])
    arguments = {"file_path": path, "old_string": "a\n" * 10, "new_string": "b\n" * 10}
    if kind == "Bash":
        arguments = {"command": f"cd {project} && make part{rng.randrange(8)} 2>&1 | tail -40"}
    if kind == "Bash" and rng.random() < 0.7:
        error = f"{name}:12:5: error: 'v{rng.randrange(3)}' undeclared\n"
        end["tool_response"] = {"stdout": "cc -c part.c\n" * 38 + error + "make: *** Error 1\n"}
    call = {"tool_name": kind, "tool_input": arguments, "tool_use_id": str(uuid.uuid4())}
    yield call | {"hook_event_name": "PreToolUse"}
    yield call | end


def session(project: Path, events: int, seed: int) -> Iterator[Hook]:
    rng = random.Random(seed)
    own: Hook = {"session_id": str(uuid.uuid4()), "cwd": str(project)}
    peer: Hook = own | {"session_id": str(uuid.uuid4())}
    for ids in (own, peer):
        yield ids | {"hook_event_name": "SessionStart", "source": "startup"}
    for _ in range(events // 22 + 1):
        yield own | {"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}
        for _ in range(10):
            yield from (own | hook for hook in tool_call(rng, project))
        yield own | {"hook_event_name": "Stop"}
        yield from (peer | hook for hook in tool_call(rng, project))
