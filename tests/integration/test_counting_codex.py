"""Each call in Codex's rollouts is counted once, with or without usage records."""

import pytest
from harness import new_id
from harness.files import (
    append,
    codex_count,
    codex_line,
    codex_path,
    codex_record,
    codex_start,
    codex_usage,
)

LATER = "2026-11-20T13-00-00"
BOTH_ORDERS = pytest.mark.parametrize("fork_first", [False, True], ids=["parent", "fork"])


def counts(*pairs, at=0):
    return [codex_count(total, last, at + step) for step, (total, last) in enumerate(pairs, 1)]


def write(machine, thread, *lines):
    append(codex_path(machine.home, thread), *lines)


def fork_start(fork, parent, **meta):
    """A fork's own header, then its copy of the parent's, an hour later."""
    own, _ = codex_start(fork, 3600, forked_from_id=parent, **meta)
    return own, *codex_start(parent, 3600)


def write_in_order(machine, parent, forks, fork_first):
    files = [(codex_path(machine.home, parent[0]), parent[1])]
    files += [(codex_path(machine.home, fork, LATER), lines) for fork, lines in forks]
    for path, lines in reversed(files) if fork_first else files:
        append(path, *lines)
        machine.sync()


@pytest.mark.parametrize(
    ("events", "calls", "tokens"),
    [
        pytest.param([(100, 100), (100, 100), (250, 150), (40, 40)], 3, 290, id="repeat-restart"),
        pytest.param([(100, 100), (200, 100), (300, 100)], 3, 300, id="equal-calls"),
        pytest.param([(100, 100), (250, 150), (100, 100), (250, 150)], 4, 500, id="same-again"),
        pytest.param([(5100, 100), (5300, 200)], 2, 300, id="inherited-total"),
    ],
)
def test_a_call_is_a_move_of_the_running_total(shared, session, events, calls, tokens):
    write(shared, session, *codex_start(session), *counts(*events))
    assert shared.spent(session) == (calls, tokens, 0)


def test_the_running_total_and_the_model_survive_a_restart(daemon, session):
    write(daemon, session, *codex_start(session, model="gpt-5.2"), *counts((100, 100)))
    daemon.sync()
    daemon.restart()
    write(daemon, session, *counts((100, 100), (250, 150), at=10))
    assert daemon.spent(session) == (2, 250, 0)
    assert {row["model"] for row in daemon.rows("tma1_llm_calls", session)} == {"gpt-5.2"}


def test_events_without_usage_are_no_calls(shared, session):
    estimate = {**codex_usage(0), "total_tokens": 4000}
    empty = codex_line("event_msg", type="token_count", info=None)
    write(shared, session, *codex_start(session), empty, *counts((100, 100), (100, estimate)))
    assert shared.spent(session) == (1, 100, 0)


def test_each_call_takes_the_model_of_its_turn(shared, session):
    change = codex_line("turn_context", 5, model="gpt-5.5")
    first, second = codex_count(100, 100, 1), codex_count(250, 150, 6)
    write(shared, session, *codex_start(session), first, change, second)
    shared.sync()
    rows = shared.rows("tma1_llm_calls", session)
    assert [(r["model"], r["input_tokens"]) for r in rows] == [("gpt-5.4", 100), ("gpt-5.5", 150)]


@pytest.mark.parametrize("form", ["count", "record", "both"])
def test_buckets_are_disjoint(shared, session, form):
    usage = codex_usage(900, cached=600, output=80, reasoning=30)
    count, record = codex_count(usage, usage), codex_record(session, new_id(), usage)
    lines = {"count": [count], "record": [record], "both": [record, count]}[form]
    write(shared, session, *codex_start(session), *lines)
    assert shared.spent(session) == (1, 300, 80)
    [row] = shared.rows("tma1_llm_calls", session)
    assert (row["cache_read_tokens"], row["reasoning_tokens"]) == (600, 30)


def test_an_old_thread_resumed_by_a_version_that_writes_records(shared, session):
    record = codex_record(session, new_id(), codex_usage(150), at=10)
    old, new = counts((100, 100)), counts((250, 150), (250, 150), at=10)
    write(shared, session, *codex_start(session), *old, record, *new)
    assert shared.spent(session) == (2, 250, 0)


@BOTH_ORDERS
@pytest.mark.parametrize("own", [(70, 80, 90), (80, 80, 80)], ids=["distinct", "equal"])
def test_forks_that_repeat_their_parent_keep_only_their_own_calls(shared, fork_first, own):
    parent, first, second = new_id(), new_id(), new_id()
    history = (100, 100), (250, 150)
    copied = [codex_count(total, last, 3600) for total, last in history]
    # The parent and both forks go on from 250, each with a call of its own.
    calls = [codex_count(250 + n, n, at) for n, at in zip(own, (7000, 3700, 3800), strict=True)]
    forks = [
        (first, [*fork_start(first, parent), *copied, calls[1]]),
        (second, [*fork_start(second, parent), *copied, calls[2]]),
    ]
    lines = [*codex_start(parent), *counts(*history), calls[0]]
    write_in_order(shared, (parent, lines), forks, fork_first)
    expected = [(3, 250 + own[0], 0), (1, own[1], 0), (1, own[2], 0)]
    assert shared.spent(parent, first, second) == expected


