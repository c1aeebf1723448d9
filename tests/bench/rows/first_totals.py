"""From an empty data directory to a correct report by day."""

import shutil
from functools import partial

from stand import tma1
from stand.bench import Bench
from stand.homes import Home
from stand.process import Cost, typical
from stand.report import Section, add_growth, by_size

RUNS = 3


def first_report(bench: Bench, home: Home) -> Cost:
    ours = bench.new_tma1(home.path)
    cost = ours.usage_by_day()
    home.check("tma1", tma1.totals(cost))
    shutil.rmtree(ours.data)
    return cost


def measure(bench: Bench) -> Section:
    section = by_size("First totals", [home.name for home in bench.homes])
    floors = [home.seconds_to_read() for home in bench.homes]
    ours = [typical(partial(first_report, bench, home), RUNS) for home in bench.homes]
    theirs = [bench.ccusage(home) for home in bench.peer_homes]
    for program, costs in (("tma1", ours), ("ccusage", theirs)):
        add_growth(section, f"{program}, wall", [cost.wall for cost in costs])
        add_growth(section, f"{program}, CPU", [cost.cpu for cost in costs])
        add_growth(section, f"{program}, peak memory", [cost.memory for cost in costs], "B")
    add_growth(section, "Floor: reading the files", floors)
    if theirs:
        section.judge_speed("At least half as fast as ccusage", ours[-1].wall, theirs[-1].wall, 0.5)
    return section
