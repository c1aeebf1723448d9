"""What `tma1 install` puts where, and what `tma1 uninstall` takes away."""

import json
import shutil
import subprocess

import pytest
from harness import BUILD, free_port, wait_until
from harness.desk import CONFIG, COPILOT, GEMINI, HOOKS, OPENCODE, SETTINGS, STATE, Desk
from harness.server import Handler, serving

EVENT_NAMES = """
    SessionStart SessionEnd PreToolUse PostToolUse PostToolUseFailure UserPromptSubmit SubagentStart
    SubagentStop Notification Stop StopFailure PreCompact PostCompact PermissionRequest
    PermissionDenied TaskCreated TaskCompleted FileChanged CwdChanged InstructionsLoaded Elicitation
    ElicitationResult Setup TeammateIdle ConfigChange
"""
CLAUDE_EVENTS = set(EVENT_NAMES.split())
CODEX_EVENTS = {"SessionStart", "PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"}
PROGRAM = str(BUILD / "tma1")
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}


@pytest.fixture
def desk(machine):
    return Desk(machine)


def registration(command, **group):
    return {**group, "hooks": [{"type": "command", "command": str(command)}]}


def fire(hook, session):
    """Runs a hook as its agent would, with none of our variables."""
    words = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
    payload = json.dumps({"session_id": session, "hook_event_name": "Notification"})
    env = {"PATH": "/bin:/usr/bin"}
    return subprocess.run(words, input=payload, env=env, capture_output=True, text=True, check=True)


def warnings(machine):
    lines = map(json.loads, machine.log.read_text().splitlines())
    return [(line["msg"], line["fix"]) for line in lines if "fix" in line]


def test_claude_code_is_the_default(desk):
    before = desk.tree()
    output = desk.run("install")
    hook = {
        "type": "command",
        "command": str(BUILD / "tma1-hook"),
        "args": ["--port", str(desk.machine.port), "--data-dir", str(desk.machine.data)],
    }
    group = {"id": "tma1", "matcher": "", "hooks": [hook]}
    assert desk.read(SETTINGS)["hooks"] == dict.fromkeys(CLAUDE_EVENTS, [group])
    env = desk.mcp_env("claude_code")
    entry = {"type": "stdio", "command": PROGRAM, "args": ["mcp-serve"], "env": env}
    assert desk.read(STATE) == {"mcpServers": {"tma1": entry}}
    for name in ("tma1", "tma1-knowledge", "tma1-peer", "tma1-search", "tma1-setup"):
        assert desk.text(f".claude/skills/{name}/SKILL.md").startswith(f"---\nname: {name}\n")
    assert "get_peer_sessions" in desk.text(".claude/commands/tma1-peer.md")
    assert "search_sessions" in desk.text(".claude/commands/tma1-search.md")
    assert "<tma1-context>" in desk.text("shop/CLAUDE.md")
    assert desk.tree()[STATE][1] == 0o600
    assert all(str(desk.home / name) in output for name in (SETTINGS, STATE, "shop/CLAUDE.md"))

    desk.uninstall("claude-code")
    assert desk.tree() == before
    assert desk.text("shop/.gitignore") == ".tma1-context.md\n"


def test_claude_code_gets_only_what_its_version_knows(desk):
    desk.add_program("claude", "2.1.358 (Claude Code)")
    desk.install("claude-code")
    assert set(desk.read(SETTINGS)["hooks"]) == CLAUDE_EVENTS | {"Interrupt"}

    desk.add_program("claude", "2.0.44 (Claude Code)")
    desk.install("claude-code")
    hooks = desk.read(SETTINGS)["hooks"]
    assert "SubagentStart" in hooks
    assert not {"Interrupt", "PermissionRequest", "PostCompact"} & set(hooks)
    script = desk.machine.data / "hooks/tma1-hook.sh"
    assert hooks["Stop"] == [registration(script, id="tma1", matcher="")]


