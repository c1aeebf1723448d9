"""Clocks that jump, long sleeps, long outages, and what days of traffic leave behind."""

import errno
import os
import re
import signal
from pathlib import Path

import pytest
from harness import files, otlp
from harness.faults import Faults, needs_shim
from harness.load import Load

pytestmark = needs_shim

IS_LONG = "TMA1_TEST_FAULTS" in os.environ
HOUR = 3600
DAY = 24 * HOUR
POOLED_FILES = 8  # connections and readers, which are opened as they are needed


@pytest.fixture
def faults(machine):
    machine.env["TMA1_DATA_TTL"] = "30d"
    return Faults(machine)


@pytest.fixture
def load(machine, faults):
    return Load(machine.start(), clock=faults.now)


def log_lines(machine):
    return machine.log.read_text().splitlines()


def test_a_clock_that_jumps_either_way(machine, faults, load):
    for jump in (-HOUR, 5 * DAY, -20 * DAY, 15 * DAY + HOUR):
        load.round()
        faults.set_clock(jump)
        load.round()
        load.settle()
    load.check()

    # Past the time to live, text expires as it would in time. Numbers never do.
    faults.set_clock(365 * DAY)
    load.round()
    faults.hurry_until(lambda: machine.count("tma1_tool_calls") <= 1, "expiry", HOUR)
    faults.set_clock(-365 * DAY)
    load.round()
    load.settle()
    load.check_totals()
    assert (machine.status()["restarts"], machine.ingest()["dropped"]) == (0, 0)


def test_a_sleep_of_hours_in_the_middle_of_a_write(machine, faults, load):
    """The steady clock stands still during a sleep on some systems, and runs on others."""
    store = machine.status()["store_pid"]
    for steady_seconds in (0, 9 * HOUR):
        os.kill(store, signal.SIGSTOP)
        load.round()
        machine.process.send_signal(signal.SIGSTOP)
        faults.set_clock(9 * HOUR)
        faults.control.steady_seconds += steady_seconds
        os.kill(store, signal.SIGCONT)
        machine.process.send_signal(signal.SIGCONT)
        load.round()
        load.check()
    assert (machine.status()["store_pid"], machine.status()["warnings"]) == (store, [])


@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL], ids=["hung", "dead"])
def test_a_day_without_the_store(machine, faults, load, how):
    steps = 24 * 60 if IS_LONG else 6
    store = machine.status()["store_pid"]
    before = len(log_lines(machine))
    with faults.failing(errno.EROFS, under="data"):
        os.kill(store, how)
        for _ in range(steps):
            load.round()
            faults.pass_time(DAY // steps, wakes_store=False)
        assert load.export()
        queued = machine.ingest()["queued_rows"]
    if how == signal.SIGSTOP:
        os.kill(store, signal.SIGCONT)
    faults.catch_up(load)
    load.check()
    print(f"\n{queued} rows waited, and {len(log_lines(machine)) - before} lines were logged")


def contents(folder):
    found = {}
    for path in folder.rglob("*"):
        try:
            found[path] = path.read_bytes()
        except (FileNotFoundError, IsADirectoryError):
            continue
    return found


def leave_text(machine, faults, session, text):
    """The same text as a prompt, a reply, a tool call, a hook, a log and a span."""
    at = faults.now() - files.START.timestamp()
    use = {"type": "tool_use", "id": files.new_id(), "name": "Bash", "input": {"command": text}}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": text, "is_error": True}
    said = [{"type": "text", "text": text}, use]
    files.append(
        files.claude_path(machine.home, session),
        files.claude_user(session, text, at),
        files.claude_reply(session, files.new_id(), at=at, content=said),
        files.claude_user(session, [result], at),
    )
    machine.hook({"session_id": session, "hook_event_name": "Notification", "message": text})
    for signal_name, body in (
        ("logs", otlp.logs("shop", otlp.log_record(text, {"note": text}, at))),
        ("traces", otlp.traces("shop", otlp.span("work", {"note": text}, at))),
    ):
        assert machine.otlp(signal_name, body).status == 200


def test_expired_text_leaves_the_disk_of_an_idle_daemon(machine, faults, load, session):
    def holders(marker):
        return [path.name for path, content in contents(machine.data).items() if marker in content]

    def bytes_on_disk():
        return sum(map(len, contents(machine.data).values()))

    # A session's title is its first prompt, and is kept with its numbers.
    leave_text(machine, faults, session, "A title")
    texts = [f"zqxexpiring{n} " * (1 + n * 37 % 400) for n in range(300 if IS_LONG else 12)]
    for text in texts:
        leave_text(machine, faults, session, text)
        faults.set_clock(20 * DAY)
        leave_text(machine, faults, session, "zqxrecent")
        faults.set_clock(-20 * DAY)
    load.settle()
    assert machine.stop() == 0
    assert {"state.db", "store.db"} <= set(holders(b"zqxexpiring"))
    before = bytes_on_disk()
    machine.start()

    smaller = before - 3 * sum(map(len, texts))
    faults.pass_time(31 * DAY)
    faults.hurry_until(lambda: not holders(b"zqxexpiring"), "the text to leave", 600)
    faults.hurry_until(lambda: bytes_on_disk() < smaller, "the files to shrink", 600)
    assert holders(b"zqxrecent")
    print(f"\n{before} bytes on disk before expiry, and {bytes_on_disk()} after")


def work_a_turn(machine, session, number):
    """The hooks of an agent that reads a file, which rules and context follow."""
    tool = {"tool_name": "Read", "tool_use_id": f"toolu_{session}_{number}"}
    tool["tool_input"] = {"file_path": f"{files.CWD}/{number}.c"}
    for event, members in (
        ("UserPromptSubmit", {"prompt": f"Read file {number}."}),
        ("PreToolUse", tool),
        ("PostToolUse", {**tool, "tool_response": "int main(void);\n" * 100}),
        ("Stop", {}),
    ):
        machine.hook({"session_id": session, "cwd": files.CWD, "hook_event_name": event, **members})


def open_files(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def megabytes(pid):
    return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1000


def test_days_of_traffic_leave_everything_level(machine, faults, load):
    hours, steps_per_hour, turns_per_step = (72, 12, 5) if IS_LONG else (6, 1, 3)
    pids = machine.process.pid, machine.status()["store_pid"]

    most_open = {}

    def is_at_rest():
        has_queued = any((machine.data / "journal").iterdir()) or machine.ingest()["queued_rows"]
        return not has_queued and all(open_files(pid) <= most for pid, most in most_open.items())

    for hour in range(1, hours + 1):
        for step in range(steps_per_hour):
            for turn in range(turns_per_step):
                load.round()
                work_a_turn(machine, f"hour-{hour}", step * turns_per_step + turn)
            load.settle()
            faults.pass_time(HOUR // steps_per_hour)
        faults.hurry_until(is_at_rest, "the queues to empty and the files to close", 10)
        most_open = most_open or {pid: open_files(pid) + POOLED_FILES for pid in pids}
        if hour % (hours // 6) == 0:
            ledger = sum(path.stat().st_size for path in machine.data.glob("state.db*"))
            print(
                f"\nhour {hour}: MB {[megabytes(pid) for pid in pids]}, "
                f"descriptors {[open_files(pid) for pid in pids]}, "
                f"log {machine.log.stat().st_size} bytes, ledger {ledger} bytes",
                end="",
            )
    load.check_totals()
    assert load.missing_hooks() == set()
    assert machine.ingest()["dropped"] == 0
