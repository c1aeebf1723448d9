"""`tma1 waste`, and usage by subagent and purpose, on sessions that are worked out by hand.

For a million tokens, SONNET lists $3 of input, $0.30 read, $3.75 written ($6 for an hour) and $15
of output. OPUS lists $0.50 read and $6.25 written. gpt-5.4 lists $2.50 of input and $0.25 read.
"""

import csv
import json
import shutil
from datetime import datetime
from urllib.parse import urlencode

import pytest
from harness import FIXTURES, new_id
from harness.files import (
    CWD,
    START,
    append,
    claude_path,
    claude_reply,
    claude_user,
    codex_line,
    codex_path,
    codex_record,
    codex_start,
    codex_usage,
)

SONNET, OPUS = "claude-sonnet-4-6", "claude-opus-4-6"


class Chat:
    """A conversation of Claude Code whose prompt is `context` tokens long."""

    def __init__(self, session=None, context=20_000, at=0, **marks):
        self.id = session or new_id()
        self.context, self.cached, self.at, self.marks = context, 0, at, marks
        self.lines = []

    def call(self, after=2, cached=None, model=SONNET, content=None, output=0, for_an_hour=False):
        """It reads what is cached, and writes the rest."""
        read = self.cached if cached is None else cached
        usage = {
            "input_tokens": 0,
            "output_tokens": output,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": self.context - read,
        }
        if for_an_hour:
            usage["cache_creation"] = {"ephemeral_1h_input_tokens": self.context - read}
        self.at += after
        self.lines.append(
            claude_reply(self.id, new_id(), usage, self.at, model, content, **self.marks)
        )
        self.cached = self.context
        self.context += output
        return self

    def calls(self, count):
        for _ in range(count):
            self.call()
        return self

    def use(self, name, tokens=0, text=None, failed=False, output=0, **given):
        """A call that asks for a tool, whose result adds `tokens` to the next prompt."""
        tool = f"toolu_{new_id()}"
        self.call(
            content=[{"type": "tool_use", "id": tool, "name": name, "input": given}], output=output
        )
        result = {"type": "tool_result", "tool_use_id": tool, "is_error": failed}
        result["content"] = text or "word" * tokens
        self.at += 1
        self.lines.append(claude_user(self.id, [result], self.at, **self.marks))
        self.context += tokens
        return self

    def read(self, tokens, path="cart.c"):
        return self.use("Read", tokens, file_path=f"{CWD}/{path}")

    def fail(self, error="cart.c:3:1: error: 'total' undeclared"):
        return self.use("Bash", text=f"Exit code 2\n{error}", failed=True, command="make")

    def compact(self, context):
        self.context, self.cached = context, 0
        return self

    def subagent(self, name="a1", context=20_000):
        return Chat(self.id, context, self.at, isSidechain=True, agentId=name)

    def write(self, machine):
        path = claude_path(machine.home, self.id)
        if "agentId" in self.marks:
            path = path.with_suffix("") / "subagents" / f"agent-{self.marks['agentId']}.jsonl"
        append(path, *self.lines)
        return self


def ask(machine, **parameters):
    reply = machine.http("GET", f"/api/waste?{urlencode(parameters)}")
    assert reply.status == 200, reply.body
    return reply.json()


def store(machine, *chats):
    for chat in chats:
        chat.write(machine)
    assert machine.http("POST", "/api/sync").status == 200


def costs(machine, session, **parameters):
    findings = ask(machine, session=session, **parameters)["findings"]
    return [(finding["kind"], finding["cost_usd"]) for finding in findings]


def found(machine, *chats):
    store(machine, *chats)
    return costs(machine, chats[0].id)


