"""Runs a program, and says what it cost. Linux only."""

import os
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
Environment = Mapping[str, str]

SAMPLE_SECONDS = 0.05
PATIENCE_SECONDS = 600


@dataclass
class Cost:
    """Seconds and bytes, of a process and all that it started."""

    wall: float
    cpu: float
    memory: int
    output: str


def family(pid: int) -> Iterator[int]:
    """A process and its descendants."""
    yield pid
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                yield from family(int(child))


def memory_of(pid: int, field: str = "VmRSS") -> int:
    """Bytes resident now, or with VmHWM at the most. 0 for a process that has ended."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith(field):
                return int(line.split()[1]) * 1024
    return 0


def cpu_of(pid: int) -> float:
    """Seconds used so far by all threads, from the clock that clock_getcpuclockid(3) names."""
    return time.clock_gettime(~pid << 3 | 2)


def main_thread_cpu_of(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def disk_of(folder: Path) -> int:
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


def _sample_peaks(pid: int, peaks: dict[int, int], ended: threading.Event) -> None:
    while not ended.wait(SAMPLE_SECONDS):
        for member in family(pid):
            peaks[member] = memory_of(member, "VmHWM") or peaks.get(member, 0)


def run(command: Command, environment: Environment) -> Cost:
    """Ends the comparison if the command fails. Memory is the sum of each process's peak."""
    peaks: dict[int, int] = {}
    ended = threading.Event()
    with (
        open(os.memfd_create("output"), "w+") as output,
        open(os.memfd_create("errors"), "w+") as errors,
    ):
        started = time.perf_counter()
        child = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        )
        sampler = threading.Thread(target=_sample_peaks, args=(child.pid, peaks, ended))
        sampler.start()
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        ended.set()
        sampler.join()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, command))} failed: {errors.read()}")
        memory = max(sum(peaks.values()), usage.ru_maxrss * 1024)
        return Cost(wall, usage.ru_utime + usage.ru_stime, memory, output.read())


def typical(job: Callable[[], Cost], times: int) -> Cost:
    """The run with the median wall time."""
    return sorted((job() for _ in range(times)), key=lambda cost: cost.wall)[times // 2]


def median_seconds(job: Callable[[], object], times: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        job()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(times))


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[int(len(values) * share)]


def wait_until(holds: Callable[[], object], what: str, pause: float = 0.02) -> None:
    """A refused connection counts as not yet."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            if holds():
                return
        time.sleep(pause)
    raise SystemExit(f"gave up waiting for {what}")
