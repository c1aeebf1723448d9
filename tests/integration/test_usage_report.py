"""`tma1 usage` and GET /api/usage: grouping, time zones, filters and the three formats."""

import csv
import fcntl
import io
import json
import os
import pty
import struct
import subprocess
import termios
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import pytest
from harness import BUILD
from harness.files import append, claude_path, claude_reply, claude_user

QUARTER = timedelta(minutes=15)
# Among them: changes at midnight, of half an hour and of two hours.
ZONES = """
    UTC America/New_York America/Santiago America/Havana America/Sao_Paulo America/St_Johns
    America/Nuuk Africa/Cairo Africa/Casablanca Europe/Dublin Asia/Beirut Asia/Kolkata
    Asia/Kathmandu Australia/Lord_Howe Antarctica/Troll Pacific/Chatham Pacific/Kiritimati
    Pacific/Pago_Pago Pacific/Apia
""".split()  # noqa: SIM905


def add_calls(machine, session, *calls):
    """Each call is the keyword arguments of claude_reply."""
    lines = (claude_reply(session, f"{session}_{i}", **call) for i, call in enumerate(calls))
    append(claude_path(machine.home, session), *lines)


def api(machine, **parameters):
    reply = machine.http("GET", f"/api/usage?{urlencode(parameters)}")
    assert reply.status == 200, reply.body
    return json.loads(reply.body, parse_float=Decimal)


def columns(report, *names):
    return [tuple(row[name] for name in names) for row in report["rows"]]


def offset_changes(zone, year):
    """The first hour of each new offset."""
    start = datetime(year, 1, 1, tzinfo=UTC)
    hours = [start + timedelta(hours=n) for n in range(365 * 24)]
    offsets = [hour.astimezone(zone).utcoffset() for hour in hours]
    return [hours[n] for n in range(1, len(hours)) if offsets[n] != offsets[n - 1]]


def awkward_instants():
    """Quarter hours around last year's changes, and around some that lie further back."""
    centres = {datetime(2018, 11, 4, 3, tzinfo=UTC), datetime(2019, 2, 17, 2, tzinfo=UTC)}
    for name in ZONES:
        centres.update(offset_changes(ZoneInfo(name), datetime.now(UTC).year - 1))
    steps = [*range(-5, 6), *range(-100, 101, 9)]
    return sorted({centre + step * QUARTER for centre in centres for step in steps})


def period(key, local):
    day = local.date()
    return {
        "hour": f"{day}T{local:%H}:00{local.isoformat()[-6:]}",
        "day": str(day),
        "week": str(day - timedelta(days=day.weekday())),
        "month": f"{day:%Y-%m}",
    }[key]


def test_periods_agree_with_zoneinfo(machine):
    instants = awkward_instants()
    add_calls(machine, "s", *({"at": instant.isoformat()} for instant in instants))
    machine.start().sync()
    for name in ZONES:
        times = [instant.astimezone(ZoneInfo(name)) for instant in instants]
        for key in ("hour", "day", "week", "month"):
            expected = Counter(period(key, local) for local in times)
            found = columns(api(machine, by=key, timezone=name), key, "calls")
            assert found == list(expected.items()), (name, key)
        days = Counter(local.date() for local in times)
        for change in offset_changes(ZoneInfo(name), instants[-1].year):
            day = change.astimezone(ZoneInfo(name)).date()
            report = api(machine, since=day, until=day, timezone=name)
            assert report["total"]["calls"] == days[day], (name, day)


def test_the_zone_is_the_callers_own(machine):
    add_calls(machine, "s", {"at": "2026-11-01T04:30:00Z"}, {"at": "2026-11-02T04:30:00Z"})
    machine.start()
    assert columns(machine.usage(), "day") == [("2026-11-01",), ("2026-11-02",)]
    for zone in ("America/New_York", ":America/New_York", "EST5EDT,M3.2.0,M11.1.0"):
        report = machine.usage(env={"TZ": zone})
        assert report["timezone"] == zone.lstrip(":")
        assert columns(report, "day", "calls") == [("2026-11-01", 2)]
    hours = machine.usage("--by", "hour", "--timezone", "+05:30", env={"TZ": "Asia/Tokyo"})
    assert columns(hours, "hour") == [("2026-11-01T10:00+05:30",), ("2026-11-02T10:00+05:30",)]


def test_costs_are_exact_and_never_guessed(machine):
    tenth = {"input_tokens": 100_000, "output_tokens": 0}
    haiku = {"model": "claude-haiku-4-5-20251001", "usage": tenth}
    add_calls(machine, "s", haiku, haiku, {**haiku, "at": 4000}, {"model": "claude-next"})
    machine.start().sync()
    report = api(machine, by="model")
    assert columns(report, "model", "cost_usd", "unpriced_calls") == [
        ("claude-haiku-4-5-20251001", Decimal("0.3"), 0),
        ("claude-next", None, 1),
    ]
    assert report["total"]["cost_usd"] == Decimal("0.3")
    assert api(machine, model="claude-next")["total"]["cost_usd"] is None
    table = machine.run("usage", "--by", "model").stdout
    assert "unknown" in table
    assert "$0.30+" in table
    assert "claude-next. Give one with 'tma1 prices set MODEL'" in table
    assert f"{machine.data}/prices.json" in table


