"""A report by day, of a history that is already imported."""

from stand import peers, tma1
from stand.bench import Bench
from stand.homes import Home
from stand.process import run, typical
from stand.report import Section, add_growth, by_size

OUR_RUNS = 11
THEIR_RUNS = 5


def time_tma1(bench: Bench, home: Home) -> tuple[float, float]:
    """With the daemon running, and without."""
    ours, _ = bench.imported_tma1(home)
    with ours.daemon():
        served = typical(ours.usage_by_day, OUR_RUNS)
    alone = typical(ours.usage_by_day, OUR_RUNS)
    for cost in (served, alone):
        home.check("tma1", tma1.totals(cost))
    return served.wall, alone.wall


def time_agentsview(bench: Bench, home: Home) -> tuple[float, float]:
    """The same. Its first report fills a cache, which the median leaves out."""
    theirs, _ = bench.imported_agentsview(home)
    alone = typical(lambda: theirs.run_alone(*peers.AGENTSVIEW_USAGE), THEIR_RUNS)
    # --offline reads the database itself, even while a server runs.
    through_server = [word for word in peers.AGENTSVIEW_USAGE if word != "--offline"]
    with theirs.daemon("--no-sync"):
        served = typical(lambda: theirs.run(*through_server), THEIR_RUNS)
    for cost in (served, alone):
        home.check("agentsview", peers.totals(cost))
    return served.wall, alone.wall


def measure(bench: Bench) -> Section:
    section = by_size("Usage by day", [home.name for home in bench.homes])
    ours = [time_tma1(bench, home) for home in bench.homes]
    agentsview = [time_agentsview(bench, home) for home in bench.peer_homes]
    ccusage = [bench.ccusage(home).wall for home in bench.peer_homes]
    for program, walls in (("tma1", ours), ("agentsview", agentsview)):
        add_growth(section, f"{program}, daemon running", [served for served, _ in walls])
        add_growth(section, f"{program}, no daemon", [alone for _, alone in walls])
    add_growth(section, "ccusage", ccusage)
    floor = typical(lambda: run([bench.build / "tma1", "version"], {}), OUR_RUNS).wall
    add_growth(section, "Floor: `tma1 version`", [floor] * len(bench.homes))
    if bench.with_peers:
        served, _ = ours[-1]
        section.judge_speed("20× as fast as ccusage", served, ccusage[-1], 20)
        section.judge_speed("5× as fast as agentsview", served, min(agentsview[-1]), 5)
    return section
