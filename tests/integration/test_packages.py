"""Installing on a bare Debian 12, under a real systemd. Slow: `tests/run --packages` runs it.

TMA1_TEST_PACKAGES is a folder for the roots. TMA1_TEST_OLD may name a folder with the programs of
an earlier release, to upgrade from.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import new_id, wait_until
from harness.hook_stream import hook_stream
from harness.machine import REPOSITORY
from harness.recordings import AGENTS, reported_usage, true_usage
from harness.roots import INSTALLED, Root

WORK = Path(os.environ.get("TMA1_TEST_PACKAGES", "")).resolve()
MANUAL = (REPOSITORY / "docs/installing.md").read_text()
FROM_ARCHIVE = "cat install.sh | TMA1_RELEASE_URL=packages sh"

pytestmark = pytest.mark.skipif(
    "TMA1_TEST_PACKAGES" not in os.environ, reason="only with tests/run --packages"
)


@pytest.fixture(scope="module")
def new_root(tmp_path_factory):
    """Boots a root that has only git, unless `keep` finds the one of an earlier run."""
    if not (WORK / "bare").exists():
        bootstrap = ["debootstrap", "--variant=minbase", "--include=git", "bookworm"]
        subprocess.run([*bootstrap, WORK / "unfinished"], check=True)
        (WORK / "unfinished").rename(WORK / "bare")
    roots = []

    def make(name, keep=False):
        if not keep:
            shutil.rmtree(WORK / name, ignore_errors=True)
        if not (WORK / name).exists():
            subprocess.run(["cp", "-a", WORK / "bare", WORK / name], check=True)
            (WORK / name / "etc/dpkg/dpkg.cfg.d/fast").write_text("force-unsafe-io\n")
        roots.append(Root(tmp_path_factory.mktemp(name), WORK / name))
        return roots[-1]

    yield make
    for root in roots:
        root.close()


@pytest.fixture(scope="module")
def builder(new_root):
    """It has a checkout of the commit under test."""
    root = new_root("builder", keep=True)
    root.sh("git init --quiet tma1")
    for command in (["fetch", REPOSITORY, "HEAD"], ["checkout", "FETCH_HEAD"]):
        subprocess.run(["git", "-C", root.home / "tma1", *command, "--quiet"], check=True)
    return root


@pytest.fixture
def user(builder):
    """The builder, with nothing of tma1's installed or running."""
    builder.halt()
    builder.boot()
    builder.sh("rm -rf .tma1 .claude .claude.json .codex .agents")
    return builder


@pytest.fixture(scope="module")
def packages(builder):
    builder.sh("tma1/packaging/package.sh; cd tma1/build/packages; sha256sum --check *.sha256sum")
    return builder.home / "tma1/build/packages"


def assert_it_works(root):
    for agent in AGENTS:
        root.add_recording(agent)
    assert reported_usage(root) == true_usage(files_only=True)
    assert b"app.js" in root.http("GET", "/").body
    assert root.http("GET", "/app.js").status == 200
    root.run("remember", "tabs", "--kind=convention", "--description=Use tabs", "--project=global")
    start = {"hook_event_name": "SessionStart", "session_id": new_id(), "cwd": "/root"}
    reply = root.run(program="tma1-hook", stdin=json.dumps({**start, "source": "startup"}))
    assert "Use tabs" in reply.stdout


def test_the_checkout_installs(user):
    assert "start the daemon by hand" in user.sh("cd tma1; packaging/install.sh").stderr
    (user.home / "tma1").rename(WORK / "checkout")
    try:
        assert_it_works(user.start())
    finally:
        (WORK / "checkout").rename(user.home / "tma1")


