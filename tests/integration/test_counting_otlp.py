"""What OTLP adds to the totals: counters, request events and other senders' spans."""

import pytest
from harness import new_id, otlp
from harness.files import append, claude_path, claude_reply, codex_path, codex_record, codex_start
from harness.files import codex_usage as usage

MODEL = "claude-sonnet-4-6"
GEN_AI = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-4o",
    "gen_ai.usage.input_tokens": 1000,
    "gen_ai.usage.output_tokens": 100,
}


def send(machine, signal, body):
    assert machine.otlp(signal, body).status == 200


def point(machine, session, value, start, at, cumulative, kind="input", model=MODEL):
    labels = {"session.id": session, "model": model, "type": kind}
    counter = otlp.counter("claude_code.token.usage", value, labels, start, at, cumulative)
    send(machine, "metrics", otlp.metrics("claude-code", counter))


def api_request(machine, session, at=0, **values):
    common = {"event.name": "api_request", "session.id": session, "model": MODEL}
    values = {**common, "input_tokens": 10, "output_tokens": 20, **values}
    record = otlp.log_record("claude_code.api_request", values, at)
    send(machine, "logs", otlp.logs("claude-code", record))


def codex_response(machine, thread, tokens, at):
    values = {
        "event.name": "codex.sse_event",
        "event.kind": "response.completed",
        "conversation.id": thread,
        "model": "gpt-5.4",
        "input_token_count": str(tokens),
        "output_token_count": "0",
        "cached_token_count": 0,
    }
    body = otlp.logs("codex_exec", otlp.log_record("", values, at))
    body["resourceLogs"][0]["scopeLogs"][0]["scope"]["name"] = "codex_otel.log_only"
    send(machine, "logs", body)


@pytest.mark.parametrize("restart", [False, True])
def test_counters_by_temporality(daemon, restart):
    delta, cumulative = new_id(), new_id()
    for step, value in enumerate((10, 25, 40)):
        point(daemon, delta, value, step * 60, step * 60 + 60, cumulative=False)
        point(daemon, cumulative, value, 0, step * 60 + 60, cumulative=True)
        if restart:
            daemon.restart()
    assert daemon.spent(delta, cumulative) == [(0, 75, 0), (0, 40, 0)]

    point(daemon, cumulative, 5, 500, 560, cumulative=True)
    assert daemon.spent(cumulative) == (0, 45, 0)


@pytest.mark.parametrize(("cumulative", "total"), [(False, 75), (True, 40)])
def test_points_resent_or_out_of_order(shared, session, cumulative, total):
    for step, value in ((2, 40), (0, 10), (2, 40), (1, 25), (0, 10)):
        point(shared, session, value, 0 if cumulative else step * 60, step * 60 + 60, cumulative)
    assert shared.spent(session) == (0, total, 0)


def test_each_counter_type_has_its_bucket(shared, session):
    for value, kind in enumerate(("input", "output", "cacheRead", "cacheCreation"), 1):
        point(shared, session, value, 0, 60, False, kind)
    shared.sync()
    sums = ", ".join(
        f"sum({name}_tokens) AS {name}_sum"
        for name in ("input", "output", "cache_read", "cache_write")
    )
    [row] = shared.query(f"SELECT {sums} FROM tma1_llm_calls WHERE session_id = '{session}'")
    assert list(row.values()) == [1, 2, 3, 4]


@pytest.mark.parametrize("model", [MODEL, f"{MODEL}[1m]"])
def test_a_counter_adds_only_what_the_calls_do_not_cover(shared, session, model):
    point(shared, session, 25, 0, 60, False, model=model)
    assert shared.spent(session) == (0, 25, 0)
    for expected in ((1, 25, 20), (2, 25, 40), (3, 30, 60)):
        append(claude_path(shared.home, session), claude_reply(session, new_id()))
        assert shared.spent(session) == expected


def test_counters_add_nothing_once_a_session_sends_request_events(shared, session):
    point(shared, session, 500, 0, 60, False)
    assert shared.spent(session) == (0, 500, 0)
    api_request(shared, session, request_id=new_id())
    point(shared, session, 500, 60, 120, False)
    assert shared.spent(session) == (1, 10, 20)


