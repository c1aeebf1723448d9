"""`tma1 blame` and `tma1 commits` on a repository that both agents and a script have edited."""

from rig.agent import Agent
from rig.machine import BROKEN_LINE, CORRECT_LINE, Machine
from rig.script import Edit, Read, Say, Shell

LABEL = "\n\ndef label(product):\n    return product.name\n"
WEIGHT = "\n\ndef weight(product):\n\treturn product.grams\n"
IN_KILOGRAMS = "\treturn product.grams / 1000"


def test_each_line_has_its_author_after_a_rename_and_a_rebase(
    machine: Machine, claude_code: Agent, codex: Agent
) -> None:
    def script(file: str, command: str) -> None:
        machine.run("sed", "-i", command, file)

    def commit(subject: str) -> None:
        machine.run("git", "commit", "--all", f"--message={subject}")

    cart = machine.project / "cart.py"
    cart.write_text(cart.read_text() + LABEL + WEIGHT)
    commit("Add labels and weights")

    machine.run("git", "switch", "--create", "feature")
    fix = claude_code.work(
        "Fix the total.",
        Read("cart.py"),
        Edit("cart.py", BROKEN_LINE, CORRECT_LINE),
        Shell("git commit --all --message='Fix the total'"),
        Say("Done."),
    )
    weigh = codex.work(
        "Give weights in kilograms.",
        Edit("cart.py", "\treturn product.grams", IN_KILOGRAMS),
        Say("Done."),
    )
    script("cart.py", "s/product.name/product.name.title()/")
    commit("Weigh in kilograms")

    machine.run("git", "switch", "main")
    machine.run("git", "mv", "cart.py", "basket.py")
    script("basket.py", "1i import decimal")
    commit("Rename the cart")
    machine.run("git", "switch", "feature")
    machine.run("git", "rebase", "main")

    rounded = "\treturn round(product.grams / 1000)"
    dollars = claude_code.work(
        "Sell in dollars.",
        Read("basket.py"),
        Edit("basket.py", "CURRENCY = 'EUR'", "CURRENCY = 'USD'"),
        Edit("basket.py", IN_KILOGRAMS, f"{IN_KILOGRAMS}\n\n\ndef rough(product):\n{rounded}"),
        Say("Done."),
    )
    script("basket.py", f"$a \\\n\\\n\\\ndef gross(price, quantity):\\\n{CORRECT_LINE}")

    report = machine.report("blame", "basket.py")
    authors = [(edit["agent"], edit["session"], edit["prompt"]) for edit in report["edits"]]
    known = {row["line"]: authors[row["edit"]] for row in report["lines"] if "reason" not in row}
    in_dollars = ("claude_code", dollars.session, "Sell in dollars.")
    assert known == {
        2: in_dollars,
        6: ("claude_code", fix.session, "Fix the total."),
        14: ("codex", weigh.session, "Give weights in kilograms."),
        **dict.fromkeys(range(15, 19), in_dollars),
    }
    assert report["lines"][21]["text"] == CORRECT_LINE
    for line in (1, 10, 22):
        assert "not known" in machine.tma1("blame", f"basket.py:{line}").stdout

    spend = machine.report("commits", "--project", ".")
    assert spend["total"] == machine.report("usage", "--project", ".")["total"]
    parts = {
        row.get("subject") or row["reason"]: ([s["session"] for s in row["sessions"]], row["calls"])
        for row in spend["commits"] + spend["no_commit"]
    }
    assert parts == {
        "Fix the total": ([fix.session], len(fix.calls)),
        "Weigh in kilograms": ([weigh.session], len(weigh.calls)),
        "uncommitted": ([dollars.session], len(dollars.calls)),
    }
