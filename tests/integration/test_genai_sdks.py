"""What real OpenTelemetry SDKs sent about the requests that tests/genai/record.py answers."""

import pytest
from harness import otlp

SDKS = ["python-events", "python-latest", "python-openllmetry", "javascript"]
CONVERSATION = [
    ("user", "What is the weather in Oslo?"),
    ("tool_use", '{"city":"Oslo"}'),
    ("tool_result", "4 degrees, rain"),
    ("assistant", "It is 4 degrees and raining."),
    ("user", "Name a colour."),
    ("assistant", "Teal, like the sea."),
    ("user", "Name a fruit."),
    ("assistant", "A quince."),
    ("user", "Fail."),
]
TEXT = "message_type <> 'usage'"


@pytest.mark.parametrize("sdk", SDKS)
def test_calls_cost_and_conversation(daemon, sdk):
    requests = otlp.recorded(f"genai/{sdk}")
    for _, signal, body in [*requests, *reversed(requests)]:
        assert daemon.otlp(signal, body).status == 200
    daemon.sync()

    # Only one of them reports cached tokens. The stream that asked for no usage has none.
    cached = 1024 if sdk == "python-openllmetry" else 0
    calls = daemon.query(
        'SELECT "status", input_tokens, cache_read_tokens, output_tokens'
        " FROM tma1_llm_calls ORDER BY ts"
    )
    assert [tuple(call.values()) for call in calls] == [
        ("ok", 120, 0, 18),
        ("ok", 1160 - cached, cached, 9),
        ("ok", 14, 0, 6),
        ("ok", None, None, None),
        ("error", 0, 0, 0),
    ]
    total = daemon.usage()["total"]
    assert (total["calls"], total["uncounted_calls"]) == (4, 1)
    assert total["cost_usd"] == pytest.approx(((1294 - cached) * 2 + cached * 0.5 + 33 * 8) / 1e6)

    # A reply and the next prompt can share a millisecond, so order is checked by session.
    rows = daemon.query(f"SELECT * FROM tma1_messages WHERE {TEXT} ORDER BY ts")
    assert sorted((row["message_type"], row["content"]) for row in rows) == sorted(CONVERSATION)
    forecast = [row for row in rows if row["session_id"] == rows[0]["session_id"]]
    assert [(row["message_type"], row["content"]) for row in forecast] == CONVERSATION[:4]
    (session,) = daemon.rows("tma1_sessions", rows[0]["session_id"], "title, calls, tool_calls")
    assert session == {"title": CONVERSATION[0][1], "calls": 2, "tool_calls": 1}

    # The GenAI view's panels. A trace's conversation is on its spans or in its log records.
    def panel(name, query=""):
        return daemon.http("GET", f"/api/panels/{name}?agent=otel&{query}").json()["rows"]

    traces = panel("genai/trace_costs")
    assert sum(trace["requests"] for trace in traces) == 4
    assert sum(trace["cost"] or 0 for trace in traces) == pytest.approx(total["cost_usd"])
    dearest = f"trace={traces[0]['trace_id']}"
    shown = str(panel("spans/messages", dearest) + panel("logs/of_trace", dearest))
    assert CONVERSATION[0][1] in shown
    assert CONVERSATION[3][1] in shown


def test_numbered_attributes_and_half_given_counts(daemon, session):
    history = [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello"), ("user", "Bye")]
    values = {
        "gen_ai.conversation.id": session,
        "gen_ai.request.model": "gpt-4.1",
        "gen_ai.usage.prompt_tokens": 10,
        "gen_ai.completion.0.role": "assistant",
        "gen_ai.completion.0.content": "Goodbye",
    }
    for number, (role, content) in enumerate(history):
        values[f"gen_ai.prompt.{number}.role"] = role
        values[f"gen_ai.prompt.{number}.content"] = content
    daemon.otlp("traces", otlp.traces("shop", otlp.span("openai.chat", values)))
    daemon.sync()
    rows = daemon.rows("tma1_messages", session, "content", TEXT)
    assert [row["content"] for row in rows] == ["Bye", "Goodbye"]

    halves = [("chat", "input"), ("chat", "output"), ("embeddings", "input")]
    for at, (operation, side) in enumerate(halves):
        values = {"session.id": "halves", "gen_ai.operation.name": operation}
        span = otlp.span(operation, {**values, f"gen_ai.usage.{side}_tokens": 7}, at)
        daemon.otlp("traces", otlp.traces("shop", span))
    daemon.sync()
    calls = daemon.rows("tma1_llm_calls", "halves", "input_tokens, output_tokens")
    assert [tuple(call.values()) for call in calls] == [(7, None), (None, 7), (7, 0)]
