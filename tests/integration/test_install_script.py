"""packaging/install.sh, on an archive of the programs under test. See also test_packages.py."""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
from harness import BUILD
from harness.hook_stream import hook_stream
from harness.machine import REPOSITORY
from harness.managers import PROGRAMS, Manager
from harness.net import DEADLINE

pytestmark = pytest.mark.builtin

SCRIPT = REPOSITORY / "packaging" / "install.sh"
PROCESSOR = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
ARCHIVE = f"tma1-server-{sys.platform}-{PROCESSOR}.tar.gz"


def pack(tree, folder):
    folder.mkdir(parents=True)
    with tarfile.open(folder / ARCHIVE, "w:gz", compresslevel=0) as archive:
        archive.add(tree, "tma1")
    checksum = hashlib.sha256((folder / ARCHIVE).read_bytes()).hexdigest()
    (folder / f"{ARCHIVE}.sha256sum").write_text(f"{checksum}  {ARCHIVE}\n")
    return folder


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    tree = tmp_path_factory.mktemp("unpacked")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tree], capture_output=True, check=True)
    shutil.copy(SCRIPT, tree)
    return tree


@pytest.fixture
def manager(machine):
    manager = Manager(machine, PROGRAMS[0])
    yield manager
    manager.close()


def install(machine, script=None, check=True, **env):
    """Pipes the script into sh unless one is named. It has no terminal."""
    result = subprocess.run(
        ["sh", script] if script else ["sh"],
        input=SCRIPT.read_text(),
        env={**machine.env, **{name: str(value) for name, value in env.items()}},
        cwd=machine.home,
        capture_output=True,
        text=True,
        timeout=DEADLINE,
        start_new_session=True,
        check=False,
    )
    assert (result.returncode == 0) == check, result.stdout + result.stderr
    return result.stdout + result.stderr


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_cmake_installs_the_programs_the_manual_and_the_notices(unpacked):
    for name in (
        "bin/tma1-hook",
        "share/man/man1/tma1.1",
        "share/bash-completion/completions/tma1",
        "share/zsh/site-functions/_tma1",
        "share/fish/vendor_completions.d/tma1.fish",
        "share/doc/tma1/LICENSE",
        "share/doc/tma1/docs/installing.md",
    ):
        assert (unpacked / name).stat().st_size > 0
    assert os.readlink(unpacked / "bin/tma1-server") == "tma1"
    libraries = (REPOSITORY / "third_party/libraries.cmake").read_text()
    linked = re.search(r"IMPORTED_TARGET([^)]*)", libraries)[1].split()
    bundled = json.loads((REPOSITORY / "web/package.json").read_text())["dependencies"]
    noticed = (unpacked / "share/doc/tma1/NOTICE").read_text().split()
    assert {name.partition(">")[0] for name in (*linked, *bundled)} <= set(noticed)


def test_an_upgrade_loses_no_hook_and_moves_the_agents(machine, manager, unpacked, session):
    settings, other = machine.home / ".claude/settings.json", machine.home / "work/settings.json"
    for name in ("claude", "codex"):
        write_program(manager.state / name, "echo 2.1.358")
    machine.start()
    connect = ("install", "--skip-project-files", "--adapter")
    machine.run(*connect, "claude-code,codex,opencode", "--no-otlp", "--statusline")
    machine.run(*connect, "claude-code", env={"CLAUDE_CONFIG_DIR": str(other.parent)})

    def send(event):
        script = machine.data / "hooks/tma1-hook.sh"
        subprocess.run([script], input=json.dumps(event), text=True, env=machine.env, check=True)

    release = pack(unpacked, machine.root / "releases" / "v9")
    with hook_stream(send, session) as sent:
        output = install(machine, TMA1_RELEASE_URL=f"file://{release.parent}", TMA1_VERSION="v9")
    assert machine.process.wait(DEADLINE) == 0 and manager.pid()
    assert f'export PATH="{machine.data}/bin:$PATH"' in output
    machine.sync()
    assert len(machine.rows("tma1_hook_events", session)) == len(sent)

    agents = [".claude.json", ".codex/config.toml", ".config/opencode/opencode.json"]
    for name in (settings, other, ".tma1/hooks/tma1-hook-codex.sh", *agents):
        text = (machine.home / name).read_text()
        assert f"{machine.data}/bin/tma1" in text and f"{BUILD}/" not in text, name
    assert "OTEL" not in settings.read_text() and "statusLine" in settings.read_text()
    assert "OTEL" in other.read_text() and "statusLine" not in other.read_text()
    assert not (machine.home / ".gemini").exists() and not (machine.home / "CLAUDE.md").exists()
    assert (machine.data / "share/man/man1/tma1.1").exists()