def test_codex_keeps_its_entries_in_place_and_unchanged(desk):
    desk.write(HOOKS, {"hooks": {"Stop": [THEIRS]}})
    assert "/hooks" in desk.install("codex")
    script = desk.machine.data / "hooks/tma1-hook-codex.sh"
    hooks = desk.read(HOOKS)["hooks"]
    assert set(hooks) == CODEX_EVENTS
    assert hooks["Stop"] == [THEIRS, registration(script, id="tma1")]
    assert hooks["PreToolUse"] == [registration(script, id="tma1", matcher="")]
    entry = {"command": PROGRAM, "args": ["mcp-serve"], "env": desk.mcp_env("codex")}
    assert desk.read(CONFIG)["mcp_servers"] == {"tma1": entry}
    assert "get_peer_sessions" in desk.text(".agents/skills/tma1-peer/SKILL.md")

    hooks["Stop"].append(THEIRS)
    desk.write(HOOKS, {"hooks": hooks})
    desk.add_program("codex", "codex-cli 0.177.3")
    port = free_port()
    desk.install("codex", env={"TMA1_PORT": str(port)})
    upgraded = desk.read(HOOKS)["hooks"]
    assert upgraded.items() >= hooks.items()
    assert {"PermissionRequest", "SessionEnd", "Interrupt", "PreCompact"} <= set(upgraded)
    assert f"--port {port} " in script.read_text()
    assert desk.read(CONFIG)["mcp_servers"]["tma1"]["env"]["TMA1_PORT"] == str(port)

    assert "Trust them again" in desk.uninstall("codex")
    assert desk.read(HOOKS) == {"hooks": {"Stop": [THEIRS, THEIRS]}}


def test_codex_is_told_to_trust_only_while_it_has_not(desk):
    desk.install("codex")
    names = ["session_start", "pre_tool_use", "post_tool_use", "user_prompt_submit", "stop"]
    tables = [
        f'\n[hooks.state."{desk.home / HOOKS}:{name}:0:0"]\ntrusted_hash = "sha256:00"\n'
        for name in names
    ]
    desk.write(CONFIG, desk.text(CONFIG) + "".join(tables[1:]))
    assert "use /hooks" in desk.install("codex")
    desk.write(CONFIG, desk.text(CONFIG) + tables[0])
    assert "use /hooks" not in desk.install("codex")
    desk.uninstall("codex")
    assert desk.text(CONFIG) == "".join(tables[1:] + tables[:1])


def test_an_older_registration_is_taken_over(desk):
    script = desk.machine.data / "hooks/tma1-hook.sh"
    by_hand = {"type": "command", "command": "~/.tma1/hooks/tma1-hook.sh", "timeout": 7}
    chained = registration(f"{script} && notify")
    old = {
        "PreToolUse": [registration(script, id="tma1", matcher=""), THEIRS],
        "Stop": [{"hooks": [*THEIRS["hooks"], {**by_hand, "async": True}]}, registration(script)],
        "Setup": [registration("/somewhere/else.sh", id="tma1"), chained],
        "WorktreeCreate": [registration(script, id="tma1", matcher="")],
        "WorktreeRemove": [THEIRS, registration(script, id="tma1", matcher="")],
    }
    desk.write(SETTINGS, {"hooks": old})
    entry = {"command": "/old/tma1-server", "env": {"TMA1_MCP_CALLER": "x"}, "alwaysLoad": True}
    desk.write(STATE, {"mcpServers": {"tma1": entry}})
    desk.write(
        CONFIG, '[mcp_servers.tma1]\ncommand = "old" # why\n[mcp_servers.tma1.env]\nA = "b"\n'
    )
    for name in ("commands/tma1-gone.md", "skills/tma1-gone/SKILL.md", "skills/tma10/SKILL.md"):
        desk.write(f".claude/{name}", "old")
    desk.install("claude-code,codex")

    hooks = desk.read(SETTINGS)["hooks"]
    [ours] = hooks["SessionStart"]
    [hook] = ours["hooks"]
    assert hooks["PreToolUse"] == [ours, THEIRS]
    assert hooks["Stop"] == [{"hooks": [*THEIRS["hooks"], {**hook, "timeout": 7}]}]
    assert hooks["Setup"] == [{"id": "tma1", "hooks": [hook]}, chained]
    assert "WorktreeCreate" not in hooks
    assert hooks["WorktreeRemove"] == [THEIRS]
    entry = desk.read(STATE)["mcpServers"]["tma1"]
    assert (entry["command"], entry["alwaysLoad"]) == (PROGRAM, True)
    assert desk.read(CONFIG)["mcp_servers"]["tma1"]["env"] == {"A": "b", **desk.mcp_env("codex")}
    assert f'command = "{PROGRAM}" # why\n' in desk.text(CONFIG)
    assert not list(desk.home.rglob("tma1-gone*"))

    desk.uninstall("claude-code,codex")
    left = {"PreToolUse": [THEIRS], "Stop": [{"hooks": THEIRS["hooks"]}], "Setup": [chained]}
    assert desk.read(SETTINGS) == {"hooks": {**left, "WorktreeRemove": [THEIRS]}}
    assert (desk.read(STATE), desk.read(CONFIG)) == ({}, {})
    assert desk.text(".claude/skills/tma10/SKILL.md") == "old"


