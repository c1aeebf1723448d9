"""`tma1 blame`: the agent and prompt behind a line, or "not known"."""

import json
import shutil

import pytest
from harness import files, new_id
from harness.agent import Agent
from harness.workshop import Claude, Codex, Workshop

CART = """\
CURRENCY = 'EUR'


def total(price, quantity):
    return price + quantity


def label(product):
    return product.name


def weight(product):
    return product.grams
"""
FIX = ("price + quantity", "price * quantity")
FIXED = "    return price * quantity"
LABEL = "    return product.name\n"
GUARD = "    assert product is not None\n"


@pytest.fixture
def shop(shared):
    return Workshop(shared, {"cart.py": CART, ".gitignore": ".env\n"})


def test_two_agents_and_a_script_through_a_rename_and_a_rebase(shop):
    shop.git("switch", "-c", "feature")
    claude = Claude(shop, "Fix the total.").edit("cart.py", *FIX)
    shop.commit("Fix the total")
    codex = Codex(shop, "Give weights in kilograms.").edit("cart.py", ".grams", ".grams / 1000")
    shop.replace("cart.py", "product.name", "product.name.title()")
    shop.commit("Weigh in kilograms")
    shop.git("switch", "main")
    shop.git("mv", "cart.py", "basket.py")
    shop.write("basket.py", "import decimal\n" + CART)
    shop.commit("Rename the cart")
    shop.git("switch", "feature")
    shop.git("rebase", "main")
    claude.ask("Sell in dollars.").edit("basket.py", "'EUR'", "'USD'")
    shop.write("basket.py", shop.read("basket.py") + "# Written by a script.\n")

    shop.machine.sync()
    file = shop.path / "basket.py"
    report = json.loads(shop.machine.run("blame", file, "--json").stdout)
    found = {
        row["line"]: report["edits"][row["edit"]] for row in report["lines"] if "reason" not in row
    }
    assert {line: (e["agent"], e["session"], e["prompt"]) for line, e in found.items()} == {
        2: ("claude_code", claude.session, "Sell in dollars."),
        6: ("claude_code", claude.session, "Fix the total."),
        14: ("codex", codex.session, "Give weights in kilograms."),
    }
    assert report["former_names"] == ["cart.py"]
    by_git = [line[:40] for line in shop.git("blame", "-l", "--root", "basket.py").splitlines()]
    assert [row["commit"] or "0" * 40 for row in report["lines"]] == by_git

    one = shop.machine.run("blame", f"{file}:6").stdout
    assert f"Agent     Claude Code\nSession   {claude.session}" in one
    assert f"Prompt    Fix the total.\nCommit    {by_git[5][:8]} Fix the total" in one
    assert f"    -    return price + quantity\n    +{FIXED}\n" in one
    some = shop.machine.run("blame", f"{file}:14-99").stdout.splitlines()
    assert some[:4] == [
        f"{by_git[13][:8]}  [1] Codex         14      return product.grams / 1000",
        "-         not known         15  # Written by a script.",
        "",
        "The agent is known for 1 of 2 lines.",
    ]


def test_braces_and_blank_lines_go_with_the_words_beside_them(shop):
    by_agent = "int twice(int number)\n{\n\treturn 2 * number;\n}\n\n"
    by_script = "int half(int number)\n{\n\treturn number / 2;\n}\n\n"
    shop.write("sums.c", "#include <math.h>\n// The end.\n")
    shop.commit("Add a file")
    Claude(shop, "Double.").edit("sums.c", "// The end", by_agent + "// The end")
    shop.write("sums.c", shop.read("sums.c") + by_script)
    expected = [(line, "Double.") for line in by_agent.splitlines()]
    assert shop.blame("sums.c")[1:6] == shop.known("sums.c") == expected
    shop.commit("Add sums")
    assert shop.blame("sums.c")[1:6] == shop.known("sums.c") == expected


def test_the_same_line_from_two_sessions_and_a_script(shop):
    Claude(shop, "Guard labels.").edit("cart.py", LABEL, GUARD + LABEL)
    Codex(shop, "Guard weights.").edit(
        "cart.py", "weight(product):\n", f"weight(product):\n{GUARD}"
    )
    shop.write("cart.py", shop.read("cart.py") + f"\n\ndef size(product):\n{GUARD}")
    shop.commit("Add guards")
    shop.write("cart.py", shop.read("cart.py") + f"\n\ndef colour(product):\n{GUARD}")
    prompts = [prompt for text, prompt in shop.blame("cart.py") if text == GUARD.rstrip()]
    assert prompts == ["Guard labels.", "Guard weights.", "no_edit", "no_edit"]


def test_two_edits_that_fit_one_line_are_not_told_apart(shop):
    Claude(shop, "Fix it.").edit("cart.py", *FIX)
    shop.git("restore", "cart.py")
    Codex(shop, "Fix it again.").edit("cart.py", *FIX)
    assert shop.known("cart.py") == [(FIXED, "ambiguous")]