def test_a_lost_cache_costs_what_reading_it_would_have_saved(shared):
    chat = Chat(context=100_000).call()
    chat.context += 5_000
    chat.call(after=300, cached=20_000)  # 80,000 x (3.75 - 0.30); the new 5,000 are no waste
    chat.call(cached=0, model=OPUS)  # 105,000 x (6.25 - 0.50)
    chat.call(after=299, cached=45_000, model=OPUS)  # 60,000 x (6.25 - 0.50)
    chat.call(after=900, model=OPUS)  # the cache outlived this pause
    assert found(shared, chat) == [
        ("model_switch", 0.60375),
        ("cache_lost", 0.345),
        ("idle_gap", 0.276),
    ]
    report = ask(shared, session=chat.id)
    idle = report["findings"][2]
    assert idle["arithmetic"] == {
        "cases": 1,
        "case_tokens": 80_000,
        "calls": 1,
        "tokens": 80_000,
        "usd_per_million": 3.75,
        "cached_usd_per_million": 0.3,
    }
    assert (idle["cases"][0]["idle_ms"], idle["is_estimate"]) == (300_000, False)
    assert report["total"] == {
        "findings": 3,
        "cost_usd": 1.22475,
        "unpriced_calls": 0,
        "is_estimate": False,
    }
    assert report["spent"]["cost_usd"] == 1.806  # .375 + .32475 + .65625 + .3975 + .0525
    story = shared.http("GET", f"/api/session?id={chat.id}").json()
    assert ["cache_miss" in call for call in story["calls"]] == [False, True, True, True, False]


def test_a_cache_that_was_written_for_an_hour_lasts_an_hour(shared):
    chat = Chat(context=100_000).call(for_an_hour=True)
    chat.call(after=3_599, cached=40_000, for_an_hour=True)  # 60,000 x (6 - 0.30)
    chat.call(after=3_600, cached=0, for_an_hour=True)
    assert found(shared, chat) == [("idle_gap", 0.57), ("cache_lost", 0.342)]


def test_a_new_context_has_no_cache_to_lose(shared):
    compacted = Chat(context=100_000).call().compact(30_000).call(after=900)
    trimmed = Chat(context=100_000).call().compact(80_000).call()
    parent = Chat(context=100_000).call()
    child = parent.subagent(context=90_000).call(model=OPUS)
    parent.call(after=10)
    fork = Chat(context=100_000, at=parent.at).call(after=900)
    fork.lines[:0] = [
        {**line, "sessionId": fork.id, "forkedFrom": {"sessionId": parent.id}}
        for line in parent.lines
    ]
    store(shared, compacted, trimmed, parent, child, fork)
    assert [costs(shared, chat.id) for chat in (compacted, trimmed, parent, fork)] == [[]] * 4
    assert ask(shared, session=fork.id)["spent"]["cost_usd"] == 0.375


def test_a_large_result_is_paid_for_until_it_leaves_its_own_context(shared):
    chat = Chat().read(10_000, "big.log").calls(6)
    child = chat.subagent().calls(3)
    chat.calls(5).compact(5_000).calls(3)
    # Sent 11 times. The first was needed, which leaves 10 x 10,000 x 0.30.
    assert found(shared, chat, child) == [("large_result", 0.03)]
    [finding] = ask(shared, session=chat.id)["findings"]
    assert (finding["tool"], finding["subject"], finding["project"]) == ("Read", "big.log", "shop")
    assert (finding["arithmetic"]["tokens"], finding["is_estimate"]) == (100_000, True)
    assert found(shared, Chat().read(10_000).calls(10)) == []
    assert found(shared, Chat().read(4_999).calls(11)) == []


def test_a_file_read_again_costs_its_second_copy(shared):
    # 1,000 x 3.75 when it is sent, and 1,000 x 0.30 in two more calls.
    assert found(shared, Chat().read(1_000).read(1_000).calls(3)) == [("repeated_read", 0.00435)]
    printed = Chat()
    for lines in ("1,90p", "91,180p", "1,90p"):
        printed.use("Bash", 1_000, command=f"sed -n '{lines}' cart.c")
    assert found(shared, printed.call()) == [("repeated_read", 0.00375)]