def test_a_registration_by_hand_is_not_doubled(desk):
    posting = {"hooks": [{"type": "http", "url": f"{desk.url}/api/hooks"}]}
    elsewhere = {"hooks": [{"type": "http", "url": f"http://127.0.0.1:{free_port()}/api/hooks"}]}
    old = {
        "Stop": [registration('/bin/bash "$HOME/.tma1/hooks/tma1-hook.sh"')],
        "Setup": [posting, elsewhere],
        "WorktreeCreate": [posting],
    }
    desk.write(SETTINGS, {"hooks": old})
    desk.install("claude-code")
    hooks = desk.read(SETTINGS)["hooks"]
    ours = {"hooks": hooks["SessionStart"][0]["hooks"]}
    assert (hooks["Stop"], hooks["Setup"]) == ([ours], [ours, elsewhere])
    assert "WorktreeCreate" not in hooks


def test_of_a_repeated_key_the_last_says_whose_hook_it_is(desk):
    group = '{"hooks": [{"command": "tma1-hook"}], "hooks": [{"command": "mine"}]}'
    text = f'{{"hooks": {{"Stop": [{group}]}}}}'
    desk.write(SETTINGS, text)
    desk.uninstall("claude-code")
    assert desk.text(SETTINGS) == text


def test_all_takes_the_agents_that_are_found(desk):
    before = desk.tree()
    assert "No agent was found" in desk.install("all")
    assert desk.tree() == before

    desk.add_program("copilot", "1.0.102")
    desk.write(OPENCODE + "c", "// mine\n{}\n")
    (desk.home / ".gemini").mkdir()
    output = desk.install("all")
    server = {"command": PROGRAM, "args": ["mcp-serve"]}
    entry = {"type": "local", **server, "env": desk.mcp_env("copilot_cli"), "tools": ["*"]}
    assert desk.read(COPILOT) == {"mcpServers": {"tma1": entry}}
    assert desk.read(GEMINI)["mcpServers"]["tma1"] == {**server, "env": desk.mcp_env("gemini_cli")}
    env = desk.mcp_env("opencode")
    assert json.loads(desk.text(OPENCODE + "c").removeprefix("// mine")) == {
        "mcp": {"tma1": {"type": "local", "command": [PROGRAM, "mcp-serve"], "environment": env}},
        "experimental": {"openTelemetry": True},
    }
    assert output.count(f"OTEL_EXPORTER_OTLP_ENDPOINT={desk.url}\n") == 2
    assert not any((desk.home / name).exists() for name in (OPENCODE, ".claude", ".codex"))
    assert list(desk.project.iterdir()) == []


def test_the_agents_own_variables_move_their_files(desk):
    names = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME"]
    env = dict.fromkeys(names, f"{desk.home}/moved/") | {"GEMINI_CLI_HOME": "~/moved"}
    before = desk.tree()
    desk.install("claude-code,codex,copilot-cli,opencode,gemini-cli", env=env)
    moved = """settings.json .claude.json skills commands hooks.json config.toml mcp-config.json
        opencode .gemini"""
    assert {path.name for path in (desk.home / "moved").iterdir()} == set(moved.split())
    assert {path.name for path in desk.home.iterdir()} == {"moved", "shop", ".agents", ".tma1"}
    desk.uninstall("all", env=env)
    assert desk.tree() == before


def test_the_script_stays_while_another_home_of_the_agent_runs_it(desk):
    work = {"CODEX_HOME": str(desk.home / "work")}
    before = desk.tree()
    desk.install("codex", env=work)
    desk.install("codex")
    assert f"run this with CODEX_HOME={desk.home}/work" in desk.uninstall("codex")
    assert (desk.machine.data / "hooks/tma1-hook-codex.sh").exists()
    desk.uninstall("codex", env=work)
    assert desk.tree() == before


