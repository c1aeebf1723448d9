"""Writes that fail: a full disk, a read-only directory, and each single step in turn."""

import errno
import itertools
import os
import re
import shutil
import signal

import pytest
from harness import wait_until
from harness.faults import FOR_GOOD, Faults, needs_shim
from harness.load import Load
from harness.stores import failed_start, store_processes

pytestmark = needs_shim

# A long run fails every step; a short one the first, and then every so many.
IS_LONG = "TMA1_TEST_FAULTS" in os.environ
QUIET_ROUNDS = 10 if IS_LONG else 1
HOOK_WAIT_SECONDS = 0.5


@pytest.fixture
def faults(machine):
    return Faults(machine)


def is_ready(machine):
    try:
        return machine.status()["status"] == "ok"
    except ConnectionError:
        return False


def check_all_but_hooks(load):
    load.check_totals()
    load.check_files()
    assert set(load.raw_requests()) == set(load.requests)


def check_all_but_counted_hooks(load):
    check_all_but_hooks(load)
    missing, dropped = len(load.missing_hooks()), load.machine.ingest()["dropped"]
    # A hook that gave up waiting cannot know that the daemon kept its event after all.
    assert missing == dropped or (missing < dropped and load.slowest_hook > HOOK_WAIT_SECONDS)


@pytest.mark.parametrize("error", [errno.ENOSPC, errno.EROFS], ids=["full", "read-only"])
def test_what_an_unwritable_disk_costs_is_counted_at_once(machine, faults, error):
    load = Load(machine.start())
    load.round()
    load.settle()
    for lost in (2, 4):
        with faults.failing(error):
            load.round()
            # The ledger's log can have room that it needs no more of.
            if error == errno.EROFS:
                assert not load.export()
                assert machine.http("POST", "/api/sync").status == 503
                assert any("state.db" in text for text in machine.status()["warnings"])
            wait_until(lambda lost=lost: machine.ingest()["dropped"] == lost, "the count")
            assert machine.http("GET", "/api/usage").status == 200
        load.round()
        faults.catch_up(load)
        check_all_but_counted_hooks(load)
        assert (machine.ingest()["dropped"], machine.status()["warnings"]) == (lost, [])


def test_a_hook_lost_while_the_daemon_is_suspended_is_counted(machine, faults):
    load = Load(machine.start())
    with faults.failing(errno.EROFS):
        machine.process.send_signal(signal.SIGSTOP)
        load.hook_program()
        machine.process.send_signal(signal.SIGCONT)
        wait_until(lambda: machine.ingest()["dropped"] == 1, "the count")


def test_a_disk_that_stays_full_while_the_daemon_stops_and_starts(machine, faults):
    load = Load(machine.start())
    load.round()
    load.settle()
    machine.restart().sync()
    with faults.failing(errno.ENOSPC):
        load.round()
        assert machine.stop() == 0
        load.round()
        assert re.search("No space left on device|disk is full", failed_start(machine))
    with faults.failing(errno.EROFS):
        assert "Read-only file system" in failed_start(machine)
    machine.start()
    load.settle()
    check_all_but_counted_hooks(load)
    assert machine.restart().ingest()["dropped"] == 3


def test_a_store_whose_disk_is_full_is_waited_for_and_named(machine, faults):
    load = Load(machine.start())
    load.round()
    load.settle()
    with faults.failing(errno.ENOSPC, under="data"):
        load.round()
        [warning] = faults.hurry_until(lambda: machine.status()["warnings"], "the warning")
        assert "the store is not taking rows" in warning
        assert "full" in warning
    faults.catch_up(load)
    load.check()


def steps():
    return itertools.count(1, int(os.environ.get("TMA1_TEST_STRIDE", "1")) if IS_LONG else 61)


def last_step(step, for_good):
    return FOR_GOOD if for_good else step


HOW_LONG = pytest.mark.parametrize("for_good", [False, True], ids=["once", "for-good"])


@HOW_LONG
def test_each_write_of_a_round_fails_in_turn(machine, faults, for_good):
    def is_stored_or_stuck():
        ingest = machine.ingest()
        return faults.fired or not (ingest["queued_rows"] or ingest["files_pending"])

    load = Load(machine.start())
    load.round()
    load.settle()
    quiet_rounds = 0  # not every round has as many steps
    for step in steps():
        with faults.failing(errno.EIO, first=step, last=last_step(step, for_good)):
            load.round()
            wait_until(is_stored_or_stuck, "the round")
        faults.catch_up(load)
        quiet_rounds = 0 if faults.fired else quiet_rounds + 1
        if quiet_rounds == QUIET_ROUNDS:
            break
    check_all_but_counted_hooks(load)
    print(f"\n{step - QUIET_ROUNDS} steps, {machine.ingest()['dropped']} hooks dropped")
    assert step > QUIET_ROUNDS


def run_briefly(machine, faults, load):
    """Starts a daemon, gives it a round if it comes up, and stops it."""

    def is_up_or_hindered():
        return machine.process.poll() is not None or is_ready(machine) or faults.fired

    machine.start(wait=False)
    wait_until(is_up_or_hindered, "the start")
    if not faults.fired:
        load.round()
    # It handles signals by the time it answers.
    wait_until(lambda: machine.process.poll() is not None or answers(machine), "the start")
    assert machine.stop() in (0, 1), machine.log.read_text()
    assert store_processes(machine) == []


def answers(machine):
    try:
        return machine.http("GET", "/health")
    except ConnectionError:
        return False


@pytest.mark.skipif(not IS_LONG, reason="part of `tests/run --faults`")
@HOW_LONG
@pytest.mark.parametrize("start", ["first", "later", "damaged"])
def test_each_write_from_start_to_stop_fails_in_turn(new_machine, start, for_good):
    for step in steps():
        machine = new_machine()
        faults, load = Faults(machine), Load(machine)
        if start != "first":
            machine.start()
            load.round()
            load.settle()
            assert machine.stop() == 0
            load.hook_program()
        if start == "damaged":
            (machine.data / "state.db").write_bytes(b"\xa5" * 4096)
        kept_before = set(load.notes)
        with faults.failing(errno.EIO, first=step, last=last_step(step, for_good)):
            run_briefly(machine, faults, load)
        machine.start()
        load.round()
        load.settle()
        # A daemon that could write nothing more takes its count of drops with it.
        (check_all_but_hooks if for_good else check_all_but_counted_hooks)(load)
        assert not load.missing_hooks() & kept_before
        assert machine.close() == []
        machine.store_pids.clear()
        shutil.rmtree(machine.home)
        if not faults.fired:
            break
    print(f"\n{step - 1} steps")
    assert step > 1
