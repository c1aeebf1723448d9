"""How `tests/run --greptime` gets its program, from a local mirror."""

import subprocess

import pytest
from harness import fake_greptime, mirror
from harness.machine import REPOSITORY
from harness.net import DEADLINE
from harness.server import serving

TAG = f"v{fake_greptime.VERSION}"


@pytest.fixture
def releases(machine):
    with serving(mirror.Handler, releases=mirror.Releases()) as server:
        machine.env["TMA1_GREPTIMEDB_MIRROR"] = f"{server.url}/releases/download"
        yield server.releases


def get_greptime(machine):
    script = '. packaging/packages.sh && . tests/greptime.sh && get_greptime "$HOME"'
    return subprocess.run(
        ["sh", "-c", script],
        env=machine.env,
        cwd=REPOSITORY,
        capture_output=True,
        text=True,
        timeout=DEADLINE,
        check=False,
    )


def test_the_pinned_release_is_downloaded_once(machine, releases):
    releases.publish(TAG)
    program = machine.home / mirror.stem(TAG)
    assert get_greptime(machine).stdout == get_greptime(machine).stdout == f"{program}\n"
    assert list(machine.home.iterdir()) == [program]
    assert program.read_bytes().startswith(fake_greptime.program())
    assert releases.archive_ranges == [0]


@pytest.mark.parametrize(
    ("release", "cause"),
    [
        (None, "cannot download"),
        ({"checksum": "0" * 64}, "does not match its checksum"),
        ({"archive": mirror.archive_of({"other": b""})}, "cannot extract"),
        ({"archive": mirror.archive_of({f"{mirror.stem(TAG)}/greptime": b"exit 1"})}, "not run"),
    ],
)
def test_a_bad_release_leaves_nothing(machine, releases, release, cause):
    if release:
        releases.publish(TAG, **release)
    result = get_greptime(machine)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert list(machine.home.iterdir()) == []
