"""`tma1 commits`. Each call is a power of two of thousands of tokens, so a sum names its calls."""

import json
from decimal import Decimal

import pytest
from harness.workshop import Claude, Workshop

START = {
    "cart.py": "def total(price, quantity):\n    return price + quantity\n",
    "till.py": "def change(paid, due):\n    print('debugging the till')\n    return paid - due\n",
    ".gitignore": "scratch/\n",
}
FIX = ("cart.py", "price + quantity", "price * quantity")
USD_PER_THOUSAND = Decimal("0.015")


@pytest.fixture
def shop(shared):
    return Workshop(shared, START)


def exact(shop, route, **query):
    return json.loads(shop.get(route, **query).body, parse_float=Decimal)


def parts(shop, **query):
    """Thousands of tokens for each commit and reason, which must add up to the usage report."""
    query = {"project": shop.path} | query
    shop.report("usage")
    report, usage = exact(shop, "commits", **query), exact(shop, "usage", **query)["total"]
    rows = report["commits"] + report["no_commit"]
    assert report["total"] == usage
    for whole, pieces in [
        (usage, rows),
        (report["committed"], report["commits"]),
        (report["not_committed"], report["no_commit"]),
        *((row, row["sessions"]) for row in rows),
    ]:
        for measure in usage:
            assert sum(piece.get(measure) or 0 for piece in pieces) == (whole.get(measure) or 0)
    return {row.get("subject") or row["reason"]: row["output"] // 1000 for row in rows}


def test_each_call_goes_to_one_commit_or_to_none(shop):
    claude = Claude(shop, "How should we fix the total?").say(1)
    claude.ask("Do so, and clean the till.").write("scratch/plan.md", "First the total.\n", 2)
    claude.edit("cart.py", "price + quantity", "price - quantity", 4)
    claude.edit("cart.py", "price - quantity", "price * quantity", 8).say(16)
    shop.commit("Fix the total")
    claude.say(32).edit("till.py", "    print('debugging the till')\n", "", 64)
    shop.commit("Clean the till")
    claude.say(128)
    claude.ask("Try a discount.").write("discount.py", "DISCOUNT = 'ten percent'\n", 256)
    (shop.path / "discount.py").unlink()
    claude.ask("Add tax.").write("tax.py", "VALUE_ADDED_TAX = 0.2\n", 512).say(1024)
    claude.ask("Thanks.").say(2048)
    Claude(shop, "Who are you?").say(4096, model="a-model-without-a-price")
    assert parts(shop) == {
        "Fix the total": 1 + 2 + 4 + 8 + 16,
        "Clean the till": 32 + 64 + 128,
        "not_found": 256,
        "uncommitted": 512 + 1024,
        "no_edit": 2048 + 4096,
    }
    report = exact(shop, "commits", project=shop.path)
    assert [(row["commit"], row["cost_usd"]) for row in report["commits"]] == [
        (shop.git("rev-parse", "HEAD"), 224 * USD_PER_THOUSAND),
        (shop.git("rev-parse", "HEAD~"), 31 * USD_PER_THOUSAND),
    ]
    printed = shop.machine.run("commits", "--project", shop.path).stdout.splitlines()
    rows = [" ".join(line.split()) for line in printed]
    assert any(row.endswith("Clean the till 1 3 $3.36") for row in rows)
    assert "none Led to no recorded edit 2 2 $30.72+" in rows
    assert rows[-1] == "Total 13 $61.43+"


def test_sessions_worktrees_renames_and_rebases(shop):
    tree = shop.path.with_name(shop.path.name + "-tree")
    shop.git("worktree", "add", "-b", "fix", tree)
    fixer = Claude(shop, "Fix the total.", tree).edit(*FIX, 1)
    other = Claude(shop, "Add tax.", tree).write("tax.py", "VALUE_ADDED_TAX = 0.2\n", 2)
    fixer.ask("Commit it.").say(4)
    shop.commit("Fix and tax", tree=tree)
    shop.git("mv", "cart.py", "basket.py")
    shop.commit("Rename the cart")
    shop.git("rebase", "main", tree=tree)
    assert parts(shop) == {"Fix and tax": 7}
    [commit] = shop.report("commits", project=shop.path)["commits"]
    assert commit["commit"] == shop.git("rev-parse", "fix")
    assert [(row["session"], row["title"], row["output"]) for row in commit["sessions"]] == [
        (fixer.session, "Fix the total.", 5000),
        (other.session, "Add tax.", 2000),
    ]
    shop.git("merge", "--squash", "fix")
    shop.commit("Squashed")
    shop.git("worktree", "remove", tree)
    assert parts(shop) == {"Fix and tax": 7}
    shop.git("branch", "-D", "fix")
    assert parts(shop) == {"Squashed": 7}


@pytest.mark.parametrize(
    ("zone", "day", "begins", "ends"),
    [
        ("America/New_York", "2026-11-01", "2026-11-01T04:00Z", "2026-11-02T05:00Z"),
        ("Australia/Adelaide", "2026-10-04", "2026-10-03T14:30Z", "2026-10-04T13:30Z"),
        ("Asia/Kolkata", "2026-11-05", "2026-11-04T18:30Z", "2026-11-05T18:30Z"),
    ],
)
def test_dates_select_calls_and_move_none(shop, zone, day, begins, ends):
    shop.next_at("2026-10-01T00:00Z")
    claude = Claude(shop, "Fix the total.")
    for edge, before in ((begins, 1), (ends, 4)):
        shop.next_at(edge)
        shop.now -= shop.STEP
        claude.say(before).say(2 * before)
    claude.edit(*FIX, 16)
    shop.next_at("2026-11-10T00:00Z")
    shop.commit("Fix the total")
    assert parts(shop, since=day, until=day, timezone=zone) == {"Fix the total": 2 + 4}
    assert parts(shop, until=day, timezone=zone) == {"Fix the total": 1 + 2 + 4}


def test_more_edits_than_one_read_of_the_store_holds(shop):
    claude = Claude(shop, "Fix the total.").edit(*FIX, 1)
    shop.commit("Fix the total")
    calls = [f"toolu_{claude.session}_{number}" for number in range(3001)]
    write = {"type": "tool_use", "name": "Write", "input": {"file_path": f"{shop.path}/empty"}}
    claude.ask("Make an empty file.").say(2, [write | {"id": call} for call in calls])
    claude.ask([{"type": "tool_result", "tool_use_id": call} for call in calls])
    assert parts(shop) == {"Fix the total": 1, "not_found": 2}


def test_expired_edits_explain_nothing_and_their_cost_stays(machine):
    machine.env["TMA1_DATA_TTL"] = "30d"
    shop = Workshop(machine, START)
    shop.next_at("2025-01-01T00:00Z")
    Claude(shop, "Fix the total.").edit(*FIX, 1)
    shop.commit("Fix the total")
    machine.start()
    assert parts(shop) == {"no_edit": 1}
    assert shop.known("cart.py") == []


def test_all_projects_add_up_with_the_recordings_and_a_folder_outside_git(shared):
    plain = Workshop(shared, START, git=False)
    Claude(plain, "Fix the total.").edit(*FIX, 1)
    assert parts(plain) == {"no_repository": 1}
    shared.add_recording("codex")
    assert parts(plain, project="")["no_repository"] > 1
    assert parts(plain, project="no-such-project") == {}
    refused = shared.run("commits", "--since", "2026-02-30", check=False)
    assert (refused.returncode, "is not a date" in refused.stderr) == (1, True)
    assert plain.get("commits", timezone="Mars/Olympus").status == 400
