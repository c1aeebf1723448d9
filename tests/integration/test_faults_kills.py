"""The daemon and the store are killed and suspended at random, under a steady load.

`tests/run --faults` makes it long. The seed fixes the faults and the data, not the timing.
"""

import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress

import pytest
from harness import wait_until
from harness.faults import Faults
from harness.load import Load
from harness.stores import store_processes, wait_status

FAULTS = int(os.environ.get("TMA1_TEST_FAULTS", "7"))
SEED = int(os.environ.get("TMA1_TEST_SEED", "1"))
ITEMS_PER_SECOND = float(os.environ.get("TMA1_TEST_RATE", "5"))  # on each of five channels


class Storm:
    def __init__(self, machine, load):
        self.machine = machine
        self.load = load
        self.random = random.Random(SEED)
        self.faults = [
            self.kill_daemon,
            self.kill_store,
            self.kill_both,
            self.suspend_daemon,
            self.suspend_store,
            self.kill_suspended_daemon,
            self.kill_daemon_of_suspended_store,
        ]

    def let_load_pass(self):
        goal = self.load.sent.total() + self.random.randint(0, 10)
        wait_until(lambda: self.load.sent.total() >= goal, "the load")

    def signal_store(self, how):
        pid = wait_status(self.machine, lambda status: status["store_pid"], "a store")["store_pid"]
        with suppress(ProcessLookupError):
            os.kill(pid, how)
        return pid

    def kill_daemon(self):
        self.machine.kill()
        self.let_load_pass()
        self.machine.start(wait=False)

    def kill_store(self):
        pid = self.signal_store(signal.SIGKILL)
        wait_status(self.machine, lambda status: status["store_pid"] != pid, "the death to be seen")

    def kill_both(self):
        self.signal_store(signal.SIGKILL)
        self.kill_daemon()

    def suspend_daemon(self):
        self.machine.process.send_signal(signal.SIGSTOP)
        self.let_load_pass()
        self.machine.process.send_signal(signal.SIGCONT)

    def suspend_store(self):
        pid = self.signal_store(signal.SIGSTOP)
        self.let_load_pass()
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)

    def kill_suspended_daemon(self):
        self.machine.process.send_signal(signal.SIGSTOP)
        self.let_load_pass()
        self.kill_daemon()

    def kill_daemon_of_suspended_store(self):
        self.signal_store(signal.SIGSTOP)
        self.let_load_pass()
        self.kill_daemon()

    def rage(self):
        """Every kind comes once before any comes again. One in four does not wait for a start."""
        done, waiting = Counter(), []
        for _ in range(FAULTS):
            waiting = waiting or self.random.sample(self.faults, len(self.faults))
            fault = waiting.pop()
            if self.random.random() < 3 / 4:
                self.machine.wait_ready()
            self.let_load_pass()
            assert self.machine.process.poll() is None, self.machine.log.read_text()
            assert len(store_processes(self.machine)) <= 1
            fault()
            done[fault.__name__] += 1
        return done


@pytest.mark.skipif(sys.platform != "linux", reason="the shim needs Linux")
@pytest.mark.builtin
def test_a_store_suspended_as_it_started_blocks_no_later_daemon(machine):
    faults = Faults(machine)
    faults.control.suspends_store = 1
    machine.start(wait=False)
    wait_status(machine, lambda status: status["store_pid"], "a store")
    wait_until(lambda: not faults.control.suspends_store, "the store to be suspended")
    machine.kill()
    machine.start()
    assert len(store_processes(machine)) == 1


def test_kills_and_suspensions_lose_and_double_nothing(daemon):
    load = Load(daemon, SEED)
    started = time.monotonic()
    with load.running(ITEMS_PER_SECOND):
        try:
            done = Storm(daemon, load).rage()
        finally:
            daemon.process.send_signal(signal.SIGCONT)
    daemon.wait_ready()
    load.check()
    assert len(store_processes(daemon)) == 1
    daemon.store_pids = {daemon.status()["store_pid"]}

    print(f"\nseed {SEED}, {time.monotonic() - started:.0f} s, faults: {dict(done)}")
    print(f"calls: {sum(map(len, load.calls.values()))}, hooks: {len(load.notes)}")
    print(f"OTLP records: {len(load.requests)}, as {load.raw_requests().total()} raw rows")
    print(f"the slowest run of tma1-hook took {load.slowest_hook:.2f} s")