def test_a_file_that_may_have_changed_or_left_is_rightly_read_again(shared):
    edit = {"file_path": f"{CWD}/cart.c", "old_string": "a", "new_string": "b"}
    shared_tree = Chat().read(1_000)
    child = shared_tree.subagent().read(1_000).use("Edit", 1, **edit).call()
    shared_tree.at = child.at
    chats = [
        Chat().read(1_000).use("Edit", 1, **edit).read(1_000).call(),
        Chat().read(1_000).use("Bash", 1, command="sed -i s/a/b/ cart.c").read(1_000).call(),
        Chat().read(1_000).read(1_001).call(),
        Chat().read(1_000).call().compact(5_000).read(1_000).call(),
        shared_tree.read(1_000).call(),
    ]
    store(shared, *chats, child)
    assert [costs(shared, chat.id) for chat in chats] == [[]] * len(chats)


def test_a_loop_costs_the_calls_between_its_first_failure_and_its_last(shared):
    chat = Chat(context=100_000).fail().call(output=1_000).fail().fail().call()
    # 100,000 x 0.30 + 1,000 x 15; 100,000 x 0.30 + 1,000 x 3.75; 101,000 x 0.30.
    assert found(shared, chat) == [("failure_loop", 0.10905)]
    sums = ask(shared, session=chat.id)["findings"][0]["arithmetic"]
    assert (sums["failures"], sums["calls"], sums["tokens"]) == (3, 3, 303_000)


def test_failures_that_change_end_or_lie_far_apart_are_no_loop(shared):
    chats = [
        Chat().fail().fail().call(),
        Chat().fail().fail("cart.c:9:1: error: expected ';'").fail().call(),
        Chat().fail().fail().use("Bash", text="Done", command="make").fail().call(),
        Chat().fail().fail().calls(5).fail().call(),
        Chat().fail().fail().call(after=300).fail().call(),
    ]
    store(shared, *chats)
    assert [costs(shared, chat.id) for chat in chats] == [[]] * len(chats)


def test_a_call_that_four_rules_want_is_claimed_once(shared):
    chat = Chat(context=80_000).read(10_000).read(10_000).calls(9)
    chat.fail().call(cached=0).fail().fail().call()
    assert found(shared, chat) == [
        ("cache_lost", 0.345),  # 100,000 x 3.45 of that call's 0.375
        ("failure_loop", 0.09),  # the other 0.03, and two calls of 0.03
        ("repeated_read", 0.0675),  # 10,000 x 3.75, then ten calls outside the loop at 0.30
        ("large_result", 0.033),  # the first copy, in eleven calls outside the loop
    ]


def test_a_model_without_a_price_gives_a_finding_of_unknown_cost(shared):
    chat = Chat().call(model="unlisted-9").call(after=600, cached=0, model="unlisted-9")
    assert found(shared, chat) == [("idle_gap", None)]
    printed = shared.run("waste", "--session", chat.id[:13]).stdout
    assert "unknown  Cache rewritten after an idle gap" in printed
    assert "Costs leave out 2 calls with no known price." in printed


def test_codex_calls_that_are_written_after_their_tools(shared):
    thread, lines, context = new_id(), [], 20_000
    for number in range(12):
        at, size = 10 * (number + 1), 10_000 if number == 0 else 10
        run = {"call_id": f"call_{thread}_{number}"}
        arguments = json.dumps({"cmd": f"report {number}"})
        asks = {"type": "function_call", "name": "exec_command", "arguments": arguments}
        answer = {"type": "function_call_output", "output": "word" * size}
        usage = codex_usage(context, cached=context - 10 if number > 1 else 20_000)
        lines += [
            codex_line("response_item", at, **asks, **run),
            codex_line("response_item", at + 1, **answer, **run),
            codex_record(thread, new_id(), usage, at + 1.01),
        ]
        context += size
    append(codex_path(shared.home, thread), *codex_start(thread), *lines)
    store(shared)
    assert costs(shared, thread) == [("large_result", 0.025)]  # 10 x 10,000 x 0.25


