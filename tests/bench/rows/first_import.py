"""From an empty data directory until all text can be searched."""

from stand import peers
from stand.bench import Bench, Import
from stand.report import Section, add_growth, by_size, size


def add_import(section: Section, program: str, imports: list[Import]) -> None:
    add_growth(section, f"{program}, wall", [each.cost.wall for each in imports])
    add_growth(section, f"{program}, CPU", [each.cost.cpu for each in imports])
    add_growth(section, f"{program}, peak memory", [each.cost.memory for each in imports], "B")
    add_growth(section, f"{program}, disk", [each.disk for each in imports], "B")


def measure(bench: Bench) -> Section:
    section = by_size("First import", [home.name for home in bench.homes])
    ours = [bench.imported_tma1(home)[1] for home in bench.homes]
    theirs = []
    for home in bench.peer_homes:
        agentsview, done = bench.imported_agentsview(home)
        home.check("agentsview", peers.totals(agentsview.run_alone(*peers.AGENTSVIEW_USAGE)))
        theirs.append(done)
    add_import(section, "tma1", ours)
    add_import(section, "agentsview", theirs)
    add_growth(
        section, "Floor: reading the files", [home.seconds_to_read() for home in bench.homes]
    )
    if theirs:
        our, their = ours[-1], theirs[-1]
        section.judge_speed("5× as fast as agentsview", our.cost.wall, their.cost.wall, 5)
        for what, mine, other in (
            ("memory", our.cost.memory, their.cost.memory),
            ("disk", our.disk, their.disk),
        ):
            section.judge(f"Less {what}", f"{size(mine)} against {size(other)}", mine < other)
    return section
