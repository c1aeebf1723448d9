"""Users' files stay theirs through `tma1 install` and `tma1 uninstall`."""

import json
import os
import shutil
import subprocess

import pytest
from harness import wait_until
from harness.desk import CONFIG, HOOKS, SETTINGS, STATE, Desk
from harness.net import DEADLINE

START, END = "<!-- tma1:start -->\n", "<!-- tma1:end -->\n"


@pytest.fixture
def desk(machine):
    return Desk(machine)


def test_links_modes_and_owners_stay(desk):
    target = desk.write("dotfiles/settings.json", '{"model": "opus"}\n')
    target.chmod(0o640)
    if os.getuid() == 0:
        os.chown(target, 1234, 5678)
    owner = target.stat().st_uid, target.stat().st_gid
    desk.write(CONFIG, "# mine\n").chmod(0o604)
    (desk.home / "dotfiles/config.toml").hardlink_to(desk.home / CONFIG)
    (desk.home / ".claude").mkdir()
    (desk.home / SETTINGS).symlink_to("../dotfiles/settings.json")
    (desk.home / STATE).symlink_to("dotfiles/not-yet.json")
    desk.write("shop/AGENTS.md", "# Shop")
    (desk.project / "CLAUDE.md").symlink_to("AGENTS.md")
    before = desk.tree()

    desk.install("all")
    after = desk.tree()
    assert "hooks" in desk.read("dotfiles/settings.json")
    assert "mcpServers" in desk.read("dotfiles/not-yet.json")
    assert "mcp_servers" in desk.read("dotfiles/config.toml")
    assert desk.text("shop/CLAUDE.md").count(START) == 1
    assert all(after[name][1] == mode for name, (_, mode) in before.items())
    assert (target.stat().st_uid, target.stat().st_gid) == owner

    desk.uninstall("all")
    assert desk.tree() == before
    assert (desk.home / CONFIG).stat().st_nlink == 2


def test_later_edits_are_kept(desk):
    desk.write(SETTINGS, '{\n  "model": "opus"\n}\n')
    desk.write(CONFIG, 'model = "a"\n')
    desk.write("shop/CLAUDE.md", "# Shop\n")
    desk.install("all")
    settings = desk.read(SETTINGS)
    settings["hooks"]["Stop"].append({"hooks": []})
    settings["env"] |= {"EDITOR": "vi", "OTEL_METRICS_EXPORTER": "console"}
    desk.write(SETTINGS, settings | {"theme": "dark"})
    desk.write(STATE, desk.read(STATE) | {"numStartups": 1})
    desk.write(CONFIG, "# top\n" + desk.text(CONFIG) + 'environment = "dev"\n\n[tui]\nx = 1\n')
    desk.write("shop/CLAUDE.md", desk.text("shop/CLAUDE.md") + "\nMore.\n")

    desk.uninstall("all")
    env = {"OTEL_METRICS_EXPORTER": "console", "EDITOR": "vi"}
    hooks = {"Stop": [{"hooks": []}]}
    assert desk.read(SETTINGS) == {"model": "opus", "hooks": hooks, "env": env, "theme": "dark"}
    assert desk.text(STATE) == '{\n  "numStartups": 1\n}\n'
    assert (
        desk.text(CONFIG) == '# top\nmodel = "a"\n\n[otel]\nenvironment = "dev"\n\n[tui]\nx = 1\n'
    )
    assert desk.text("shop/CLAUDE.md") == "# Shop\n\nMore.\n"


@pytest.mark.parametrize(
    "broken",
    [
        {
            SETTINGS: ('{\n  "a": 1,\n}', "line 2: a comma after the last item"),
            STATE: ('{\n"a": 1\n"b": 2}', "line 3: "),
            HOOKS: ('{"hooks": {}}'.encode("utf-16"), "line 1: the text is UTF-16"),
            CONFIG: ("a = 1\n\n[x]\n[x]\n", "line 4: a key or table is defined twice"),
            "shop/AGENTS.md": (f"a\n{START}", "line 2: <!-- tma1:start --> without its"),
        },
        {
            SETTINGS: ("// mine\n{}", "line 1: a comment"),
            STATE: ("[]", "line 1: it is not an object"),
            HOOKS: ('{"a": "C:\\dir"}', "line 1: an unknown escape"),
            CONFIG: ("a = 1\rb = 2", "line 1: expected the end of the line (at a line that ends"),
            "shop/AGENTS.md": (END + START, "line 1: <!-- tma1:end --> without its"),
        },
        {SETTINGS: ("\n\f", "line 2: a control character")},
    ],
)
def test_a_file_that_does_not_parse_is_named_and_left(desk, broken):
    paths = [desk.write(name, content) for name, (content, _) in broken.items()]
    contents = [path.read_bytes() for path in paths]
    for command in (desk.install, desk.uninstall):
        output = command("claude-code,codex", status=1)
        for name, (_, cause) in broken.items():
            assert f"{desk.home / name}: {cause}" in output
        assert [path.read_bytes() for path in paths] == contents
        assert (desk.home / ".claude/skills/tma1").exists() == (command == desk.install)
        # A hook that is still registered must still find its script.
        assert (desk.machine.data / "hooks/tma1-hook.sh").exists()


def test_a_file_of_another_shape_or_read_only_is_left(desk):
    desk.write(SETTINGS, {"hooks": {"Stop": {}}})
    desk.write(STATE, {}).chmod(0o444)
    desk.write(CONFIG, "mcp_servers = 1\n")
    before = desk.tree()
    output = desk.install("all", status=1)
    assert "'hooks.Stop' is not an array" in output
    assert "it is read-only" in output
    assert "'mcp_servers' is not a table" in output
    assert all(desk.tree()[name] == before[name] for name in (SETTINGS, STATE, CONFIG))