def test_growth_goes_to_tools_and_servers_and_adds_up_to_the_prompts(shared):
    chat = Chat(context=10_000).use("mcp__issue_db__find", 3_000, output=1_000)
    chat.use("mcp__issue_db__get", 2_000).read(4_000).call()
    chat.context += 5_000
    store(shared, chat.call())
    growth = ask(shared, session=chat.id)["growth"]
    # The five prompts, and what each cost.
    sizes = (10_000, 14_000, 16_000, 20_000, 25_000)
    paid = (0.0375, 0.018, 0.0117, 0.0198, 0.02475)

    def carried(tokens, first):
        return sum(tokens * paid[i] / sizes[i] for i in range(first, 5))

    rows = {row.get("name", row["source"]): row for row in growth["rows"]}
    assert {name: (row["source"], row["times"], row["tokens"]) for name, row in rows.items()} == {
        "start": ("start", 1, 10_000),
        "replies": ("replies", 1, 1_000),
        "issue_db": ("mcp", 2, 5_000),
        "Read": ("tool", 1, 4_000),
        "other": ("other", 1, 5_000),
    }
    assert rows["issue_db"]["cost_usd"] == pytest.approx(carried(3_000, 1) + carried(2_000, 2))
    assert sum(row["cost_usd"] for row in rows.values()) == pytest.approx(sum(paid))
    assert growth["is_estimate"]
    printed = shared.run("waste", "--growth", "--session", chat.id).stdout
    assert ["MCP", "server", "issue_db", "2", "5,000", "20.0%", "$0.02"] in [
        line.split() for line in printed.splitlines()
    ]


@pytest.mark.parametrize(
    ("zone", "day", "first", "after"),
    [
        ("America/New_York", "2026-11-01", "2026-11-01T04:00Z", "2026-11-02T05:00Z"),
        ("America/New_York", "2026-03-08", "2026-03-08T05:00Z", "2026-03-09T04:00Z"),
        ("Asia/Kolkata", "2026-06-10", "2026-06-09T18:30Z", "2026-06-10T18:30Z"),
        ("Australia/Lord_Howe", "2026-04-05", "2026-04-04T13:00Z", "2026-04-05T13:30Z"),
    ],
)
def test_a_day_has_the_claims_on_its_own_calls(shared, zone, day, first, after):
    start, end = ((datetime.fromisoformat(at) - START).total_seconds() for at in (first, after))
    # The result enters on the day before, and 4 of its 13 later calls fall on this day.
    chat = Chat(context=90_000, at=start - 21).read(10_000).calls(9)
    assert chat.at == start
    chat.call(after=1).call(after=end - start - 2, cached=0).call(after=0.999).call(after=0.001)
    chat.call(after=600, cached=0)
    child = chat.subagent()
    child.at = end - 1
    store(shared, chat, child.call(after=0.5).call(after=0.5))
    dates = {"since": day, "until": day, "timezone": zone}
    assert costs(shared, chat.id, **dates) == [("idle_gap", 0.345), ("large_result", 0.012)]
    assert costs(shared, chat.id) == [("idle_gap", 0.69), ("large_result", 0.039)]
    by = urlencode({"by": "day,session,subagent", **dates})
    rows = shared.http("GET", f"/api/usage?{by}").json()["rows"]
    rows = [row for row in rows if row["session"] == chat.id]
    assert [(row["day"], row["subagent"], row["calls"], row["cost_usd"]) for row in rows] == [
        (day, "", 4, 0.465),
        (day, "a1", 1, 0.075),
    ]


def test_a_finding_gathers_its_sessions_under_the_filters(shared):
    folder = {"cwd": "/home/dev/ledger"}
    chats = [
        Chat(context=size, **folder).call().call(after=600, cached=0) for size in (20_000, 40_000)
    ]
    chats[1].lines.insert(0, claude_user(chats[1].id, "Tidy \x1b[2J up", **folder))
    chats[0].call(cached=0, model=OPUS)
    store(shared, *chats)
    first, second = ask(shared, project="ledger")["findings"]
    assert (first["cost_usd"], second["cost_usd"]) == (0.207, 0.115)
    assert [(each["session_id"], each["cost_usd"]) for each in first["sessions"]] == [
        (chats[1].id, 0.138),
        (chats[0].id, 0.069),
    ]
    assert costs(shared, chats[0].id, model=OPUS) == [("model_switch", 0.115)]
    assert costs(shared, chats[0].id, agent="codex") == []
    printed = shared.run("waste", "--project", "ledger", "--limit", "1").stdout
    assert "2 calls: 60,000 tokens \u00d7 ($3.75 paid \u2212 $0.30 if cached) a million" in printed
    assert f"{chats[1].id}  $0.14  Tidy" in printed
    assert (printed.count("Remedy:"), "\x1b" in printed) == (1, False)
    assert "1 smaller finding is not listed" in printed
    printed = shared.run("waste", "--project", "ledger", "--json").stdout
    assert json.loads(printed) == ask(shared, project="ledger")