def test_a_price_added_later_applies_to_stored_calls(machine):
    add_calls(machine, "s", {"model": "claude-next"})
    assert machine.usage()["unpriced_models"] == ["claude-next"]
    prices = {"models": {"claude-next": {"input": 1000, "output": 2000}}}
    (machine.data / "prices.json").write_text(json.dumps(prices))
    assert columns(machine.usage(), "cost_usd", "unpriced_calls") == [(0.05, 0)]


def test_projects_are_chosen_by_name_or_path(machine):
    work, play = machine.home / "work" / "api", machine.home / "play" / "api"
    for root in (work, play):
        (root / "src").mkdir(parents=True)
        add_calls(machine, root.parent.name, {"cwd": str(root)})
    machine.start()

    def selected(project):
        return columns(machine.usage("--by", "project", "--project", project), "project")

    both = [("play/api",), ("work/api",)]
    assert selected("api") == selected(".") == both
    for project in ("work/api", "./work/api/src", "play/../work/api/", "./work/api/gone", work):
        assert selected(project) == [("work/api",)]
    assert selected("elsewhere") == []
    assert f"Only work in {work}\n" in machine.run("usage", "--project", "./work").stdout
    roots = columns(api(machine, by="project"), "project_root")
    assert roots == [(str(play),), (str(work),)]


def test_sessions_carry_their_titles(machine):
    append(claude_path(machine.home, "s"), claude_user("s", "Fix the login form"))
    add_calls(machine, "s", {"at": 1})
    machine.start().sync()
    report = machine.usage("--by", "session,agent", "--agent", "CC,codex")
    assert columns(report, "session", "title", "agent") == [
        ("s", "Fix the login form", "claude_code")
    ]
    assert machine.usage("--agent", "codex")["rows"] == []


BAD_VALUES = [
    ("by", "year", "hour, day, week"),
    ("since", "2026-02-30", "YYYY-MM-DD"),
    ("until", "tomorrow", "YYYY-MM-DD"),
    ("timezone", "Mars/Olympus", "Europe/Paris"),
    ("timezone", "../zoneinfo/UTC", "Europe/Paris"),
    ("agent", "hal", "claude_code, codex"),
]


def test_the_command_refuses_bad_values_before_it_starts_anything(machine):
    for option, value, choices in BAD_VALUES:
        result = machine.run("usage", f"--{option}", value, check=False)
        assert (result.returncode, result.stdout) == (1, "")
        assert f"'{value}'" in result.stderr
        assert choices in result.stderr
    assert "--json and --csv" in machine.run("usage", "--json", "--csv", check=False).stderr
    assert not machine.data.exists()


def test_the_route_refuses_bad_values(daemon):
    queries = [(urlencode({option: value}), f"'{value}'") for option, value, _ in BAD_VALUES]
    queries += [("since=2026-01-02&until=2026-01-01", "is after"), ("by=day&by=week", "'by'")]
    for query, cause in queries:
        reply = daemon.http("GET", f"/api/usage?{query}")
        assert reply.status == 400
        assert cause in reply.json()["error"]


def test_an_empty_report_says_what_to_do(daemon):
    assert daemon.run("usage").stdout.startswith("No usage yet.")
    assert daemon.run("usage", "--project", "x").stdout.startswith("No usage matches")
    assert daemon.run("usage", "--csv").stdout.splitlines() == [
        "day,calls,input,output,reasoning,cache_read,cache_write,cost_usd,unpriced_calls"
    ]
    report = daemon.usage()
    assert report["rows"] == []
    assert set(report["total"].values()) == {0}


LONG_BRANCH = "feature/日本語の長い名前-with-a-very-long-description"
BRANCHES = ['=HYPERLINK("x","y")', "red\x1b[31m\x9b0m\x07", LONG_BRANCH]


@pytest.fixture
def odd_branches(machine):
    usage = {"input_tokens": 1_234_567, "cache_read_input_tokens": 987_654_321}
    add_calls(machine, "s", *({"gitBranch": branch, "usage": usage} for branch in BRANCHES))
    return machine.start()


def width_of(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def run_on_terminal(machine, width, *args):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, width, 0, 0))
    with subprocess.Popen([BUILD / "tma1", *args], env=machine.env, stdout=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


def test_the_table_fits_the_terminal(odd_branches):
    args = ("usage", "--by", "day,branch")
    piped = odd_branches.run(*args).stdout
    assert LONG_BRANCH in piped
    assert "2,962,962,963" in piped
    for width in (40, 60, 80, 140):
        lines = run_on_terminal(odd_branches, width, *args).splitlines()
        assert lines == odd_branches.run(*args, env={"COLUMNS": str(width)}).stdout.splitlines()
        assert max(map(width_of, lines)) <= width
        table = lines[: len(BRANCHES) + 4]
        assert table[-1].startswith("Total")
        assert len(set(map(width_of, table))) == 1


def test_users_text_stays_text(odd_branches):
    outputs = [
        odd_branches.run("usage", "--by", "branch", *flags).stdout
        for flags in ([], ["--csv"], ["--json"])
    ]
    for output in outputs:
        assert {c for c in output if unicodedata.category(c) == "Cc"} == {"\n"}
    assert {row["branch"] for row in csv.DictReader(io.StringIO(outputs[1]))} == {
        '\'=HYPERLINK("x","y")',
        "red\ufffd[31m\ufffd0m\ufffd",
        LONG_BRANCH,
    }
    assert {row["branch"] for row in json.loads(outputs[2])["rows"]} == set(BRANCHES)