def test_a_dry_run_prints_the_diff_of_the_real_one(desk):
    desk.write(SETTINGS, '{\r\n\t"model": "größe"\r\n}')
    desk.write(CONFIG, "# mine\n")
    for command in ("install", "uninstall"):
        before = desk.tree()
        process = desk.start(command, "--adapter", "all", "-n")
        diff = process.stdout.buffer.read()
        assert process.wait() == 0
        process.stdout.close()
        assert desk.tree() == before
        copy = shutil.copytree(desk.home, desk.machine.root / command)
        strip = f"-p{len(desk.home.parts)}"
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn", strip], input=diff, cwd=copy, check=True
        )

        desk.run(command, "--adapter", "all")
        for name in (SETTINGS, STATE, HOOKS, CONFIG, "shop/CLAUDE.md", "shop/.gitignore"):
            path = copy / name
            real = desk.home / name
            assert (path.exists() and path.read_bytes()) == (real.exists() and real.read_bytes())


def test_a_dry_run_shows_no_secret(desk):
    desk.write(
        SETTINGS, {"env": {"MY_TOKEN": "hunter2hunter2", "X": "sk-ant-api03-" + "aB3d" * 20}}
    )
    server = {"env": {"DB_PASSWORD": "hunter2hunter2"}}
    desk.write(STATE, json.dumps({"mcpServers": {"db": server}}))
    desk.write(CONFIG, '[mcp_servers.db]\nbearer_token = "hunter2hunter2"\n')
    output = desk.install("all", "--dry-run")
    assert all(name in output for name in ("MY_TOKEN", '"X"', "DB_PASSWORD", "bearer_token"))
    assert "hunter2" not in output
    assert "aB3d" not in output


def test_it_waits_for_claude_codes_own_write(desk):
    desk.write(STATE, {"numStartups": 1})
    lock = desk.home / ".claude.json.lock"
    lock.mkdir()
    process = desk.start("install")
    wait_until(lambda: (desk.home / SETTINGS).exists(), "the step before")
    desk.write(STATE, desk.read(STATE) | {"numStartups": 2})
    lock.rmdir()
    process.communicate()
    assert process.returncode == 0
    assert desk.read(STATE)["numStartups"] == 2
    assert "tma1" in desk.read(STATE)["mcpServers"]
    assert not lock.exists()


def test_a_change_that_the_agent_writes_over_is_made_again(desk):
    """The lock on the second file holds the command up after it has written the first."""
    desk.write(SETTINGS, {"model": "opus"})
    lock = desk.home / ".claude.json.lock"
    for command, keys in (("install", {"model", "hooks", "env"}), ("uninstall", {"model"})):
        stale = desk.read(SETTINGS)
        lock.mkdir()
        os.utime(lock, (2**32, 2**32))  # never stale, however slowly the command starts
        process = desk.start(command, "--adapter", "claude-code")
        wait_until(lambda old=stale: ("hooks" in desk.text(SETTINGS)) != ("hooks" in old))
        desk.write("agents-write", stale | {"model": command}).replace(desk.home / SETTINGS)
        lock.rmdir()
        process.communicate(timeout=DEADLINE)
        assert process.returncode == 0
        assert set(desk.read(SETTINGS)) == keys
        assert desk.read(SETTINGS)["model"] == command


def test_the_block_is_replaced_in_place_and_shared(desk):
    desk.write("shop/AGENTS.md", f"Before\n\n{START}old\n{END}After\n")
    desk.write("shop/.gitignore", "build")
    desk.install("claude-code,codex")
    text = desk.text("shop/AGENTS.md")
    assert text.startswith(f"Before\n\n{START}## tma1\n")
    assert text.endswith(f"{END}After\n")
    assert not (desk.project / "CLAUDE.md").exists()
    assert desk.text("shop/.gitignore") == "build\n.tma1-context.md\n"

    assert "Codex still uses" in desk.uninstall("claude-code")
    assert desk.text("shop/AGENTS.md") == text
    desk.uninstall("codex")
    assert desk.text("shop/AGENTS.md") == "Before\nAfter\n"


def test_agents_that_share_a_folder_of_skills_keep_each_others(desk):
    skills = desk.write(".agents/skills/mine/SKILL.md", "mine").parents[1]
    (desk.home / ".claude").mkdir()
    (desk.home / ".claude/skills").symlink_to(skills)
    desk.install("claude-code,codex")
    assert "Nothing changed" in desk.install("claude-code,codex")
    of_codex = {"mine", "tma1-knowledge", "tma1-peer", "tma1-search"}
    desk.uninstall("codex")
    assert set(os.listdir(skills)) == of_codex | {"tma1", "tma1-setup"}
    desk.install("codex")
    desk.uninstall("claude-code")
    assert set(os.listdir(skills)) == of_codex


def test_another_project_is_named_until_it_is_cleared(desk):
    other = desk.home / "other"
    other.mkdir()
    before = desk.tree()
    desk.install("codex", "--skip-project-files")
    desk.install("codex", "--project", other)
    assert list(desk.project.iterdir()) == []
    assert f"--project {other}" in desk.uninstall("codex")
    desk.uninstall("all", "--project", other)
    (other / ".gitignore").unlink()
    assert desk.tree() == before


def test_a_receipt_of_a_later_release_is_refused(desk):
    desk.write(".tma1/install.json", {"version": 2})
    before = desk.tree()
    assert "another release's format" in desk.install("codex", status=1)
    assert desk.tree() == before