@pytest.mark.parametrize("how", ["committed", "undone", "discarded"])
def test_a_line_that_a_script_types_again_is_not_the_agents(shop, how):
    claude = Claude(shop, "Guard labels.").edit("cart.py", LABEL, GUARD + LABEL)
    if how == "undone":
        claude.ask("Take it out.").edit("cart.py", GUARD, "")
    else:
        if how == "committed":
            shop.commit("Add a guard")
        shop.write("cart.py", CART.replace("EUR", "CHF"))
        shop.commit("Go back, in francs")
    shop.replace("cart.py", LABEL, GUARD + LABEL)
    assert shop.known("cart.py") == []
    shop.commit("Add a guard by script")
    assert shop.known("cart.py") == []


def test_failed_denied_and_later_edits_count_for_nothing(shop):
    claude = Claude(shop, "Fix it.")
    change = {"file_path": str(shop.path / "cart.py"), "old_string": "", "new_string": FIXED}
    claude.tool("Edit", change, error="File has not been read yet.")
    claude.tool("Edit", change, error="The user doesn't want to proceed with this tool use.")
    shop.replace("cart.py", *FIX)
    shop.commit("Fix it by script")
    claude.tool("Edit", change)
    assert shop.known("cart.py") == []


def test_an_amended_commit_and_a_staged_rename(shop):
    shop.commit("Begin a fix")
    Claude(shop, "Fix it.").edit("cart.py", *FIX)
    shop.commit("Fix it", "--amend")
    shop.git("mv", "cart.py", "it's a 篮子.py")
    assert shop.known("it's a 篮子.py") == [(FIXED, "Fix it.")]


def test_whole_file_writes(shop):
    first, second = "Bring the cart to the till.\n", "Pay for what is in it.\n"
    Claude(shop, "Write notes.").write("notes.txt", first)
    Claude(shop, "Write more.").write("notes.txt", first + second, has_diff=False)
    assert shop.known("notes.txt") == [(first[:-1], "Write notes."), (second[:-1], "Write more.")]

    shop.replace("cart.py", "EUR", "CHF")
    Claude(shop, "Rewrite.").write("cart.py", shop.read("cart.py").replace(*FIX))
    assert shop.known("cart.py") == [(FIXED, "Rewrite.")]
    shop.commit("Rewrite")
    shop.replace("cart.py", "CHF", "GBP")
    Claude(shop, "Again.").write("cart.py", shop.read("cart.py"), has_diff=False)
    assert shop.known("cart.py") == [("CURRENCY = 'GBP'", "overwritten"), (FIXED, "Rewrite.")]


def test_a_replacement_does_not_claim_the_lines_it_keeps(shop):
    shop.replace("cart.py", LABEL, GUARD + LABEL)
    old = f"def label(product):\n{GUARD}{LABEL}"
    new = f"def title(product):\n{GUARD}    return product.title\n"
    Claude(shop, "Use titles.").edit("cart.py", old, new, has_diff=False)
    assert [text for text, _ in shop.known("cart.py")] == new.splitlines()[::2]


def test_lines_past_the_cap_of_a_patch_are_not_known(shop):
    lines = [f"line {number:04} {'x' * 88}\n" for number in range(200)]
    Claude(shop, "Write a lot.").write("long.txt", "".join(lines))
    fitting = (16384 - len(f"+++ {shop.path}/long.txt\n@@\n")) // 100
    prompts = [prompt for _, prompt in shop.blame("long.txt")]
    assert prompts == ["Write a lot."] * fitting + ["no_edit"] * (200 - fitting)
    assert shop.report("blame", path=shop.path / "long.txt", line=1)["partial_edits"] == 1


def test_worktrees_also_once_they_are_gone(shop):
    tree = shop.path.with_name(shop.path.name + "-tree")
    shop.git("worktree", "add", "-b", "fix", tree)
    Claude(shop, "Fix it.", tree).edit("cart.py", *FIX)
    assert shop.known(tree / "cart.py") == [(FIXED, "Fix it.")]
    shop.replace("cart.py", *FIX)
    assert shop.known("cart.py") == []
    shop.git("restore", "cart.py")
    shop.commit("Fix it", tree=tree)
    shop.git("worktree", "remove", tree)
    shop.git("merge", "--no-ff", "-m", "Merge the fix", "fix")
    assert shop.known("cart.py") == [(FIXED, "Fix it.")]


def test_a_forks_copy_is_not_the_author(shop):
    claude = Claude(shop, "Fix it.").edit("cart.py", *FIX)
    fork = new_id()
    lines = [json.loads(line) for line in claude.file.read_text().splitlines()]
    copies = [
        line | {"sessionId": fork, "forkedFrom": {"sessionId": claude.session}} for line in lines
    ]
    files.append(files.claude_path(shop.machine.home, fork), *copies)
    edits = shop.report("blame", path=shop.path / "cart.py")["edits"]
    assert [(edit["session"], edit["prompt"]) for edit in edits] == [(claude.session, "Fix it.")]