@pytest.mark.parametrize("events_first", [False, True])
def test_events_without_a_request_id_are_matched_one_to_one(shared, session, events_first):
    def events():
        for at in (1, 2, 3, 3):
            api_request(shared, session, at)
        api_request(shared, session, 4, input_tokens="7")

    def transcript():
        replies = [claude_reply(session, new_id(), at=at) for at in (1, 2)]
        append(claude_path(shared.home, session), *replies)

    for deliver in (events, transcript) if events_first else (transcript, events):
        deliver()
        shared.sync()
    assert shared.spent(session) == (4, 37, 80)


@pytest.mark.parametrize("events_first", [False, True])
def test_codex_events_are_matched_one_to_one(shared, session, events_first):
    def events():
        for at in (1, 2, 3, 3):
            codex_response(shared, session, 100, at)

    def rollout():
        records = [codex_record(session, new_id(), usage(100), at) for at in (1, 2)]
        append(codex_path(shared.home, session), *codex_start(session), *records)

    for deliver in (events, rollout) if events_first else (rollout, events):
        deliver()
        shared.sync()
    assert shared.spent(session) == (3, 300, 0)


def test_a_reported_cost_wins(shared, session):
    api_request(shared, session, request_id=f"req_{session}", cost_usd=1.25)
    append(claude_path(shared.home, session), claude_reply(session, session))
    shared.sync()
    [row] = shared.rows("tma1_llm_calls", session)
    assert (row["cost_usd"], row["cost_source"]) == (1.25, "reported")


def test_spans_count_as_otel_unless_a_known_agent_sent_them(daemon):
    cached = {**GEN_AI, "gen_ai.usage.cache_read.input_tokens": 400}
    failed = {key: value for key, value in GEN_AI.items() if "usage" not in key}
    body = otlp.traces(
        "support-bot",
        otlp.span("chat gpt-4o", GEN_AI, seconds=2),
        otlp.span("chat gpt-4o", cached, at=10),
        otlp.span("chat gpt-4o", failed, at=20, status={"code": 2, "message": "overloaded"}),
        otlp.span("GET /orders", {"http.request.method": "GET"}),
    )
    send(daemon, "traces", body)
    send(daemon, "traces", body)
    for service in ("claude-code", "codex_exec", "codex-app-server", "codex_cli_rs"):
        name = "claude_code.llm_request" if service == "claude-code" else "handle_responses"
        send(daemon, "traces", otlp.traces(service, otlp.span(name, GEN_AI)))

    [row] = daemon.usage("--by", "agent,model")["rows"]
    assert (row["agent"], row["model"], row["calls"]) == ("otel", "gpt-4o", 2)
    assert (row["input"], row["cache_read"], row["output"]) == (1600, 400, 200)
    assert row["cost_usd"] == pytest.approx((1600 * 2.5 + 400 * 1.25 + 200 * 10) / 1e6)
    rows = daemon.query("SELECT status, duration_ms FROM tma1_llm_calls ORDER BY ts")
    assert [tuple(row.values()) for row in rows] == [("ok", 2000), ("ok", 1000), ("error", 1000)]


def test_a_span_that_sums_its_children_is_no_call(shared):
    model = new_id()
    values = {**GEN_AI, "gen_ai.request.model": model}
    agent = otlp.span("invoke_agent", {**values, "gen_ai.operation.name": "invoke_agent"})
    chat = otlp.span("chat", values, traceId=agent["traceId"], parentSpanId=agent["spanId"])
    for span in (chat, agent):
        send(shared, "traces", otlp.traces("support-bot", span))
    total = shared.usage("--model", model)["total"]
    assert (total["calls"], total["input"], total["output"]) == (1, 1000, 100)


def test_an_event_joins_a_line_that_has_no_request_id(shared, session):
    append(claude_path(shared.home, session), claude_reply(session, new_id(), requestId=None))
    api_request(shared, session, request_id=new_id())
    assert shared.spent(session) == (1, 10, 20)


def test_lines_with_and_without_a_request_id_are_never_one_call(shared, session):
    lines = claude_reply(session, new_id(), requestId=None), claude_reply(session, new_id())
    append(claude_path(shared.home, session), *lines)
    assert shared.spent(session) == (2, 20, 40)


@pytest.mark.parametrize("written", [900, 1], ids=["final", "placeholder"])
def test_an_event_without_an_id_joins_the_call_most_like_it(shared, session, written):
    first = claude_reply(session, new_id(), {"output_tokens": 5}, at=0)
    second = claude_reply(session, new_id(), {"output_tokens": written}, at=100)
    append(claude_path(shared.home, session), first, second)
    api_request(shared, session, at=101, output_tokens=900)
    assert shared.spent(session) == (2, 20, 905)