def test_more_sessions_than_one_round_reads(shared):
    chats = [Chat(f"s{number}", cwd="/home/dev/many") for number in range(251)]
    store(shared, *(chat.call().call(after=600, cached=0) for chat in chats))
    [finding] = ask(shared, project="many")["findings"]
    assert (finding["session_count"], finding["cost_usd"]) == (251, 17.319)  # 0.069 each
    assert costs(shared, "s1") == [("idle_gap", 0.069)]


def test_bad_options_are_refused_with_the_cause(shared):
    for query, cause in (
        ("limit=0", "limit '0' is not a number from 1 to 1000"),
        ("since=May", "since 'May' is not a date"),
        ("session=a&session=b", "more than once"),
    ):
        reply = shared.http("GET", f"/api/waste?{query}")
        assert (reply.status, cause in reply.json()["error"]) == (400, True), reply.body
    refused = shared.run("waste", "--limit", "ten", check=False)
    assert (refused.returncode, "limit 'ten'" in refused.stderr) == (1, True)
    assert "No calls match" in shared.run("waste", "--session", "no'such").stdout


def test_subagents_and_purposes_add_up_to_every_other_total(shared):
    for agent in ("claude-code", "codex", "copilot-cli"):
        shutil.copytree(FIXTURES / agent / "home", shared.home, dirs_exist_ok=True)
    chat = Chat(cwd="/home/dev/tree").call()
    children = [chat.subagent(name, 4_000) for name in ("a1", "a2")]
    for child in children:
        child.marks |= chat.marks
    store(shared, chat, children[0].calls(2), children[1].call(model="unlisted-9"))

    def usage(by, more=""):
        return shared.http("GET", f"/api/usage?by={by}{more}").json()

    for more in ("", "&from=1795176002500&to=1795176905000", "&agent=copilot_cli"):
        for by in ("subagent", "purpose", "hour,purpose,subagent,model,branch,host"):
            assert usage(by, more)["total"] == usage("day", more)["total"], (by, more)
    assert {"main", "subagent", "compaction"} <= {
        row["purpose"] for row in usage("purpose")["rows"]
    }
    printed = shared.run("usage", "--by", "purpose,subagent", "--project", "tree", "--csv").stdout
    rows = csv.DictReader(printed.splitlines())
    assert [(row["purpose"], row["subagent"], row["calls"], row["cost_usd"]) for row in rows] == [
        ("main", "", "1", "0.075"),
        ("subagent", "a1", "2", "0.0162"),
        ("subagent", "a2", "1", ""),
    ]


def test_a_subagent_is_shown_with_its_type_and_task(shared):
    chat = Chat(cwd="/home/dev/crew").call()
    child = chat.subagent(new_id(), 4_000)
    child.marks |= chat.marks
    for at, text in enumerate(("<system-reminder>", "=Count\x1b rows\r\nin each file", "Go on")):
        child.lines.append(claude_user(chat.id, text, at, **child.marks))
    start = {"hook_event_name": "SubagentStart", "session_id": chat.id, "agent_type": "Explore"}
    start |= {"agent_id": child.marks["agentId"], "cwd": "/home/dev/crew"}
    shared.hook(start)
    store(shared, chat, child.call())

    def usage(*flags):
        return shared.run("usage", "--by", "subagent", "--project", "crew", *flags).stdout

    def labels(rows):
        return [(row["subagent_type"], row["subagent_task"]) for row in rows]

    assert labels(json.loads(usage("--json"))["rows"])[1] == ("Explore", "=Count\x1b rows")
    rows = csv.DictReader(usage("--csv").splitlines())
    assert labels(rows) == [("", ""), ("Explore", "'=Count\ufffd rows")]
    assert "Explore  =Count\ufffd rows" in usage()
