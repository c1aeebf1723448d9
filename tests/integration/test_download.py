"""Getting GreptimeDB, or the built-in store in its place. Every release is a local stand-in."""

import hashlib
import json
import os
import threading

import pytest
from harness import fake_greptime, free_port, mirror, wait_until
from harness.server import serving
from harness.stores import (
    failed_start,
    fake_start,
    send_prompt,
    use_fake_greptime,
    wait_status,
    write_program,
)

pytestmark = pytest.mark.builtin

PIN = "v1.2.1"


@pytest.fixture
def releases(machine):
    releases = mirror.Releases()
    with serving(mirror.Handler, releases=releases) as server:
        machine.env["TMA1_GREPTIMEDB_MIRROR"] = f"{server.url}/releases/download"
        machine.env["TMA1_ENGINE"] = "greptime"
        yield releases
        if releases.hold:
            releases.hold.set()


def installed(machine):
    return sorted(path.name for path in (machine.data / "bin").glob("greptime*"))


def recorded(machine):
    return json.loads((machine.data / "engine.json").read_text())


def leave_partial(machine, content):
    write_program(machine.data / "bin" / "greptime.tar.gz.part", content)


def running_version(machine):
    assert machine.status()["engine"] == "greptime"
    return fake_start(machine)["version"]


def test_a_release_is_fetched_through_a_redirect_and_only_once(machine, releases):
    releases.publish(PIN)
    assert running_version(machine.start()) == "1.2.1"
    assert installed(machine) == ["greptime"]
    releases.paths.clear()
    machine.restart()
    assert releases.paths == []


