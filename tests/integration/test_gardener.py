"""Each pass proposes on its trigger and not short of it, and a decision can be taken back."""

from datetime import UTC, datetime, timedelta

import pytest
from harness import wait_until
from harness.agent import compiler_error
from harness.knowledge import Owner, Session, repository

pytestmark = pytest.mark.builtin


class Garden:
    """One project, which has been written to."""

    def __init__(self, machine):
        self.machine = machine
        self.repository = repository(machine, {"src/cart.c": "int a;\n", "gen.sh": "true\n"})
        self.project = self.repository.path.name
        self.owner = Owner(machine)
        self.session().remember("seed", "constraint")

    def session(self, source="claude_code"):
        return Session(self.machine, self.repository.path, source)

    def plant(self, name, kind, days_old, body="Text.", folder="memory", **more):
        """Writes a file by hand, dated in the past."""
        when = (datetime.now(UTC) - timedelta(days=days_old)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        keys = {"name": name, "kind": kind, "description": name, "created": when, "updated": when}
        front = "".join(f"{key}: {value}\n" for key, value in (keys | more).items())
        path = self.machine.data / folder / self.project / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(f"---\n{front}---\n\n{body}\n")
        path.with_suffix(".part").rename(path)
        listing = "notes" if folder == "notes" else "memories"
        wait_until(lambda: name in self.names(listing), f"{name} to be indexed")

    def names(self, listing="memories"):
        return [row["name"] for row in self.owner.get(listing, project=self.project)[listing]]

    def item(self, ref):
        return self.owner.get("item", project=self.project, ref=ref)

    def proposed(self, kind):
        return self.owner.post("garden_now", project=self.project, kind=kind)["proposals"]

    def decide(self, action, proposal):
        return self.owner.post("proposal", action=action, id=proposal["id"])


@pytest.fixture
def garden(shared):
    return Garden(shared)


def names(proposals):
    return sorted(proposal["name"] for proposal in proposals)


def test_what_nobody_touched_for_90_days_is_archived_and_brought_back(garden):
    for name, kind, days in [
        ("forgotten", "reference", 91),
        ("younger", "reference", 89),
        ("was-read", "reference", 91),
        ("linked", "reference", 91),
        ("old-rule", "constraint", 91),
    ]:
        garden.plant(name, kind, days)
    garden.session().remember("pointer", body="See [[linked]].")
    garden.session().call("read", ref="was-read")
    (proposal,) = garden.proposed("stale")
    assert proposal["name"] == "forgotten"
    assert [again["id"] for again in garden.proposed("stale")] == [proposal["id"]]
    assert "forgotten" in garden.names()

    garden.decide("apply", proposal)
    assert "forgotten" not in garden.names()
    assert "that is applied" in garden.owner.refusal(
        "proposal", 409, action="apply", id=proposal["id"]
    )
    assert garden.decide("undo", proposal)["status"] == "pending"
    assert "forgotten" in garden.names()


def test_a_proposal_fails_or_is_withdrawn_when_its_target_has_moved_on(garden):
    garden.plant("edited", "reference", 100)
    garden.plant("deleted", "reference", 100)
    proposals = {proposal["name"]: proposal["id"] for proposal in garden.proposed("stale")}
    garden.session().call("revise", ref="edited", append="Still true.")
    garden.session().call("revise", ref="deleted", delete=True)
    refusal = garden.owner.refusal
    assert "has changed" in refusal("proposal", 409, action="apply", id=proposals["edited"])
    assert "cannot apply it" in refusal("proposal", 404, action="apply", id=proposals["deleted"])
    assert garden.proposed("stale") == []


def test_dead_stages(garden):
    garden.plant("finished", "stage", 15, "Status: done\nGate: ai")
    garden.plant("shapeless", "stage", 15)
    garden.plant("just-finished", "stage", 13, "Status: done\nGate: ai")
    garden.plant("waiting", "stage", 15, "Status: blocked\nGate: human")
    assert names(garden.proposed("dead_stage")) == ["finished", "shapeless"]


def test_dead_weight_takes_twenty_briefings(garden):
    garden.plant("ballast", "reference", 15)
    garden.plant("starred", "reference", 15, favorite="true")
    garden.plant("wanted", "reference", 15)
    garden.plant("young", "reference", 13)
    session = garden.session().load()
    session.call("read", ref="wanted")
    for _ in range(19):
        assert "ballast" in session.hook("SessionStart", source="clear")
    assert garden.proposed("dead_weight") == []
    session.hook("SessionStart", source="clear")
    assert names(garden.proposed("dead_weight")) == ["ballast"]


def test_a_changed_file_asks_for_a_review(garden):
    garden.session().remember("cart-shape", "gotcha", files="src/cart.c")
    assert garden.proposed("review") == []
    garden.repository.write("src/cart.c")
    (proposal,) = garden.proposed("review")
    assert proposal["summary"] == "cart-shape may be stale: src/cart.c changed"
    garden.decide("apply", proposal)
    assert garden.proposed("review") == []
    assert "stale" not in garden.owner.get("briefing", project=garden.project)["briefing"]
    garden.decide("undo", proposal)
    assert "may be stale" in garden.owner.get("briefing", project=garden.project)["briefing"]


def test_a_search_missed_in_two_sessions_and_how_long_decisions_last(garden):
    def miss():
        garden.session().call("recall", query="Kubernetes ingress")
        return garden.proposed("memory_wanted")

    assert miss() == []
    (proposal,) = miss()
    garden.decide("dismiss", proposal)
    assert garden.proposed("memory_wanted") == []
    assert [again["id"] for again in miss()] == [proposal["id"]]
    garden.decide("hide", proposal)
    assert miss() == []
    garden.decide("unhide", proposal)

    task = garden.decide("apply", proposal)["result"]
    (ready,) = garden.owner.get("ready", project=garden.project)["ready"]
    assert (ready["id"], ready["title"]) == (task, "Write a memory about: Kubernetes ingress")
    assert miss() == []
    garden.decide("undo", proposal)
    assert garden.owner.get("ready", project=garden.project)["ready"] == []


def test_five_new_tasks_are_proposed_in_a_round(garden):
    for session in (garden.session(), garden.session()):
        for number in range(7):
            session.call("recall", query=f"absent{number}")
    assert len(garden.proposed("memory_wanted")) == 5
    assert len(garden.proposed("memory_wanted")) == 7
    first = garden.owner.get("proposals", project=garden.project, limit=4)
    rest = garden.owner.get("proposals", project=garden.project, cursor=first["next"])
    assert (first["total"], len(rest["proposals"]), "next" in rest) == (7, 3, False)


def test_an_error_recurs_three_times_over_two_sessions(garden):
    first = garden.session().load()
    for line in (1, 2, 3):
        first.run("make", compiler_error(line=line), 2)
    assert garden.proposed("recurring_error") == []
    garden.session().load().run("make all", compiler_error(line=77), 2)
    (proposal,) = garden.proposed("recurring_error")
    assert (proposal["evidence"]["times"], len(proposal["evidence"]["sessions"])) == (4, 2)


def test_a_failure_fixed_twice_becomes_a_gotcha_that_the_third_session_is_shown(garden):
    def meet(*edited, passes=True):
        session = garden.session().load()
        said = session.run("make", compiler_error("ledger_total"), 2)
        for name in edited:
            session.edit(name)
        session.run("make" if passes else "ls", "")
        return said

    meet("gen.sh")
    meet()
    meet("src/cart.c", passes=False)
    assert garden.proposed("lesson") == []
    meet("gen.sh", "src/cart.c")
    (proposal,) = garden.proposed("lesson")
    fixes = sorted(fix["files"] for fix in proposal["evidence"]["fixes"])
    assert (proposal["evidence"]["command"], fixes) == (
        "make",
        [["gen.sh"], ["gen.sh", "src/cart.c"]],
    )

    gotcha = garden.item(garden.decide("apply", proposal)["result"])
    assert gotcha["kind"] == "gotcha"
    assert gotcha["name"] in meet("gen.sh")
    assert garden.proposed("lesson") == []
    garden.decide("undo", proposal)
    assert garden.names() == ["seed"]


def test_an_unapproved_plan_is_merged_shipped_or_abandoned(garden):
    for slug, title, days in [
        ("coupons", "Rework checkout coupon rounding", 15),
        ("mailer", "Replace invoice mailer queue", 15),
        ("dream", "Port everything to Fortran", 15),
        ("fresh", "Paint the shed", 13),
    ]:
        tags = f"[plan:{slug}, plan-status:presented]"
        garden.plant(slug, "note", days, folder="notes", title=title, tags=tags)
    garden.session().call("task", action="add", title="Step", plan="checkout-coupon-rounding")
    garden.repository.git("commit", "--allow-empty", "-m", "Move the invoice mailer to a queue")

    proposals = {proposal["name"]: proposal for proposal in garden.proposed("stale_plan")}
    assert sorted(proposals) == ["coupons", "dream", "mailer"]
    for name, tags in [
        ("coupons", {"plan:checkout-coupon-rounding", "plan-status:merged"}),
        ("mailer", {"plan:mailer", "plan-status:shipped"}),
        ("dream", {"plan:dream", "plan-status:abandoned"}),
    ]:
        garden.decide("apply", proposals[name])
        assert set(garden.item(name)["tags"]) == tags
        garden.decide("undo", proposals[name])
        assert set(garden.item(name)["tags"]) == {f"plan:{name}", "plan-status:presented"}


def test_agents_decide_only_where_the_owner_lets_them(garden):
    garden.plant("forgotten", "reference", 100)
    (proposal,) = garden.proposed("stale")
    session = garden.session()
    assert session.call("list", what="proposals")["total"] == 1
    assert "garden_tool=on" in session.refusal("garden", action="apply", id=proposal["id"])
    garden.machine.http("POST", "/api/settings", {"knowledge": "garden_tool=on"})
    assert session.call("garden", action="apply", id=proposal["id"])["status"] == "applied"
    garden.machine.http("POST", "/api/settings", {"knowledge": "garden_tool=off"})
