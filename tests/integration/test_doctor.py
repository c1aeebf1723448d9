"""tma1 doctor and GET /api/doctor. A fix is proved by running it."""

import json
import os
import socket
import sqlite3
import subprocess

import pytest
from harness import BUILD, FIXTURES, new_id, wait_until
from harness.files import append, claude_path, claude_reply, codex_path, codex_start
from harness.net import DEADLINE


@pytest.fixture
def machine(machine):
    """No agent that the real machine has is on its PATH."""
    programs = machine.root / "bin"
    programs.mkdir()
    (programs / "tma1").symlink_to(BUILD / "tma1")
    machine.env["PATH"] = str(programs)
    return machine


def examine(machine, env=None):
    result = machine.run("doctor", "--json", check=False, env=env)
    report = json.loads(result.stdout)
    assert result.returncode == (report["status"] == "fail")
    assert all(problem["fix"] for problem in report["problems"])
    return report


def agent(report, name):
    [found] = [each for each in report["agents"] if each["agent"] == name]
    return found


def problems(report, check):
    return [problem for problem in report["problems"] if problem["check"] == check]


def apply_fix(machine, problem, **env):
    """Pastes it into a shell that has none of tma1's variables."""
    path = f"{machine.env['PATH']}:/usr/bin:/bin"
    kept = {name: machine.env[name] for name in ("HOME", "ASAN_OPTIONS", "UBSAN_OPTIONS")}
    env = {"PATH": path, **kept, **env}
    subprocess.run(problem["fix"], shell=True, env=env, cwd=machine.home, check=True)