def test_a_checksum_may_be_in_capitals_with_crlf(machine, releases):
    archive = mirror.release_archive(PIN)
    releases.publish(PIN, archive, hashlib.sha256(archive).hexdigest().upper() + "\r\n")
    assert running_version(machine.start()) == "1.2.1"


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_cut_download_goes_on(machine, releases, honours_range):
    archive = releases.publish(PIN)
    releases.cuts = 1
    releases.honours_range = honours_range
    assert running_version(machine.start()) == "1.2.1"
    assert releases.archive_ranges == [0, len(archive) // 2]


def test_progress_is_shown_hooks_are_kept_and_a_restart_resumes(machine, releases):
    archive = releases.publish(PIN)
    releases.hold = threading.Event()
    machine.start(wait=False)
    half = {"bytes": len(archive) // 2, "total_bytes": len(archive)}
    wait_status(machine, lambda now: now.get("download") == half, "half of the archive")
    send_prompt(machine, "sent-meanwhile")
    assert "downloading GreptimeDB" in machine.log.read_text()
    assert machine.stop() == 0

    releases.hold.set()
    machine.start()
    assert releases.archive_ranges == [0, len(archive) // 2]
    requests = machine.data / "data" / "requests.jsonl"
    wait_until(lambda: "sent-meanwhile" in requests.read_text(), "the hook")


def test_an_archive_that_was_complete_is_not_fetched_again(machine, releases):
    archive = releases.publish(PIN)
    leave_partial(machine, archive)
    assert running_version(machine.start()) == "1.2.1"
    assert releases.archive_ranges == [len(archive)]


def test_the_beginning_of_another_archive_is_thrown_away(machine, releases):
    releases.publish(PIN)
    leave_partial(machine, b"x" * 100)
    assert running_version(machine.start()) == "1.2.1"
    assert releases.archive_ranges == [100, 0]


GOOD = mirror.release_archive(PIN)
BAD_RELEASES = {
    "wrong checksum": {"checksum": "0" * 64},
    "holds no SHA-256": {"checksum": "<html>Sign in</html>"},
    "damaged": {"archive": GOOD[: len(GOOD) // 2]},
    "archive is damaged": {"archive": b"not an archive at all"},
    "no file named": {"archive": mirror.archive_of({"../greptime": fake_greptime.program()})},
    "GLIBC_2.35": {
        "archive": mirror.archive_of({"a/greptime": b"#!/bin/sh\necho no GLIBC_2.35 >&2; exit 1"})
    },
}


@pytest.mark.parametrize("cause", BAD_RELEASES)
def test_a_bad_release_is_never_installed(machine, releases, cause):
    releases.publish(PIN, **BAD_RELEASES[cause])
    assert cause in failed_start(machine)
    assert installed(machine) == []


def test_a_missing_checksum_is_reported_before_anything_is_fetched(machine, releases):
    releases.publish(PIN)
    del releases.files[f"/{PIN}/{mirror.stem(PIN)}.sha256sum"]
    assert "checksum file is missing" in failed_start(machine)
    assert releases.archive_ranges == []


def test_only_the_program_leaves_the_archive(machine, releases):
    members = {"../x": b"1", "a/../../x": b"2", "x": b"3", "a/greptime": fake_greptime.program()}
    releases.publish(PIN, mirror.archive_of(members))
    assert running_version(machine.start()) == "1.2.1"
    assert list(machine.root.rglob("x")) == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_reported(machine, releases):
    releases.publish(PIN)
    (machine.data / "bin").mkdir(parents=True)
    (machine.data / "bin" / "greptime.tar.gz.part").symlink_to("/dev/full")
    assert "No space left on device" in failed_start(machine)
    assert installed(machine) == []


def test_an_upgrade_replaces_the_program_unless_it_fails(machine, releases):
    releases.publish(PIN)
    releases.publish("v1.3.0", checksum="0" * 64)
    machine.start()
    machine.env["TMA1_GREPTIMEDB_VERSION"] = "v1.3.0"
    assert running_version(machine.restart()) == "1.2.1"
    assert "wrong checksum" in machine.log.read_text()
    releases.publish("v1.3.0")
    assert running_version(machine.restart()) == "1.3.0"


def test_an_older_version_never_opens_newer_data(machine, releases):
    releases.publish(PIN)
    releases.publish("v1.10.0")
    machine.env["TMA1_GREPTIMEDB_VERSION"] = "v1.10.0"
    machine.start()
    del machine.env["TMA1_GREPTIMEDB_VERSION"]
    assert running_version(machine.restart()) == "1.10.0"
    assert machine.stop() == 0

    use_fake_greptime(machine, "1.10.0-beta.1")
    assert "1.10.0-beta.1 is older than 1.10.0" in failed_start(machine)
    assert fake_start(machine)["version"] == "1.10.0"


def test_latest_is_fetched_unless_a_recent_program_is_there(machine, releases):
    releases.publish("v1.3.0")
    releases.latest = "v1.3.0"
    machine.env["TMA1_GREPTIMEDB_VERSION"] = "latest"
    write_program(machine.data / "bin" / "greptime", fake_greptime.program("1.0.2"))
    assert running_version(machine.start()) == "1.3.0"
    releases.paths.clear()
    machine.restart()
    assert releases.paths == []


def test_the_users_proxy_serves_the_download_and_not_the_store(machine, releases):
    mirror_url = machine.env["TMA1_GREPTIMEDB_MIRROR"]
    machine.env["http_proxy"] = mirror_url.removesuffix("/releases/download")
    machine.env["TMA1_GREPTIMEDB_MIRROR"] = behind_proxy = f"http://127.0.0.1:{free_port()}"
    releases.publish(PIN)
    releases.files = {behind_proxy + path: file for path, file in releases.files.items()}
    assert running_version(machine.start()) == "1.2.1"


def test_a_named_engine_waits_for_its_release(machine):
    machine.env["TMA1_ENGINE"] = "greptime"
    machine.start(wait=False)
    wait_status(machine, lambda now: "waiting to download" in str(now), "a failed attempt")
    releases = mirror.Releases()
    releases.publish(PIN)
    port = int(machine.env["TMA1_GREPTIMEDB_MIRROR"].rpartition(":")[2])
    with serving(mirror.Handler, port, releases=releases):
        machine.wait_ready()
    assert running_version(machine) == "1.2.1"


def test_auto_takes_greptime_and_keeps_it(machine, releases):
    del machine.env["TMA1_ENGINE"]
    releases.publish(PIN)
    assert running_version(machine.start()) == "1.2.1"
    assert machine.stop() == 0
    (machine.data / "bin" / "greptime").unlink()
    releases.files.clear()
    assert "missing" in failed_start(machine)
    assert recorded(machine)["engine"] == "greptime"


def test_auto_takes_the_builtin_store_when_offline_says_why_and_keeps_it(machine):
    del machine.env["TMA1_ENGINE"]
    status = machine.start().status()
    assert status["engine"] == "builtin"
    assert "cannot fetch" in status["engine_reason"]
    assert "cannot fetch" in machine.log.read_text()

    releases = mirror.Releases()
    releases.publish(PIN)
    with serving(mirror.Handler, releases=releases) as server:
        machine.env["TMA1_GREPTIMEDB_MIRROR"] = server.url
        assert machine.restart().status()["engine"] == "builtin"
        assert releases.paths == []
        machine.env["TMA1_ENGINE"] = "greptime"
        assert running_version(machine.restart()) == "1.2.1"
    assert recorded(machine)["engine"] == "greptime"


def test_auto_never_hides_the_data_of_an_earlier_greptime(machine, releases):
    del machine.env["TMA1_ENGINE"]
    (machine.data / "data" / "metadata").mkdir(parents=True)
    assert "cannot install GreptimeDB" in failed_start(machine)


def test_a_command_neither_downloads_nor_settles_the_choice(machine, releases):
    del machine.env["TMA1_ENGINE"]
    releases.publish(PIN)
    assert machine.usage()["total"]["calls"] == 0
    assert "tma1 serve" in machine.run("usage", check=False, env={"TMA1_ENGINE": "greptime"}).stderr
    assert releases.paths == []
    assert running_version(machine.start()) == "1.2.1"


@pytest.mark.parametrize("text", ['{"version": 2, "engine": "builtin"}', '{"version": 1, "eng'])
def test_a_choice_that_cannot_be_read_is_not_guessed(machine, text):
    machine.data.mkdir()
    (machine.data / "engine.json").write_text(text)
    assert "engine.json" in failed_start(machine)
    assert (machine.data / "engine.json").read_text() == text
