"""The tool `recall`, by keywords and with an embedding provider."""

import json
import sqlite3
from contextlib import closing

import pytest
from harness import wait_until
from harness.embedder import embedding_provider
from harness.knowledge import Owner, Session, repository

pytestmark = pytest.mark.builtin

KEY = "made-up-0123456789"


def new_agent(machine):
    return Session(machine, str(repository(machine).path))


def found(agent, query, **more):
    return [hit["name"] for hit in agent.call("recall", query=query, **more)["hits"]]


def configure(machine, status=200, **settings):
    named = {f"embedding_{name}": value for name, value in settings.items()}
    reply = machine.http("POST", "/api/settings", named)
    assert reply.status == status, reply.body
    return reply.json()


def caught_up(machine):
    status = Owner(machine).get("embedding_status")
    return status["backlog"] == 0 and status


@pytest.fixture
def agent(shared):
    return new_agent(shared)


@pytest.fixture
def provider():
    with embedding_provider() as server:
        yield server


def test_keywords_find_stems_in_scope_and_never_reach_the_syntax(shared, agent):
    agent.remember("deploys", description="Deploying needs a café token")
    agent.remember("old", description="Deploy by hand")
    agent.remember("new", supersedes="old")
    agent.remember("doc", "note", body="How we deployed in spring, at much greater length.")
    new_agent(shared).remember("foreign", description="Deploy elsewhere")
    assert set(found(agent, "deploy")) == {"deploys", "doc"}
    assert found(agent, "deploy", **{"in": "notes"}) == ["doc"]
    assert found(agent, 'CAFE" NEAR(zz -yy* body:^') == ["deploys"]
    assert found(agent, "a - ?") == found(agent, "how do we fly") == []
    assert found(agent, "how we") == ["doc"]
    assert "contradicts" in agent.refusal("recall", query="x", kind="gotcha", **{"in": "tasks"})
    assert "give a 'query'" in agent.refusal("recall")


def test_text_without_spaces_is_found(agent):
    agent.remember("zh", description="迁移数据库之前先备份，用pgdump")
    agent.remember("other", description="据说仓库里有数字")
    agent.remember("ja", description="デプロイは金曜日にしない")
    agent.remember("th", description="สำรองข้อมูลก่อน")
    for query, name in [("数据库", "zh"), ("pgdump", "zh"), ("デプロイ", "ja"), ("ข้อมูล", "th")]:
        assert found(agent, query) == [name]


def test_links_stars_and_names_shape_the_order(agent):
    for name in ("aa", "bb"):
        agent.remember(name, description="About zebras", body="See [[linked]].")
    agent.remember("linked")
    agent.call("revise", ref="bb", set={"favorite": True})
    # 1.15 / 62, then 1 / 61 for the first of each list, the older id ahead.
    assert found(agent, "zebras") == ["bb", "aa", "linked"]
    assert found(agent, "linked")[0] == "linked"


def test_hits_earn_utility_once_and_misses_are_logged(shared, agent):
    saved = agent.remember("yak", "gotcha")

    def utility():
        return Owner(shared).get("item", ref=saved["id"])["utility"]

    assert (found(agent, "", kind="gotcha"), utility()) == (["yak"], 0)
    assert found(agent, "yak") == found(agent, "yak") == ["yak"]
    assert utility() == pytest.approx(1.5 / 5.5, rel=1e-3)
    assert found(agent, "unicorns") == []
    with closing(sqlite3.connect(shared.data / "knowledge.db")) as db:
        misses = "SELECT detail FROM events WHERE kind = 'miss' AND session = ?"
        assert db.execute(misses, [agent.session]).fetchall() == [("unicorns",)]


def test_a_reply_fits_its_budget(agent):
    for number in range(20):
        agent.remember(f"m{number}", description="walrus " * 21)
    reply = agent.call("recall", query="walrus", limit=100)
    assert reply["truncated"]
    assert 10 < len(reply["hits"]) < 20
    assert len(json.dumps(reply["hits"], separators=(",", ":"))) <= 4000


def test_a_deleted_word_leaves_the_database(daemon):
    agent = new_agent(daemon)
    agent.remember("kept")
    agent.remember("wrong", body="zzqxjvkw")
    agent.call("revise", ref="wrong", delete=True)
    assert daemon.stop() == 0
    assert all(b"qxjvkw" not in file.read_bytes() for file in daemon.data.glob("knowledge.db*"))


def test_vectors_find_meaning_and_a_failing_provider_leaves_keywords(daemon, provider):
    owner, agent = Owner(daemon), new_agent(daemon)
    assert owner.get("embedding_check")["provider"] == "none"
    agent.remember("parking", description="Where the car goes")
    agent.remember("walks", description="When the dog goes out")
    assert found(agent, "automobile") == []

    settings = configure(daemon, provider="openai", url=provider.url, api_key=KEY, model="one")
    assert KEY not in json.dumps(settings)
    assert wait_until(lambda: caught_up(daemon))["embedded"] == 2
    assert provider.calls[0].items() >= {"path": "/v1/embeddings", "key": f"Bearer {KEY}"}.items()
    assert found(agent, "automobile") == ["parking"]
    twins = agent.remember("leash", description="The hound pulls")["similar"]
    assert [(twin["name"], twin["cosine"]) for twin in twins] == [("walks", 1)]
    assert owner.get("embedding_check").items() >= {"ok": True, "dimensions": 4}.items()
    assert "again" in configure(daemon, 400, url="http://127.0.0.1:9")["error"]

    provider.refusal = 429
    agent.remember("tides", description="The sea rises")
    reply = agent.call("recall", query="car")
    assert [hit["name"] for hit in reply["hits"]] == ["parking"]
    assert reply["degraded"].endswith("HTTP 429: not with Bearer ***")
    assert not owner.get("embedding_check")["ok"]
    wait_until(lambda: "429" in owner.get("embedding_status").get("backlog_error", ""))
    provider.refusal = None
    wait_until(lambda: caught_up(daemon))
    assert found(agent, "ocean") == ["tides"]
    assert KEY not in daemon.log.read_text()

    provider.calls.clear()
    owner.post("reembed")
    wait_until(lambda: caught_up(daemon))
    assert sum(len(call["input"]) for call in provider.calls) == 4


def test_a_refused_text_holds_up_no_other_and_a_hung_call_no_stop(daemon, provider):
    agent = new_agent(daemon)
    agent.remember("bad", body="poison")
    agent.remember("long", description="The car", body="word " * 2000)
    agent.remember("short", description="The dog")
    provider.longest = 1500
    configure(daemon, provider="ollama", url=provider.url)
    status = wait_until(lambda: caught_up(daemon))
    assert (status["embedded"], status["refused"]) == (2, 1)
    assert {(call["path"], call["key"]) for call in provider.calls} == {("/api/embed", None)}
    assert found(agent, "automobile") == ["long"]

    provider.answering.clear()
    provider.calls.clear()
    configure(daemon, model="other")
    wait_until(lambda: provider.calls)
    assert agent.remember("meanwhile")["created"]
    assert daemon.stop() == 0
