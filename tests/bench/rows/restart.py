"""A new start with 15,000 sessions imported, and 2 or 64 more that were at work a moment ago."""

import statistics
import time
from dataclasses import dataclass

from stand import hooks, tma1
from stand.bench import Bench
from stand.hooks import Hook
from stand.process import median_seconds, run, typical, wait_until
from stand.report import Section, duration
from stand.tma1 import Tma1

LIVE_PAIRS = 32
EVENTS = 400
STARTS = 5
WATCH_SECONDS = 1
SECONDS_MAX = 0.1


@dataclass
class Start:
    first_answer: float
    slowest_later: float
    bytes_read: int


def start(ours: Tma1, hook: Hook) -> Start:
    with ours.starting() as daemon:

        def is_answered() -> bool:
            return daemon.request("/api/hooks", hook)[0] == 200

        wait_until(is_answered, "an answer to a hook", pause=0.001)
        first_answer = time.perf_counter() - daemon.started
        later = []
        while time.perf_counter() < daemon.started + first_answer + WATCH_SECONDS:
            later.append(median_seconds(is_answered, 1))
            time.sleep(0.005)
        tma1.sync(daemon)
        return Start(first_answer, max(later), daemon.ask("/status")["ingest"]["bytes_read"])


def judge_starts(section: Section, ours: Tma1, condition: str, hook: Hook) -> int:
    """Returns the most bytes of transcripts that a start read."""
    starts = [start(ours, hook) for _ in range(STARTS)]
    first_answer = statistics.median(each.first_answer for each in starts)
    slowest_later = statistics.median(each.slowest_later for each in starts)
    section.add(f"Until a prompt's hook is answered, {condition}", duration(first_answer))
    section.add("The slowest hook in the second after that", duration(slowest_later))
    slowest = max(first_answer, slowest_later)
    target = f"Answers hooks within 100 ms, {condition}"
    section.judge(target, duration(slowest), slowest < SECONDS_MAX)
    return max(each.bytes_read for each in starts)


def prompt_in(session: list[Hook]) -> Hook:
    """Its answer needs the session's past and the project's state."""
    return session[0] | {"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}


def send(ours: Tma1, sessions: list[list[Hook]]) -> None:
    with ours.daemon() as daemon:
        for events in sessions:
            for hook in events:
                daemon.request("/api/hooks", hook)


def measure(bench: Bench) -> Section:
    section = Section("Restart", ["", f"Median of {STARTS} starts"])
    ours, _ = bench.many_sessions
    project = hooks.new_project(bench.new_folder())
    pairs = [list(hooks.session(project, EVENTS, seed)) for seed in range(LIVE_PAIRS)]
    send(ours, pairs[:1])
    bytes_read = judge_starts(section, ours, "2 live sessions", prompt_in(pairs[0]))
    send(ours, pairs[1:])
    many = f"{2 * LIVE_PAIRS} live sessions"
    bytes_read += judge_starts(section, ours, many, prompt_in(pairs[-1]))
    floor = typical(lambda: run([ours.program, "version"], {}), STARTS).wall
    section.add("Floor: `tma1 version`", duration(floor))
    section.judge("Reads no file again", f"{bytes_read:,} bytes", bytes_read == 0)
    return section