def test_installed_hooks_reach_the_daemon_whatever_its_paths(desk):
    machine = desk.machine
    machine.data = desk.home / "it's $mine"
    machine.env["TMA1_DATA_DIR"] = str(machine.data)
    machine.start()
    assert (machine.data / "hooks/tma1-hook.sh").stat().st_mode & 0o777 == 0o700
    desk.install("claude-code,codex", env={"TMA1_PORT": ""})  # it asks the daemon
    assert "Nothing changed" in desk.install("claude-code,codex")
    fire(desk.read(SETTINGS)["hooks"]["Stop"][0]["hooks"][0], "direct")
    fire(desk.read(HOOKS)["hooks"]["Stop"][0]["hooks"][0], "codex")
    fire({"command": machine.data / "hooks/tma1-hook.sh", "args": []}, "script")
    machine.sync()
    rows = machine.query("SELECT session_id, agent_source FROM tma1_hook_events")
    found = {row["session_id"]: row["agent_source"] for row in rows}
    assert found == {"direct": "claude_code", "codex": "codex", "script": "claude_code"}

    installed = desk.text(SETTINGS)
    assert "stop the daemon" in desk.uninstall("all", "--purge-data", status=1)
    assert desk.text(SETTINGS) == installed
    assert "still running" in desk.uninstall("codex")
    assert machine.stop() == 0
    desk.write(machine.data / "settings.json", "{}")
    desk.write(machine.data / "bin/greptime", "")
    desk.uninstall("all", "--purge-data")
    left = {path.name for path in machine.data.iterdir()}
    assert "settings.json" in left
    assert not left & {"data", "bin", "state.db", "journal", "spool", "hooks", "install.json"}


def test_a_purge_spares_what_is_still_needed(desk):
    desk.write("bin/mine", "")
    (desk.project / "link").symlink_to(desk.home)
    for home in ("~", "..", "link"):
        env = {"TMA1_DATA_DIR": home}
        assert "home folder" in desk.uninstall("all", "--purge-data", env=env, status=1)
    program = desk.write(".tma1/bin/tma1", "")
    desk.write(GEMINI, {"mcpServers": {"tma1": {"command": str(program)}}})
    assert "Gemini CLI still runs" in desk.uninstall("codex", "--purge-data", status=1)
    assert f"would remove  {program.parent}" in desk.uninstall("all", "--purge-data", "--dry-run")
    assert program.exists()
    assert (desk.home / "bin/mine").exists()


class GoDaemon(Handler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"status":"ok","greptimedb":"running","dashboard":"http://localhost"}')


def test_a_running_go_tma1_is_named_and_keeps_its_data(desk):
    data = desk.write(".tma1/data/table", "rows")
    with serving(GoDaemon, desk.machine.port):
        assert "The Go TMA1 is running" in desk.install("codex")
        assert "stop the Go TMA1" in desk.uninstall("all", "--purge-data", status=1)
    assert data.exists()


@pytest.mark.builtin
def test_the_daemon_warns_of_drift_and_changes_nothing(desk):
    desk.install("claude-code,codex")
    desk.write(".agents/skills/tma1-peer/SKILL.md", "older")
    script = desk.machine.data / "hooks/tma1-hook-codex.sh"
    current = script.read_text()
    script.write_text("#!/bin/sh\ncurl\n")
    desk.machine.start()
    message = "installed skills or commands differ from the built-in ones"
    assert wait_until(lambda: warnings(desk.machine)) == [(message, "tma1 install --adapter codex")]
    assert desk.text(".agents/skills/tma1-peer/SKILL.md") == "older"
    assert script.read_text() == current


def test_no_hook_is_registered_without_its_program(desk):
    alone = shutil.copy(BUILD / "tma1", desk.programs / "tma1")
    assert "tma1-hook" in desk.install("claude-code", program=alone, status=1)
    assert "hooks" not in desk.read(SETTINGS)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["install", "--adapter", "codex,cursor"], "unknown adapter 'cursor'"),
        (["install", "--project", "nowhere"], "cannot find the project 'nowhere'"),
        (["uninstall"], "--adapter"),
    ],
)
def test_a_bad_request_changes_nothing(desk, args, cause):
    before = desk.tree()
    assert cause in desk.run(*args, status=1)
    assert desk.tree() == before