def test_a_subagent_answers_the_prompt_that_started_it(shop):
    claude = Claude(shop, "Fix it in the background.")
    main = claude.file, claude.extra
    file = claude.file.with_suffix("") / "subagents" / "agent-a1.jsonl"
    subagent = file, claude.extra | {"isSidechain": True, "agentId": "a1"}
    claude.file, claude.extra = subagent
    claude.say()
    claude.file, claude.extra = main
    claude.ask("Meanwhile, what time is it?")
    claude.file, claude.extra = subagent
    claude.edit("cart.py", *FIX)
    assert shop.known("cart.py") == [(FIXED, "Fix it in the background.")]


def test_line_endings_and_a_byte_order_mark_change_nothing(shop):
    Claude(shop, "Fix it.").edit("cart.py", *FIX)
    shop.commit("Fix it")
    Codex(shop, "Dollars.").edit("cart.py", "'EUR'", "'USD'")
    plain = shop.blame("cart.py")
    assert shop.known("cart.py") == [("CURRENCY = 'USD'", "Dollars."), (FIXED, "Fix it.")]
    text = shop.read("cart.py")
    shop.write("cart.py", text.replace("\n", "\r\n"))
    assert shop.blame("cart.py") == plain
    shop.write("cart.py", "\ufeff" + text.rstrip("\n"))
    assert shop.blame("cart.py")[1:] == plain[1:]
    assert shop.blame("cart.py")[0][1] == "Dollars."


def test_outside_git_and_in_ignored_files_only_recorded_lines_are_shown(shop):
    shop.write(".env", "DATABASE=private\n")
    Claude(shop, "Set it up.").edit(".env", "private\n", "private\nLOG_LEVEL=debug\n")
    assert shop.blame(".env") == [(None, "no_edit"), ("LOG_LEVEL=debug", "Set it up.")]
    plain = Workshop(shop.machine, {"cart.py": CART}, git=False)
    Codex(plain, "Fix it.").edit("cart.py", *FIX)
    assert plain.blame("cart.py")[3:6] == [(None, "no_edit"), (FIXED, "Fix it."), (None, "no_edit")]


def test_secrets_are_masked_and_controls_do_not_reach_the_terminal(shop):
    Claude(shop, "Say \x1b[31m.").write("a.py", "print('hello \x1b[2J there')\n")
    shop.write("a.py", shop.read("a.py") + f"KEY = 'ghp_{'a1B2' * 9}'\n")
    printed = shop.machine.run("blame", shop.path / "a.py").stdout
    assert "known for 1 of 2" in printed
    assert "\x1b" not in printed
    assert "a1B2a1B2" not in printed


def test_a_shallow_clone(shop):
    shop.commit("Another")
    clone = shop.path.with_name(shop.path.name + "-clone")
    shop.git("clone", "--depth=1", f"file://{shop.path}", clone)
    Claude(shop, "Fix it.", clone).edit("cart.py", *FIX)
    shop.commit("Fix it", tree=clone)
    assert shop.known(clone / "cart.py") == [(FIXED, "Fix it.")]


def test_only_text_files_of_known_projects_are_read(shop):
    home = shop.machine.home
    Claude(shop, "Hello.").say()
    Claude(shop, "Hello from home.", home).say()
    (home / "diary.txt").write_text("Private.\n")
    (shop.path / "link").symlink_to(home / "diary.txt")
    stranger = shop.path.with_name(shop.path.name + "-copy")
    shutil.copytree(shop.path, stranger, symlinks=True)
    shop.write("logo.png", "PNG\0")
    shop.write("huge.txt", "\n" * 100_001)
    assert shop.known("cart.py") == []

    def refusal(name, **more):
        reply = shop.get("blame", path=f"{shop.path}/{name}", **more)
        return reply.status, reply.json()["error"].rpartition("' ")[2]

    outside = ["../diary.txt", "../none.txt", "link", ".git/config", ".", "cart.py\0"]
    for name in [*outside, f"../{stranger.name}/cart.py"]:
        assert refusal(name) == (404, "is not a file of a project in which an agent has worked")
    assert refusal("logo.png") == (422, "is a binary file")
    assert refusal("huge.txt") == (422, "is larger than 4 MiB or 100000 lines")
    assert refusal("cart.py", line=14) == (422, "has only 13 lines")
    for line in ("0", "x", "3-", "3-2", "-1"):
        assert refusal("cart.py", line=line)[0] == 400
    assert shop.get("blame", path="cart.py").status == 400
    missing = shop.machine.run("blame", "gone.py:3", check=False)
    assert (missing.returncode, "cannot find 'gone.py'" in missing.stderr) == (1, True)


def test_hooks_alone_give_the_session_but_no_prompt(shop):
    agent = Agent(shop.machine, shop.path)
    agent.send("UserPromptSubmit", prompt="Fix it, with no transcript.")
    change = {"file_path": str(shop.path / "cart.py"), "old_string": "", "new_string": FIXED}
    agent.send("PostToolUse", tool_name="Edit", tool_input=change, tool_use_id=new_id())
    shop.replace("cart.py", *FIX)
    edits = shop.report("blame", path=shop.path / "cart.py")["edits"]
    assert [(edit["session"], edit["prompt"]) for edit in edits] == [(agent.session, None)]
