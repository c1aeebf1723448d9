"""Install, then uninstall, over random settings. Python's json and tomllib are the oracle."""

import os
import random
import tomllib

import pytest
from harness import layouts
from harness.desk import (
    CONFIG,
    COPILOT,
    EVERY_ADAPTER,
    GEMINI,
    HOOKS,
    OPENCODE,
    SETTINGS,
    STATE,
    Desk,
)

SEEDS = int(os.environ.get("TMA1_TEST_SEEDS", "12"))
WITH_COMMENTS = (OPENCODE, GEMINI)
# What must be there afterwards, by file.
ADDED = {
    SETTINGS: ["hooks.Stop", "hooks.PostToolUseFailure", "env.OTEL_EXPORTER_OTLP_ENDPOINT"],
    STATE: ["mcpServers.tma1.env.TMA1_PORT"],
    HOOKS: ["hooks.Stop", "hooks.PreToolUse"],
    CONFIG: ["mcp_servers.tma1.env.TMA1_PORT", "otel.exporter.otlp-http.protocol"],
    COPILOT: ["mcpServers.tma1.tools"],
    OPENCODE: ["mcp.tma1.environment.TMA1_PORT", "experimental.openTelemetry"],
    GEMINI: ["mcpServers.tma1.command", "telemetry.otlpEndpoint"],
}


def meaning(desk, name):
    if name in WITH_COMMENTS:
        return layouts.parse_json(desk.text(name))
    return desk.read(name)


def holds(new, old):
    """Whether `new` is `old`, with nothing but members and last elements added."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return new[: len(old)] == old
    return new == old


def keeps_every_character(new, old):
    """White space aside, since an empty container's gives way to what is put in."""
    rest = iter(new)
    return all(character in rest for character in "".join(old.split()))


def fill(desk, rng):
    """Returns the text of each file that it wrote."""
    texts = {name: layouts.json_text(rng, name in WITH_COMMENTS) for name in ADDED}
    texts[CONFIG] = layouts.toml_text(rng)
    texts |= {f"shop/{name}.md": layouts.markdown_text(rng) for name in ("CLAUDE", "AGENTS")}
    texts = {name: text for name, text in texts.items() if rng.random() < 0.9}
    for name, text in texts.items():
        desk.write(name, text).chmod(rng.choice([0o600, 0o644, 0o664]))
    return texts


@pytest.mark.parametrize("seed", range(SEEDS))
def test_install_only_adds_and_uninstall_restores_every_byte(machine, seed):
    desk = Desk(machine)
    texts = fill(desk, random.Random(seed))
    original = desk.tree()

    desk.install(EVERY_ADAPTER)
    installed = desk.tree()
    for name, text in texts.items():
        assert keeps_every_character(desk.text(name), text), name
        assert installed[name][1] == original[name][1], name
        if "\r\n" in text:
            assert "\n" not in desk.text(name).replace("\r\n", ""), name
    for name, paths in ADDED.items():
        text = texts.get(name, "").removeprefix("\ufeff")
        new = meaning(desk, name)
        assert holds(new, tomllib.loads(text) if name == CONFIG else layouts.parse_json(text)), name
        for path in paths:
            value = new
            for key in path.split("."):
                value = value[key]
            assert value, (name, path)

    assert "Nothing changed" in desk.install(EVERY_ADAPTER)
    assert desk.tree() == installed
    desk.uninstall("all")
    assert desk.tree() == original