@BOTH_ORDERS
@pytest.mark.parametrize("inherited", [0, 250])
def test_a_fork_that_repeats_nothing_keeps_all_its_calls(shared, fork_first, inherited):
    parent, fork = new_id(), new_id()
    own = counts((inherited + 100, 100), (inherited + 180, 80), at=3700)
    forks = [(fork, [*codex_start(fork, 3600, forked_from_id=parent), *own])]
    lines = [*codex_start(parent), *counts((100, 100), (250, 150))]
    write_in_order(shared, (parent, lines), forks, fork_first)
    assert shared.spent(parent, fork) == [(2, 250, 0), (2, 180, 0)]


@BOTH_ORDERS
def test_copied_records_keep_their_owner_and_time(shared, fork_first):
    parent, fork = new_id(), new_id()
    made, copied = (codex_record(parent, parent, codex_usage(100), at) for at in (1, 3600))
    own = codex_record(fork, fork, codex_usage(80), 3700)
    forks = [(fork, [*fork_start(fork, parent), copied, own])]
    write_in_order(shared, (parent, [*codex_start(parent), made]), forks, fork_first)
    assert shared.spent(parent, fork) == [(1, 100, 0), (1, 80, 0)]
    [first], [second] = (shared.rows("tma1_llm_calls", key) for key in (parent, fork))
    assert second["ts"] - first["ts"] == 3699 * 1000


@BOTH_ORDERS
def test_an_old_subagent_that_copies_its_parent(shared, fork_first):
    parent, child = new_id(), new_id()
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent, "depth": 1}}}
    output = {"call_id": new_id(), "output": "You are the newly spawned agent. Begin."}
    lines = [
        *fork_start(child, parent, source=source),
        codex_count(100, 100, 3600),
        codex_count(250, 150, 3600),
        codex_line("response_item", 3600, type="function_call_output", **output),
        *counts((250, 150), (330, 80), at=3610),
    ]
    history = [*codex_start(parent), *counts((100, 100), (250, 150))]
    write_in_order(shared, (parent, history), [(child, lines)], fork_first)
    assert shared.spent(parent, child) == [(3, 330, 0), (0, 0, 0)]
    [row] = shared.rows("tma1_llm_calls", parent, where=f"agent_id = '{child}'")
    assert row["input_tokens"] == 80


def test_a_fork_of_a_fork_read_youngest_first(shared):
    first, second, third = new_id(), new_id(), new_id()
    history = codex_count(100, 100, 7200), codex_count(250, 150, 7200)
    opening = codex_start(third, 7200, forked_from_id=second)[0]
    copied = [{**line, "timestamp": opening["timestamp"]} for line in fork_start(second, first)]
    files = {
        third: [opening, *copied, *history, codex_count(330, 80, 7300)],
        second: [
            *fork_start(second, first),
            codex_count(100, 100, 3600),
            codex_count(250, 150, 3700),
        ],
        first: [*codex_start(first), codex_count(100, 100, 1)],
    }
    for thread, lines in files.items():
        write(shared, thread, *lines)
        shared.sync()
    assert shared.spent(first, second, third) == [(1, 100, 0), (1, 150, 0), (1, 80, 0)]


def test_unrelated_threads_with_equal_counts_are_each_counted(shared):
    threads = new_id(), new_id()
    for thread in threads:
        write(shared, thread, *codex_start(thread), *counts((100, 100), (250, 150)))
    assert shared.spent(*threads) == [(2, 250, 0)] * 2


def test_a_rewind_keeps_the_turn_that_it_dropped(shared, session):
    write(shared, session, *codex_start(session), *counts((100, 100), (250, 150)))
    rewound = codex_path(shared.home, f"{session}_{new_id()}", LATER)
    append(rewound, *codex_start(session, 3600), *counts((170, 70), at=3600))
    assert shared.spent(session) == (3, 320, 0)


def test_a_hook_does_not_displace_a_rollouts_call_that_has_no_id(shared, session):
    write(shared, session, *codex_start(session), codex_count(100, 100, 1))
    report = {"status": "completed", "response_id": new_id(), "token_usage": codex_usage(100)}
    shared.hook({"session_id": session, "hook_event_name": "PostModelRequest", **report}, "codex")
    assert shared.spent(session) == (1, 100, 0)
    assert [row["source"] for row in shared.rows("tma1_llm_calls", session)] == ["file"]
