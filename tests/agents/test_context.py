"""What tma1 tells a real agent, as the model server receives it."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from rig.agent import Agent
from rig.machine import BROKEN_LINE, CORRECT_LINE, DEADLINE, REPOSITORY
from rig.model import Purpose
from rig.script import Edit, Read, Say, Shell, Step

BUILD = "make"
TEST = "python3 -m unittest"
BLOCK = re.compile(r"<tma1-context>\n.*?</tma1-context>", re.DOTALL)

FIX_BUILD = Edit("till.c", "    return missing_total;", "    return 0;")
FIX_TEST = Edit("cart.py", BROKEN_LINE, CORRECT_LINE)


def blocks(text: str) -> list[str]:
    """Without the example in the instructions that the install gave the project."""
    instructions = (REPOSITORY / "packaging" / "instructions.md").read_text()
    return [block for block in BLOCK.findall(text) if block not in instructions]


def times(count: int, command: str) -> list[Step]:
    return [Shell(command)] * count


@pytest.mark.parametrize(
    ("command", "fix", "kind", "quoted"),
    [
        (TEST, FIX_TEST, "test_stuck", "test_total|253 != 750"),
        (f"{BUILD} 2>&1 | tail -20", FIX_BUILD, "repeated_failed_build", "missing_total"),
    ],
    ids=["test", "piped build"],
)
def test_the_fifth_failure_brings_the_loop_warning(
    agent: Agent, command: str, fix: Edit, kind: str, quoted: str
) -> None:
    turn = agent.work(
        "Make it pass.", Read(fix.file), *times(5, command), fix, Shell(command), Say("It passes.")
    )
    assert turn.findings() == [(6, kind)]
    assert re.search(f"{kind} — .*({quoted})", turn.news()[6])
    assert not turn.errors


def test_three_failures_block_the_stop_once(agent: Agent) -> None:
    turn = agent.work("Build it.", *times(3, BUILD), Say("I am done."), Say("It is broken."))
    assert turn.findings() == [(4, "repeated_failed_build")]

    # Here the agent does not say stop_hook_active, so only tma1's memory keeps it from blocking.
    later = agent.work("Leave it.", Say("I will."), flags=agent.resume_flags(turn.session))
    assert later.session == turn.session
    assert len(later.news()) == 1


def test_an_edit_of_a_file_changed_from_outside_brings_a_warning(agent: Agent) -> None:
    cart = agent.machine.project / "cart.py"

    def change_currency() -> None:
        cart.write_text(cart.read_text().replace("EUR", "Swiss francs"))

    edit = Edit("cart.py", BROKEN_LINE, CORRECT_LINE, meanwhile=change_currency)
    turn = agent.work("Fix the total.", Read("cart.py"), edit, Say("Fixed."))
    assert turn.findings() == [(2, "stale_file_view")]
    assert re.search(r"stale_file_view — .*cart\.py", turn.news()[2])
    assert CORRECT_LINE in cart.read_text(), "a warning must not refuse the edit"


@pytest.mark.parametrize("claude_code_is_first", [True, False], ids=["claude first", "codex first"])
def test_two_live_agents_that_edit_one_file_are_both_told(
    claude_code: Agent, codex: Agent, claude_code_is_first: bool
) -> None:
    first, second = (claude_code, codex) if claude_code_is_first else (codex, claude_code)
    meet = Barrier(2, timeout=DEADLINE).wait
    # They meet three times: both have read; the first has edited; the second has.
    first_steps = (
        Read("cart.py"),
        Edit("cart.py", "CURRENCY = 'EUR'", "CURRENCY = 'CHF'", meanwhile=meet),
        Edit("cart.py", "CURRENCY = 'CHF'", "CURRENCY = 'NOK'", meanwhile=lambda: (meet(), meet())),
        Say("Changed."),
    )
    second_steps = (
        Read("cart.py"),
        Edit("cart.py", BROKEN_LINE, CORRECT_LINE, meanwhile=lambda: (meet(), meet())),
        Say("Fixed.", meanwhile=meet),
    )
    with ThreadPoolExecutor() as pool:
        first_turn = pool.submit(first.work, "Change the currency.", *first_steps)
        second_turn = second.work("Fix the total.", *second_steps)
    assert second_turn.findings() == [(2, "peer_edit_conflict")]
    assert first_turn.result().findings() == [(3, "peer_edit_conflict")]


def test_an_edit_after_the_last_pass_is_named_at_the_next_prompt(agent: Agent) -> None:
    late_edit = Edit("cart.py", "CURRENCY = 'EUR'", "CURRENCY = 'CHF'")
    turn = agent.work("Fix it.", Read("cart.py"), FIX_TEST, Shell(TEST), late_edit, Say("Fixed."))
    assert turn.findings() == []
    later = agent.work("Is it done?", Say("Not quite."), flags=agent.resume_flags(turn.session))
    assert later.findings() == [(0, "unverified_edits")]


def test_the_block_returns_after_compaction(agent: Agent) -> None:
    turn = agent.work("Build it.", Shell(BUILD), Shell("ls", fills_context=True), Say("It fails."))
    purposes = [call.request.purpose for call in turn.calls]
    assert purposes[-2:] == [Purpose.COMPACTION, Purpose.TURN]
    [block] = blocks(turn.conversations()[-1])
    assert "shop" in block
    assert "missing_total" in block, "the summary lost the failure, and the block brings it back"


def test_a_healthy_red_then_green_run_is_told_nothing(agent: Agent) -> None:
    attempt = "    return price - quantity"
    turn = agent.work(
        "Fix the total.",
        Shell(TEST),
        Read("cart.py"),
        Edit("cart.py", BROKEN_LINE, attempt),
        Shell(TEST),
        Edit("cart.py", attempt, CORRECT_LINE),
        Shell(TEST),
        Say("Fixed."),
    )
    news = turn.news()
    assert "FAILED" in news[1] and "FAILED" in news[4] and "OK" in news[6]
    assert len(blocks(news[0])) <= 1
    assert [text for text in news[1:] if "tma1" in text] == []
    assert turn.findings() == []
    assert not turn.errors

    # The silence was a choice: the hooks did run.
    assert "last_heard" in agent.checkup()["hooks"]
