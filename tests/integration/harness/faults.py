"""Failing writes and moving clocks for one machine's programs, through tests/faults/shim.c."""

import ctypes
import functools
import mmap
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPException

import pytest

from .machine import REPOSITORY
from .net import http, wait_until

FOR_GOOD = 2**62

# GreptimeDB is not built on the calls that the shim replaces.
needs_shim = [
    pytest.mark.builtin,
    pytest.mark.skipif(sys.platform != "linux", reason="the shim needs Linux"),
]


class Control(ctypes.Structure):
    _fields_ = [
        ("steps", ctypes.c_int64),
        ("first_failing", ctypes.c_int64),
        ("last_failing", ctypes.c_int64),
        ("error", ctypes.c_int64),
        ("failures", ctypes.c_int64),
        ("wall_seconds", ctypes.c_int64),
        ("steady_seconds", ctypes.c_int64),
        ("suspends_store", ctypes.c_int64),
        ("prefix", ctypes.c_char * 4096),
    ]


@functools.cache
def build_shim(folder):
    library, source = folder / "shim.so", REPOSITORY / "tests" / "faults" / "shim.c"
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-U_FORTIFY_SOURCE", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-o", library, source, "-ldl"], check=True)
    return library


class Faults:
    """Applies to what the machine starts from now on."""

    def __init__(self, machine):
        self.machine = machine
        path = machine.root / "shim-control"
        path.write_bytes(bytes(ctypes.sizeof(Control)))
        with path.open("r+b") as file:
            self.control = Control.from_buffer(mmap.mmap(file.fileno(), 0))
        machine.env["LD_PRELOAD"] = str(build_shim(machine.root.parent))
        machine.env["TMA1_TEST_SHIM"] = str(path)
        machine.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"

    @contextmanager
    def failing(self, error, under="", first=1, last=FOR_GOOD):
        """Fails those steps among the changes to the data directory, or to a part of it."""
        control = self.control
        control.steps = control.failures = 0
        control.first_failing, control.last_failing = first, last
        control.prefix = os.fsencode(self.machine.data / under)
        control.error = error
        try:
            yield
        finally:
            control.error = 0

    @property
    def fired(self):
        return self.control.failures > 0

    def now(self):
        return time.time() + self.control.wall_seconds

    def set_clock(self, seconds):
        """Moves the time of day alone, as a user or a night with the lid closed does."""
        self.control.wall_seconds += seconds

    def pass_time(self, seconds, wakes_store=True):
        """Moves both clocks, and wakes the programs so that their timers fire."""
        self.control.wall_seconds += seconds
        self.control.steady_seconds += seconds
        for port in [self.machine.port] + [self.machine.store_port] * wakes_store:
            with suppress(OSError, HTTPException):
                http(port, "GET", "/health")

    def hurry_until(self, condition, what, seconds=1):
        """Waits, and cuts short the delays before another try."""

        def met():
            if not (value := condition()):
                self.pass_time(seconds)
            return value

        return wait_until(met, what)

    def catch_up(self, load):
        """Like load.settle, without waiting out the delays between tries."""

        def is_drained():
            status = self.machine.status()
            return status["status"] == "ok" and not status["ingest"]["queued_rows"]

        self.hurry_until(is_drained, "the queue to drain")
        load.settle()
