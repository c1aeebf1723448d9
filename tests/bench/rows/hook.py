"""A hook as an agent runs it: a new process, the event on a pipe, and the reply on another."""

import json
import os
import time
from collections.abc import Callable, Iterator

from stand import hooks, tma1
from stand.bench import Bench
from stand.hooks import Hook
from stand.process import Command, Environment, percentile, run, wait_until
from stand.report import Section, duration
from stand.server import Server
from stand.tma1 import Tma1

EVENTS = 400
EVENTS_DURING_IMPORT_MAX = 100_000
PAUSE_SECONDS = 0.005
LOOK_EVERY = 20
P99_SECONDS_MAX = 0.005

OURS = "tma1-hook"
CURL = "bash and curl"
FLOOR = "Floor: an empty process"

Times = dict[str, list[float]]


def time_process(command: Command, environment: Environment, hook: Hook) -> float:
    their_input, our_output = os.pipe()
    our_input, their_output = os.pipe()
    os.write(our_output, json.dumps(hook).encode())
    os.close(our_output)
    actions = [(os.POSIX_SPAWN_DUP2, their_input, 0), (os.POSIX_SPAWN_DUP2, their_output, 1)]
    started = time.perf_counter()
    pid = os.posix_spawn(command[0], tuple(command), environment, file_actions=actions)
    os.close(their_output)
    while os.read(our_input, 1 << 16):
        pass
    os.waitpid(pid, 0)
    elapsed = time.perf_counter() - started
    os.close(their_input)
    os.close(our_input)
    return elapsed


def commands(bench: Bench, ours: Tma1) -> dict[str, Command]:
    folder = bench.new_folder()
    script = folder / "hook.sh"
    script.write_text(
        "exec curl --silent --max-time 0.5 --header 'Content-Type: application/json' "
        f"--data-binary @- http://127.0.0.1:{ours.port}/api/hooks\n"
    )
    (folder / "empty.c").write_text("int main(void) { return 0; }\n")
    run(["cc", "-O2", "-o", folder / "empty", folder / "empty.c"], os.environ)
    return {OURS: [ours.hook], CURL: ["/bin/bash", script], FLOOR: [folder / "empty"]}


def take_turns(
    bench: Bench, ours: Tma1, names: list[str], events: int, goes_on: Callable[[Server], bool]
) -> Times:
    """The commands take turns with the events of one session, so all meet the same conditions."""
    by_name = commands(bench, ours)
    project = hooks.new_project(bench.new_folder())
    sessions = {name: hooks.session(project, events, seed=1) for name in names}
    times: Times = {name: [] for name in names}
    with ours.starting() as daemon:
        wait_until(lambda: daemon.request("/status")[0] == 200, "tma1's store")
        for number in range(events):
            if number % LOOK_EVERY == LOOK_EVERY - 1 and not goes_on(daemon):
                break
            for name in names:
                time.sleep(PAUSE_SECONDS)
                hook = next(sessions[name])
                times[name].append(time_process(by_name[name], ours.environment, hook))
        sent = sum(len(times[name]) for name in names if name != FLOOR)
        tma1.check_hooks_stored(daemon, sent)
    return times


def is_importing(daemon: Server) -> bool:
    return bool(daemon.ask("/status")["ingest"]["files_pending"])


def rows(times: Times, condition: str) -> Iterator[list[str]]:
    for name, values in times.items():
        shares = (duration(percentile(values, share)) for share in (0.5, 0.99))
        yield [name + condition, f"{len(values):,}", *shares]


def measure(bench: Bench) -> Section:
    section = Section("A whole hook", ["", "Runs", "Median", "p99"])
    home = bench.homes[-1]
    quiet = take_turns(bench, bench.new_tma1(), [OURS, CURL, FLOOR], EVENTS, lambda _: True)
    home.seconds_to_read()
    importing = bench.new_tma1(home.path)
    busy = take_turns(bench, importing, [OURS, FLOOR], EVENTS_DURING_IMPORT_MAX, is_importing)
    section.rows = [*rows(quiet, ""), *rows(busy, f", while importing {home.name}")]
    medians = percentile(quiet[OURS], 0.5), percentile(quiet[CURL], 0.5)
    section.judge_speed("6× as fast as bash and curl", *medians, 6)
    p99 = percentile(busy[OURS], 0.99)
    section.judge("p99 under 5 ms during an import", duration(p99), p99 < P99_SECONDS_MAX)
    return section