def files_below(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_without_a_daemon_it_finds_the_files_and_changes_nothing(machine):
    for _ in range(3):
        session = new_id()
        append(claude_path(machine.home, session), claude_reply(session, session))
    before = files_below(machine.home)

    report = examine(machine)
    assert report["status"] == "fail"
    assert not report["daemon"]["running"]
    assert report["problems"][0]["fix"] == f"TMA1_PORT={machine.port} tma1"
    assert agent(report, "claude_code")["files"]["found"] == 3
    assert agent(report, "claude_code")["files"]["folders"] == [f"{machine.home}/.claude/projects"]
    assert [each["agent"] for each in report["agents"] if each["found"]] == ["claude_code"]

    text = machine.run("doctor", check=False).stdout
    assert f"Claude Code\n  Files    3 in {machine.home}/.claude/projects" in text
    assert f"$ TMA1_PORT={machine.port} tma1 install --adapter claude-code\n" in text
    assert files_below(machine.home) == before
    assert not machine.data.exists()


def test_what_was_heard_and_rejected_outlives_the_daemon(machine, session):
    append(claude_path(machine.home, session), claude_reply(session, "a"), b"{broken\n")
    # Events that a transcript implies are not hooks.
    append(codex_path(machine.home, session), *codex_start(session))
    machine.run(
        "--source",
        "claude_code",
        program="tma1-hook",
        stdin=json.dumps({"session_id": session, "hook_event_name": "Stop"}),
    )
    assert examine(machine)["intake"]["spooled_hooks"] == 1
    (machine.data / "spool" / "damaged.hook").write_text("no envelope")

    machine.start()
    logs = min((FIXTURES / "codex" / "otlp").glob("*-logs.pb"))
    assert machine.otlp("logs", logs.read_bytes()).status == 200
    assert machine.otlp("logs", b"\xff\xff").status == 400
    machine.sync()

    def check(report):
        assert report["intake"] == {
            "spooled_hooks": 0,
            "dropped": 1,
            "rejected_otlp_requests": 1,
            "skipped_lines": 1,
        }
        assert agent(report, "claude_code")["files"]["skipped_lines"] == 1
        assert [problem["level"] for problem in problems(report, "intake")] == ["warn", "warn"]
        heard = {
            (each["agent"], part): each[part]["last_heard"]
            for each in report["agents"]
            for part in ("hooks", "otlp")
            if "last_heard" in each[part]
        }
        assert set(heard) == {("claude_code", "hooks"), ("codex", "otlp")}
        return heard

    served = machine.http("GET", "/api/doctor").json()
    assert served["daemon"]["running"] and served["store"]["ready"]
    assert served["disk"]["data_bytes"] > 0
    heard = check(served)
    assert check(examine(machine)) == heard

    assert machine.stop() == 0
    before = files_below(machine.data)
    assert check(examine(machine)) == heard
    assert files_below(machine.data) == before


def test_a_running_daemon_is_compared_with_the_shell(machine):
    machine.start()
    assert not problems(examine(machine), "daemon")

    elsewhere = machine.root / "other & co's codex"
    (elsewhere / "sessions").mkdir(parents=True)
    [unread] = problems(examine(machine, {"CODEX_HOME": str(elsewhere)}), "files")
    assert f"'{elsewhere}/sessions'" in unread["message"]

    [older] = problems(machine.http("GET", "/api/doctor?version=99.0").json(), "daemon")
    assert "99.0" in older["message"]
    apply_fix(machine, older)
    assert machine.process.wait(DEADLINE) == 0


@pytest.mark.builtin
def test_it_answers_while_the_store_is_away(machine):
    del machine.env["TMA1_ENGINE"]
    machine.env["TMA1_GREPTIMEDB_URL"] = f"http://127.0.0.1:{machine.store_port}"
    machine.start(wait=False)

    def store_problems():
        return [each for each in problems(examine(machine), "store") if each["level"] == "fail"]

    [problem] = wait_until(store_problems, "the store to be missed")
    assert str(machine.store_port) in problem["message"]
    assert machine.http("GET", "/api/doctor").status == 200


def test_a_file_that_cannot_be_read_is_its_agents_problem(machine, session):
    rollout = codex_path(machine.home, session).with_suffix(".jsonl.zst")
    append(rollout, b"\x28\xb5\x2f\xfd" + b"\xff" * 64)
    database = append(machine.home / ".local/share/opencode/opencode.db", b"no database, " * 100)
    machine.start().sync()
    report = examine(machine)
    for name, path in (("codex", rollout), ("opencode", database)):
        assert agent(report, name)["files"]["unreadable"] == 1
        [problem] = [each for each in report["problems"] if str(path) in each["message"]]
        assert (problem["agent"], problem["check"]) == (name, "files")


def test_a_port_that_another_program_holds(machine):
    with socket.create_server(("127.0.0.1", machine.port)):
        taken, _ = problems(examine(machine), "daemon")
    assert f"port, {machine.port}" in taken["message"]


def test_a_broken_data_directory_is_mended_by_the_fixes(machine):
    data = machine.root / "it's $HOME; \x1b[31m"
    machine.env["TMA1_DATA_DIR"] = str(data)
    data.write_text("a file")
    [in_the_way] = problems(examine(machine), "disk")
    assert "\x1b" not in machine.run("doctor", check=False).stdout
    apply_fix(machine, in_the_way)

    data.mkdir()
    data.chmod(0o777)
    (data / "state.db").write_text("no database, " * 100)
    report = examine(machine)
    [open_to_all], [damaged] = problems(report, "disk"), problems(report, "intake")
    apply_fix(machine, open_to_all)
    apply_fix(machine, damaged)
    assert [problem["check"] for problem in examine(machine)["problems"]] == ["daemon"]


def test_a_ledger_of_a_newer_release_is_not_to_be_deleted(machine):
    machine.data.mkdir()
    ledger = sqlite3.connect(machine.data / "state.db")
    ledger.execute("PRAGMA user_version = 999")
    ledger.close()
    [problem] = problems(examine(machine), "intake")
    assert "upgrade tma1" in problem["message"]
    assert not problem["fix"].startswith("rm")


def faults(report, name):
    return [
        (each["check"], each["level"]) for each in report["problems"] if each.get("agent") == name
    ]


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def test_an_agent_is_connected_and_repaired_by_the_fixes(machine):
    (machine.home / ".claude").mkdir()
    machine.env["TMA1_DATA_DIR"] = str(machine.root / "my data")
    [unconnected] = problems(examine(machine), "install")
    apply_fix(machine, unconnected)
    report = examine(machine)
    claude = agent(report, "claude_code")
    assert [claude[part]["state"] for part in ("hooks", "otlp", "mcp", "skills")] == ["ok"] * 4
    assert (claude["status"], faults(report, "claude_code")) == ("ok", [])

    def move_program(config):
        config["mcpServers"]["tma1"]["command"] = str(machine.root / "gone" / "tma1")

    settings = machine.home / ".claude" / "settings.json"
    edit_json(machine.home / ".claude.json", move_program)
    edit_json(settings, lambda config: (config["hooks"].pop("Stop"), config.pop("env")))
    (machine.home / ".claude" / "skills" / "tma1" / "SKILL.md").unlink()
    report = examine(machine)
    assert faults(report, "claude_code") == [
        ("mcp", "fail"),
        ("hooks", "warn"),
        ("skills", "warn"),
        ("otlp", "info"),
    ]
    apply_fix(machine, problems(report, "mcp")[0])
    report = examine(machine)
    assert faults(report, "claude_code") == [("otlp", "info")], "a repair leaves OTLP as it was"
    apply_fix(machine, problems(report, "otlp")[0])
    assert faults(examine(machine), "claude_code") == []


def test_what_only_the_user_can_change_opens_the_right_file(machine):
    def opened_by(problem):
        apply_fix(machine, problem, EDITOR="rm")
        return [path.name for path in (config, hooks) if not path.exists()]

    config, hooks = machine.home / ".codex" / "config.toml", machine.home / ".codex" / "hooks.json"
    machine.run("install", "--adapter", "codex", "--skip-project-files")
    installed = config.read_text()
    [untrusted] = problems(examine(machine), "hooks")
    assert untrusted["fix"] == "codex" and "/hooks" in untrusted["advice"]

    config.write_text(installed + "\n[features]\nhooks = false\n")
    switched_off = problems(examine(machine), "hooks")[0]
    assert opened_by(switched_off) == ["config.toml"]

    config.write_text('model = "a"\n[broken\n')
    [unreadable] = [each for each in examine(machine)["problems"] if "line 2" in each["message"]]
    assert opened_by(unreadable) == ["config.toml"]


def test_hooks_that_stay_silent_while_the_agent_works(machine, session):
    machine.run("install", "--skip-project-files")
    os.utime(machine.home / ".claude" / "settings.json", (0, 0))
    append(claude_path(machine.home, session), claude_reply(session, "a"))
    machine.start().sync()
    assert faults(examine(machine), "claude_code") == [("hooks", "warn"), ("otlp", "info")]

    machine.hook({"session_id": session, "hook_event_name": "Stop"})
    machine.sync()
    assert faults(examine(machine), "claude_code") == [("otlp", "info")]

    # As with hooks that were registered by hand.
    machine.run("uninstall", "--adapter", "claude-code")
    assert faults(examine(machine), "claude_code") == []
