"""Eight clients post hooks on kept-alive connections, as fast as they are answered."""

import json
import time
from pathlib import Path

from stand import hooks, tma1
from stand.bench import Bench
from stand.load import LAP, Load, request
from stand.process import cpu_of, family, main_thread_cpu_of, memory_of
from stand.report import Section, duration, size

CLIENTS = 8
SECONDS = 10
EVENTS_IN_A_LAP = 2000
RATE_MIN = 10_000


def requests_of(project: Path, seed: int) -> list[bytes]:
    """Each lap is a new pair of sessions."""
    events = list(hooks.session(project, EVENTS_IN_A_LAP, seed))
    events += [start | {"hook_event_name": "SessionEnd"} for start in events[:2]]
    requests = []
    for hook in events:
        for name in hook.keys() & {"session_id", "tool_use_id"}:
            hook[name] = LAP + hook[name][len(LAP) :]
        body = json.dumps(hook).encode()
        requests.append(request("/api/hooks", body, {"Content-Type": "application/json"}))
    return requests


def measure(bench: Bench) -> Section:
    section = Section("Sustained hooks", ["", "Measured"])
    projects = [hooks.new_project(bench.new_folder()) for _ in range(CLIENTS)]
    load = Load(bench.new_folder(), [requests_of(each, seed) for seed, each in enumerate(projects)])
    empty_load = Load(bench.new_folder(), [[request("/health", b"", {})]] * CLIENTS)
    with bench.new_tma1().daemon() as daemon:
        [ceiling] = empty_load.send(daemon.port, 1).by_second
        cpu_before = sum(map(cpu_of, family(daemon.pid)))
        loop_before = main_thread_cpu_of(daemon.pid)
        answered = load.send(daemon.port, SECONDS)
        loop = main_thread_cpu_of(daemon.pid) - loop_before
        ended = time.perf_counter()
        tma1.sync(daemon)
        catching_up = time.perf_counter() - ended
        cpu = sum(map(cpu_of, family(daemon.pid))) - cpu_before
        memory = memory_of(daemon.pid, "VmHWM")
        count = sum(answered.by_client)
        tma1.check_hooks_stored(daemon, count)
    slowest = min(answered.by_second)
    section.add(f"Acknowledged in {SECONDS} s, and then found stored", f"{count:,}")
    section.add("In the slowest second", f"{slowest:,}")
    section.add("`sync` afterwards", duration(catching_up))
    section.add("CPU for each hook, daemon and store", f"{cpu / count * 1e6:.0f} µs")
    section.add("Of that, on the thread that answers", f"{loop / count * 1e6:.0f} µs")
    section.add("The daemon's peak memory", size(memory))
    section.add("Ceiling: `GET /health` in a second", f"{ceiling:,}")
    measured = f"{slowest:,} in the slowest second"
    section.judge(f"{RATE_MIN:,} a second, all stored", measured, slowest >= RATE_MIN)
    return section
