"""A word that three old sessions hold, and one that nearly all do."""

import json
from dataclasses import dataclass

from stand.bench import Bench
from stand.homes import COMMON_WORD, RARE_SESSIONS, RARE_WORD, Home
from stand.process import median_seconds, typical
from stand.report import Section, add_growth, by_size, duration

WORDS = {"rare": RARE_WORD, "common": COMMON_WORD}
LIMIT = 10
RUNS = 11
RARE_SECONDS_MAX = 0.02


@dataclass
class Times:
    command: float
    request: float


def check(program: str, word: str, *results: list[dict[str, str]]) -> None:
    for hits in results:
        found = {hit["session_id"] for hit in hits}
        if not (found == RARE_SESSIONS if word == RARE_WORD else found):
            raise SystemExit(f"{program} finds '{word}' in {found or 'nothing'}")


def time_tma1(bench: Bench, home: Home, word: str) -> Times:
    ours, _ = bench.imported_tma1(home)
    target = f"/api/search?query={word}&since_min=all&limit={LIMIT}"
    with ours.daemon() as daemon:
        command = typical(lambda: ours.run("search", word, "--json", f"--limit={LIMIT}"), RUNS)
        check("tma1", word, json.loads(command.output)["sessions"], daemon.ask(target)["sessions"])
        return Times(command.wall, median_seconds(lambda: daemon.request(target), RUNS))


def time_agentsview(bench: Bench, home: Home, word: str) -> Times:
    """By its full-text index, which holds messages but not what tools took and gave."""
    theirs, _ = bench.imported_agentsview(home)
    flags = ["--fts", "--json", "--include-one-shot", "--include-children", f"--limit={LIMIT}"]
    target = f"/api/v1/search?q={word}&limit={LIMIT}"
    with theirs.daemon("--no-sync") as daemon:
        command = typical(lambda: theirs.run("session", "search", word, *flags), RUNS)
        matches = json.loads(command.output)["matches"]
        check("agentsview", word, matches, daemon.ask(target)["results"])
        return Times(command.wall, median_seconds(lambda: daemon.request(target), RUNS))


def measure(bench: Bench) -> Section:
    section = by_size("Search", [home.name for home in bench.homes])
    for kind, word in WORDS.items():
        ours = [time_tma1(bench, home, word) for home in bench.homes]
        theirs = [time_agentsview(bench, home, word) for home in bench.peer_homes]
        for program, all_times in (("tma1", ours), ("agentsview", theirs)):
            label = f"{program}, {kind} word"
            add_growth(section, f"{label}, command", [each.command for each in all_times])
            add_growth(section, f"{label}, request", [each.request for each in all_times])
        our = ours[-1]
        if theirs:
            target = f"Faster than agentsview: {kind} word"
            section.judge_speed(f"{target}, command", our.command, theirs[-1].command, 1)
            section.judge_speed(f"{target}, request", our.request, theirs[-1].request, 1)
        if word == RARE_WORD:
            for way, seconds in (("command", our.command), ("request", our.request)):
                target = f"Under 20 ms: rare word, {way}"
                section.judge(target, duration(seconds), seconds < RARE_SECONDS_MAX)
    return section