def test_without_a_service_it_starts_nothing_and_wires_agents(machine, manager, unpacked):
    programs = machine.home / "my programs"
    programs.mkdir()
    # As the Go TMA1 left them.
    (programs / "tma1-server").write_text("old")
    (programs / "tma1").symlink_to("tma1-server")
    script, folder = unpacked / "install.sh", {"TMA1_INSTALL_DIR": "~/my programs"}
    output = install(machine, script, TMA1_SERVICE=0, TMA1_ADAPTER="vim, opencode", **folder)
    assert "warning: 'vim'" in output
    assert f"{programs}/tma1" in (machine.home / ".config/opencode/opencode.json").read_text()
    assert not manager.calls()

    manager.go_away()
    assert "start the daemon by hand" in install(machine, script, **folder)
    assert sorted(os.listdir(programs)) == ["tma1", "tma1-hook", "tma1-server"]
    assert os.readlink(programs / "tma1-server") == "tma1"
    assert not (machine.data / "daemon.lock").exists()


def test_what_cannot_be_verified_changes_nothing(machine, manager):
    write_program(machine.data / "bin/tma1", "echo old")
    before = files_in(machine.home)
    write_program(machine.root / "tree/bin/tma1", "echo 'cannot load' >&2; exit 127")
    release = pack(machine.root / "tree", machine.root / "release")
    checksum = release / f"{ARCHIVE}.sha256sum"

    def refusal(**env):
        output = install(machine, check=False, **env)
        assert files_in(machine.home) == before and not manager.calls()
        return output

    assert "does not run on this machine: cannot load" in refusal(TMA1_RELEASE_URL=release)
    write_program(manager.state / "ldd", "printf '\\tlibgit2.so.1.5 => not found\\n'")
    assert "lacks: libgit2.so.1.5" in refusal(TMA1_RELEASE_URL=release / ARCHIVE)
    checksum.write_text("0" * 64)
    assert f"should be {'0' * 64}" in refusal(TMA1_RELEASE_URL=release)
    checksum.write_text("Not Found")
    assert "holds no SHA-256" in refusal(TMA1_RELEASE_URL=release)
    checksum.unlink()
    assert "cannot fetch the checksum" in refusal(TMA1_RELEASE_URL=release)
    assert "cannot clone" in refusal(TMA1_SOURCE=machine.root / "nowhere")
    assert "set TMA1_SOURCE" in refusal()
    assert "needs a terminal" in refusal(TMA1_RELEASE_URL=release, TMA1_FORCE=1)


def test_a_git_url_gives_its_newest_stable_tag(machine, manager):
    source = machine.root / "source"
    write_program(source / "packaging/run", 'echo "building [$TMA1_VERSION]" >&2; exit 1')

    def git(*args):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *identity, *args], cwd=source, env=machine.env, check=True)

    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "First")
    for tags, newest in [
        ([], ""),
        (["v2.0.0-rc1"], "v2.0.0-rc1"),
        (["v1.9.0", "v1.10.0"], "v1.10.0"),
    ]:
        for tag in tags:
            git("tag", tag)
        assert f"building [{newest}]" in install(machine, check=False, TMA1_SOURCE=source.as_uri())
    output = install(machine, check=False, TMA1_SOURCE=source, TMA1_VERSION="v1.9.0")
    assert "building [v1.9.0]" in output and "the build failed; nothing was changed" in output
    assert not machine.data.exists() and not manager.calls()


@pytest.mark.parametrize("answer", ["y", "yes"])
def test_force_deletes_data_only_after_a_yes(machine, unpacked, answer):
    kept, deleted = machine.data / "hooks/tma1-hook.sh", machine.data / "data/rows"
    for path in (kept, deleted, machine.data / "daemon.lock"):
        write_program(path, "")
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    # A new session takes the first terminal that it opens for its own.
    result = subprocess.run(
        ["sh", "-c", 'exec 3<>"$1"; sh "$2"', "sh", os.ttyname(terminal), unpacked / "install.sh"],
        env={**machine.env, "TMA1_FORCE": "1", "TMA1_SERVICE": "0"},
        capture_output=True,
        timeout=DEADLINE,
        start_new_session=True,
        check=False,
    )
    os.close(keyboard)
    os.close(terminal)
    is_agreed = answer == "yes"
    assert (result.returncode == 0) == is_agreed, result.stderr
    assert (machine.data / "bin/tma1").exists() == is_agreed
    assert deleted.exists() != is_agreed and kept.exists()