def test_a_git_url_installs(user):
    user.sh("rm -rf origin; git clone --quiet --bare tma1 origin; git -C origin tag v9.8.7")
    user.sh("cat tma1/packaging/install.sh | TMA1_SOURCE=file:///root/origin sh; rm -rf origin")
    assert not list((user.path / "tmp").glob("tma1-install.*"))
    assert user.run("version").stdout == "tma1-server v9.8.7\n"
    assert_it_works(user.start())


def test_the_deb_brings_what_it_needs(new_root, packages):
    root = new_root("deb")
    shutil.copy(next(packages.glob("*.deb")), root.home / "tma1.deb")
    root.apt("./tma1.deb")
    assert_it_works(root.start())
    assert "preact" in (root.path / "usr/share/doc/tma1/copyright").read_text()
    assert (root.path / "usr/share/man/man1/tma1.1.gz").exists()
    root.sh("apt-get -qq purge tma1")
    assert not list(root.path.glob("usr/**/*tma1*"))


def upgrade_under_hooks(root):
    def send(event):
        root.sh(".tma1/hooks/tma1-hook.sh", stdin=json.dumps(event))

    session = new_id()
    with hook_stream(send, session) as sent:
        root.sh(FROM_ARCHIVE)
    root.sync()
    print(f"{len(sent)} hooks were sent during an upgrade")
    assert root.count("tma1_hook_events", f"session_id = '{session}'") == len(sent)


def main_pid(root):
    return int(root.sh("systemctl --user show --value -p MainPID tma1-server").stdout)


def test_the_archive_from_install_to_uninstall(new_root, packages):
    root = new_root("archive")
    shutil.copytree(packages, root.home / "packages")
    shutil.copy(REPOSITORY / "packaging/install.sh", root.home)
    assert re.search("lacks:.* libgit2", root.sh(FROM_ARCHIVE, check=False).stderr)
    assert not root.data.exists()
    root.apt(*re.search(r"sudo apt install (lib[^`]*)", MANUAL)[1].replace("\\", "").split())
    root.apt("systemd")
    root.halt()
    root.boot()

    root.sh("mkdir old; tar -xzf packages/*.tar.gz -C old --strip-components=2")
    if old := os.environ.get("TMA1_TEST_OLD"):
        for name in ("tma1", "tma1-hook"):
            shutil.copy(Path(old) / name, root.home / "old")
    root.start("/root/old/tma1")
    root.sh("old/tma1 install --adapter claude-code,codex --skip-project-files")
    upgrade_under_hooks(root)
    assert root.process.wait() == 0
    root.sh("rm -r old")
    assert f"{INSTALLED}/tma1-hook" in (root.home / ".claude/settings.json").read_text()
    assert_it_works(root)
    verified = root.sh("systemd-analyze --user verify .config/systemd/user/tma1-server.service")
    assert verified.stderr == ""

    first = main_pid(root)
    upgrade_under_hooks(root)
    second = main_pid(root)
    assert second not in (0, first)

    root.sh("printf x | tee -a packages/*.tar.gz")
    assert "should be" in root.sh(FROM_ARCHIVE, check=False).stderr
    assert main_pid(root) == second

    root.sh(f"kill -9 {second}")
    wait_until(lambda: main_pid(root) not in (0, second), "systemd to start it again")
    root.sh("tma1 service stop; ! tma1 service status || exit 1; tma1 service restart")
    root.halt()
    root.boot()
    wait_until(lambda: root.run("service", "status", check=False).returncode == 0, "the login")

    root.sh(re.search(r"## Uninstalling.*?```sh\n(.*?)```", MANUAL, re.DOTALL)[1])
    assert main_pid(root) == 0 and not list(root.home.glob(".config/**/*.service"))
    assert not list(root.home.glob(".claude/skills/*")) and not (root.data / "bin").exists()
    assert (root.data / "state.db").exists()


def test_the_tests_pass_there(user):
    """The output is left in the root, as /root/tests.log."""
    user.sh("cd tma1; tests/run >../tests.log 2>&1 || { tail -n 60 ../tests.log; exit 1; }")
