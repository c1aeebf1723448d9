"""A daemon with nothing to do, after it has imported 15,000 sessions."""

import time

from stand import tma1
from stand.bench import Bench
from stand.peers import Agentsview
from stand.process import cpu_of, family, memory_of
from stand.report import Section, size

SETTLE_SECONDS = 12
SECONDS = 20
SCAN_EVERY_SECONDS = 600
SHARE_MAX = 0.001
DAEMON_BYTES_MAX = 25e6
BOTH_BYTES_MAX = 60e6


def idle_shares(pids: list[int]) -> list[float]:
    time.sleep(SETTLE_SECONDS)
    before = [cpu_of(pid) for pid in pids]
    time.sleep(SECONDS)
    return [(cpu_of(pid) - used) / SECONDS for pid, used in zip(pids, before, strict=True)]


def measure(bench: Bench) -> Section:
    section = Section("Idle", ["", "Of a core", "Resident memory"])
    ours, home = bench.many_sessions
    with ours.daemon() as daemon:
        home.check("tma1", tma1.totals(ours.usage_by_day()))
        files = daemon.ask("/status")["ingest"]["files_total"]
        pids = list(family(daemon.pid))
        shares = idle_shares(pids)
        memories = [memory_of(pid) for pid in pids]
        before = cpu_of(daemon.pid)
        tma1.sync(daemon)
        scan_share = (cpu_of(daemon.pid) - before) / SCAN_EVERY_SECONDS
    section.add(f"tma1's daemon, with {files:,} files", f"{shares[0]:.4%}", size(memories[0]))
    section.add("Its scan of all files, every 10 minutes", f"{scan_share:.4%}")
    section.add("Its store", f"{sum(shares[1:]):.4%}", size(sum(memories[1:])))
    if bench.with_peers:
        with Agentsview(bench.work, bench.new_folder(), bench.new_folder()).daemon() as theirs:
            [share] = idle_shares([theirs.pid])
            section.add("agentsview, with no files", f"{share:.4%}", size(memory_of(theirs.pid)))
    share = sum(shares) + scan_share
    section.judge("Under 0.1% of a core", f"{share:.3%}", share < SHARE_MAX)
    section.judge("The daemon under 25 MB", size(memories[0]), memories[0] < DAEMON_BYTES_MAX)
    if not bench.greptime:
        both = sum(memories)
        section.judge("With the built-in store under 60 MB", size(both), both < BOTH_BYTES_MAX)
    return section
