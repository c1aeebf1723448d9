"""tma1 build: the command behaves as if run directly, and the run is recorded on the side."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from harness import BUILD, new_id, wait_until
from harness.net import DEADLINE
from harness.projects import Project

TABLE = "tma1_build_events"
# Names each signal on a descriptor of its own. It ends on SIGUSR2, which is taken after SIGINT.
NAMES_SIGNALS = """
import signal, sys
wanted = {signal.SIGINT, signal.SIGUSR2}
side = open(int(sys.argv[1]), "w")
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
while (number := signal.sigwait(wanted)) != signal.SIGUSR2:
    print(number.name, file=side, flush=True)
"""


@pytest.fixture
def project(shared):
    return Project(shared, shared.home / new_id() / "shop", {"go.mod": ""}, git=False)


@contextmanager
def started(project, *args, before=(), env=None, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*before, BUILD / "tma1", "build", *args],
        cwd=project.path,
        env=project.machine.env | (env or {}),
        start_new_session=True,
        **(pipes | options),
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def build(project, *args, stdin=b"", **options):
    with started(project, *args, **options) as process:
        out, err = process.communicate(stdin, DEADLINE)
    return process.returncode, out, err


def events(project, columns, where="1 = 1"):
    project.machine.sync()
    return [tuple(row.values()) for row in project.rows(TABLE, columns, where)]


def test_bytes_and_status_pass_unchanged(project):
    data = bytes(range(256)) * 300 + b"x" * 200_000 + b"\x1b[31mno newline"
    script = "cat; printf 'a\\0\\377\\r\\n' >&2; exit 7"
    assert build(project, "sh", "-c", script, stdin=data) == (7, data, b"a\0\xff\r\n")


def test_a_failed_build_is_recorded_with_its_error(project):
    error = "src/a.c:12:5: error: expected ';'"
    project.write("make", f'seq 51; printf "\\033[1;31m{error}\\033[0m\\n" >&2; exit 2')
    build(project, "--tag", "app", "sh", "make")
    assert events(project, 'event_type, "stream", severity, "message"') == [
        ("started", None, None, "started: sh make"),
        ("output", "stdout", "info", "\n".join(map(str, range(1, 51)))),
        ("output", "stdout", "info", "51"),
        ("output", "stderr", "error", error),
        ("completed", "exit", "error", "exit 2"),
    ]
    assert events(project, "project, file_path, line_no", "line_no > 0") == [
        ("shop", "src/a.c", 12)
    ]
    status = project.ask("build")
    assert status.pop("last_event_at") == status.pop("last_error_at")
    assert status.pop("last_duration_ms") >= 0
    assert status == {
        "project": "shop",
        "tag": "app",
        "command": "sh make",
        "last_exit_code": 2,
        "errors_in_last_30min": 2,
        "last_error_message": error,
    }
    assert "note" in project.ask("build", tag="other")
    namesake = Project(project.machine, project.path.parent / "b" / "shop", {"go.mod": ""}, False)
    assert namesake.ask("build").keys() == {"project", "note"}


def test_a_run_that_could_only_be_spooled_reaches_the_running_daemon(project):
    assert "note" in project.ask("build")
    data = project.path.parent / "data"
    data.mkdir()
    (data / "spool").symlink_to(project.machine.data / "spool")
    build(project, "false", env={"TMA1_DATA_DIR": str(data)})
    status = wait_until(lambda: project.ask("build").get("last_error_message"), "the failure")
    assert status == "exit 1"


def test_an_agents_own_build_is_one_row_and_needs_no_wrapper(project):
    error = "src/a.c:3:1: error: expected ';'"
    call = {"tool_name": "Bash", "tool_input": {"command": "make | tail"}, "tool_use_id": new_id()}
    project.hook("PreToolUse", **call)
    for _ in range(2):
        output = f"{error}\nmake: *** [Makefile:2: all] Error 1"
        project.hook("PostToolUse", tool_response={"stdout": output}, **call)
    assert wait_until(lambda: project.ask("build").get("last_error_message")) == error
    assert project.ask("build")["failed"] is True
    rows = events(project, 'event_type, severity, "tag", session_id')
    assert rows == [("completed", "error", "make", project.session)]


def test_settings_and_colours(project):
    show = ["sh", "-c", 'echo "$A/$FORCE_COLOR/$PY_COLORS"']
    assert build(project, "A=b=c", "PY_COLORS=0", *show)[1] == b"b=c/1/0\n"
    assert build(project, "--no-color", "--project", "label", "--", *show)[1] == b"//\n"
    started_rows = events(project, 'project, "tag"', "event_type = 'started'")
    assert started_rows == [("shop", "sh"), ("label", "sh")]
    assert project.machine.run("build", *show, env={"NO_COLOR": "1"}).stdout == "//\n"


def test_the_filter_chooses_what_is_stored_and_not_what_is_shown(project):
    say = ["printf", "Step 1\\nother\\n"]
    for flags in ([], ["--filter-invert"]):
        shown = build(project, "--filter-regex", r"(?i)^(?:step) \d", *flags, *say)[1]
        assert shown == b"Step 1\nother\n"
    assert events(project, '"message"', "event_type = 'output'") == [("Step 1",), ("other",)]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["A=1"], b"no command"),
        (["--debounce", "5", "true"], b"--debounce"),
        (["--filter-regex", "(", "true"], b"--filter-regex"),
        (["--filter-invert", "true"], b"--filter-regex"),
    ],
)
def test_bad_flags_are_named(project, args, cause):
    status, _, err = build(project, *args)
    assert status == 1 and cause in err


def test_a_command_that_cannot_run_exits_as_in_a_shell(project):
    assert build(project, "./go.mod")[0] == 126
    status, _, err = build(project, "no-such-program")
    assert status == 127 and b"'no-such-program': command not found" in err
    project.machine.sync()
    answer = project.ask("build", tag="no-such-program")
    assert answer["last_exit_code"] == 127 and "not found" in answer["last_error_message"]


def test_a_watched_command_is_running_until_a_signal_ends_it(project):
    script = "echo 'error: broken'; exec cat"
    with started(project, "--watch", "--debounce", "10ms", "sh", "-c", script) as process:
        wait_until(lambda: project.ask("build").get("last_error_message") == "error: broken")
        assert "last_exit_code" not in project.ask("build")
        process.terminate()
        assert process.wait(DEADLINE) == 128 + signal.SIGTERM
    assert events(project, '"message"', "event_type <> 'output'") == [
        (f"watching: sh -c {script}",),
        ("exit 143",),
    ]


@pytest.mark.parametrize("to", ["wrapper", "group", "terminal"])
def test_a_signal_arrives_once(project, to):
    keyboard, terminal = pty.openpty()
    reading, side = os.pipe()
    take_terminal = "import fcntl, os, sys, termios\nfcntl.ioctl(0, termios.TIOCSCTTY, 0)\n"
    before = [sys.executable, "-S", "-c", take_terminal + "os.execv(sys.argv[1], sys.argv[1:])"]
    program = [sys.executable, "-S", "-c", NAMES_SIGNALS, str(side)]
    # A shell starts what it runs in the background with SIGINT ignored, and that is inherited.
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    wrapper = started(project, *program, before=before, stdin=terminal, pass_fds=[side])
    with wrapper as process, open(reading) as names:
        os.close(side)
        signal.signal(signal.SIGINT, former)
        assert process.stdout.readline() == b"ready\n"
        # While the wrapper is stopped, a second signal could not merge with the first.
        if to == "wrapper":
            process.send_signal(signal.SIGINT)
        else:
            process.send_signal(signal.SIGSTOP)
        if to == "group":
            os.killpg(process.pid, signal.SIGINT)
        elif to == "terminal":
            os.write(keyboard, b"\x03")
        assert names.readline() == "SIGINT\n"
        process.send_signal(signal.SIGCONT)
        process.send_signal(signal.SIGUSR2)
        assert names.read() == ""
        assert process.wait(DEADLINE) == 0
    os.close(keyboard)
    os.close(terminal)


def test_a_closed_stdout_reaches_the_command(project):
    with started(project, "yes") as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert process.wait(DEADLINE) in (128 + signal.SIGPIPE, 1)
    closing = ["sh", "-c", 'exec "$@" >&-', "sh"]
    script = "echo x 2>/dev/null || echo closed >&2"
    assert build(project, "sh", "-c", script, before=closing) == (0, b"", b"closed\n")


def test_a_grandchild_neither_holds_the_wrapper_nor_loses_its_output(project):
    script = "exec 3<&0; (read -r word <&3; echo late $word) & echo early"
    with started(project, "sh", "-c", script) as process:
        assert process.wait(DEADLINE) == 0
        assert process.communicate(b"word\n", DEADLINE)[0] == b"early\nlate word\n"


def test_a_flood_is_passed_on_and_its_error_and_end_are_stored(project):
    script = "yes '' | head -n 150000; echo 'error: at last'"
    assert build(project, "sh", "-c", script)[1] == b"\n" * 150000 + b"error: at last\n"
    assert events(project, '"message"', "severity = 'error'") == [("error: at last",)]


def test_without_a_daemon_a_run_is_masked_spooled_and_seen_later(machine):
    project = Project(machine, machine.home / "shop", {"go.mod": ""}, git=False)
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    key_line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
    key = ["-----BEGIN PRIVATE" + " KEY-----", *[key_line] * 60, "-----END PRIVATE KEY-----"]
    text = "\n".join([*key, "x" * 1000 + f" {token}", f"error: bad token {token}"]).encode()
    result = build(project, f"TOKEN={token}", "sh", "-c", "cat; exit 3", stdin=text)
    assert result == (3, text, b"")
    spooled = "".join(file.read_text() for file in (machine.data / "spool").glob("*.hook"))
    assert "bad token" in spooled and token[:16] not in spooled and key_line not in spooled

    machine.start().sync()
    status = project.ask("build")
    assert status["last_exit_code"] == 3 and status["last_error_message"].startswith("error: bad")
    machine.restart().sync()
    assert project.ask("build") == status

    machine.process.send_signal(signal.SIGSTOP)
    assert build(project, "--tag", "stopped", "echo", "hi") == (0, b"hi\n", b"")
    machine.process.send_signal(signal.SIGCONT)
    rows = events(project, "event_type", "\"tag\" = 'stopped'")
    assert rows == [("started",), ("output",), ("completed",)]


@pytest.mark.parametrize("env", [{"TMA1_DATA_DIR": "/dev/null/data"}, {"TMA1_ENGINE": "wrong"}])
def test_a_failure_to_record_is_only_a_warning(project, env):
    status, out, err = build(project, "sh", "-c", "echo hi; exit 5", env=env)
    assert (status, out) == (5, b"hi\n") and err.count(b"not recorded") == 1


def test_the_routes_refuse_what_they_cannot_use(shared):
    for target in ("build", "changes?cwd=relative", "state?cwd="):
        reply = shared.http("GET", f"/api/project/{target}")
        assert reply.status == 400 and "'cwd'" in reply.json()["error"]
    assert shared.http("POST", "/api/project/build", "{}").status == 400
