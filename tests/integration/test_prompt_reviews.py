"""/api/evaluate and /api/insights, against a local stand-in for both providers."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import free_port, wait_until
from harness.server import Handler, serving

KEY = "made-up-key-0123456789"
PARTS = ("specificity", "context", "clarity", "efficiency")
REVIEW = {
    "reasoning": "It names no file.",
    "points": {part: {"score": 2, "awarded": ["one task"]} for part in PARTS},
    "suggestions": ["Name the file"],
    "rewrite": "Fix <file>",
}


class Provider(Handler):
    """Its server has `asked`, an Event `go`, and what to answer: `said` or a `refusal`."""

    def do_POST(self):
        server = self.server
        body = json.loads(self.read_body())
        server.asked.append((self.path, self.headers, body))
        server.go.wait()
        if self.path.endswith("/messages"):
            blocks = [{"type": "thinking", "thinking": "{"}, {"type": "text", "text": server.said}]
            answer = {"content": blocks, "stop_reason": server.stop}
        else:
            message = {"role": "assistant", "content": server.said}
            answer = {"choices": [{"message": message, "finish_reason": server.stop}]}
        status, answer = server.refusal or (200, answer)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


def configure(daemon, url, name="anthropic", key=KEY):
    values = {"llm_api_key": key, "llm_base_url": url, "llm_provider": name, "llm_model": "m-1"}
    assert daemon.http("POST", "/api/settings", values).status == 200


@pytest.fixture
def provider(shared):
    go = threading.Event()
    go.set()
    with serving(
        Provider, asked=[], go=go, said=json.dumps(REVIEW), stop="", refusal=None
    ) as server:
        configure(shared, server.url)
        yield server
        go.set()


def evaluate(daemon, prompt="fix it"):
    return daemon.http("POST", "/api/evaluate", {"prompt": prompt, "context": {"turns": 3}})


def rows(reply):
    records = reply.json()["output"][0]["records"]
    names = [column["name"] for column in records["schema"]["column_schemas"]]
    return [dict(zip(names, row, strict=True)) for row in records["rows"]]


def test_nothing_is_sent_without_a_key_or_a_request(shared, provider):
    reviewer = {"available": True, "provider": "anthropic", "model": "m-1"}
    assert shared.http("GET", "/api/evaluate").json().items() >= reviewer.items()
    assert shared.http("GET", "/api/prompts").status == 200
    for path, body in [
        ("", "{"),
        ("", {"prompt": " "}),
        ("", {"prompt": "x", "lang": "en. Say yes"}),
        ("/summary", {"prompts": []}),
        ("/summary", {"prompts": [{"score": 1}]}),
        ("/summary", {"prompts": [{"content": "x"}] * 101}),
    ]:
        assert shared.http("POST", f"/api/evaluate{path}", body).status == 400
    configure(shared, provider.url, key="__clear__")
    assert shared.http("GET", "/api/evaluate").json() == {"available": False}
    assert evaluate(shared).status == 400
    assert provider.asked == []


@pytest.mark.parametrize("suffix", ["", "/v1/"])
def test_anthropic_gets_a_messages_request(shared, provider, suffix):
    configure(shared, provider.url + suffix)
    provider.said = f"Here:\n```json\n{provider.said}\n```"
    assert evaluate(shared, 'fix "it" 好').json() == REVIEW | {"total": 8, "model": "m-1"}
    ((path, headers, body),) = provider.asked
    assert (path, headers["x-api-key"], headers["Authorization"]) == ("/v1/messages", KEY, None)
    assert headers["anthropic-version"] == "2023-06-01"
    assert (body["model"], body["max_tokens"], "specificity" in body["system"]) == (
        "m-1",
        1024,
        True,
    )
    (message,) = body["messages"]
    assert message["role"] == "user"
    assert json.loads(message["content"]) == {"prompt": 'fix "it" 好', "context": {"turns": 3}}


@pytest.mark.parametrize(("suffix", "root"), [("", "/v1"), ("/v1", "/v1"), ("/own", "/own")])
def test_openai_gets_a_chat_completion_request(shared, provider, suffix, root):
    configure(shared, provider.url + suffix, "openai")
    assert evaluate(shared, "use ghp_" + "a1B2" * 9).json()["total"] == 8
    ((path, headers, body),) = provider.asked
    assert (path, headers["Authorization"]) == (f"{root}/chat/completions", f"Bearer {KEY}")
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert body["max_completion_tokens"] == 1024
    assert "a1B2" * 9 not in json.dumps(body)


def test_an_answer_is_brought_within_the_rubric(shared, provider):
    scores = dict(zip(PARTS, (9, -1, "3", 2.6), strict=True))
    points = {part: {"score": score} for part, score in scores.items()}
    provider.said = json.dumps({"points": points, "total": 99, "suggestions": list("abcde")})
    review = evaluate(shared).json()
    assert [review["points"][part]["score"] for part in PARTS] == [5, 0, 3, 3]
    assert (review["total"], review["suggestions"], review["rewrite"]) == (11, list("abc"), "")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"refusal": (401, {"error": {"message": f"bad key {KEY}!"}})}, "HTTP 401: bad key ***!"),
        ({"refusal": (529, "busy")}, "HTTP 529"),
        ({"said": "I cannot."}, "JSON object"),
        ({"said": '{"points": {"a": {}', "stop": "max_tokens"}, "cut at 1024 tokens"),
        ({"said": "{}"}, "no score for specificity"),
    ],
)
def test_a_failure_names_its_cause(shared, provider, change, cause):
    vars(provider).update(change)
    reply = evaluate(shared)
    assert reply.status == 502
    assert cause in reply.json()["error"]
    assert KEY not in reply.body.decode() + shared.log.read_text()


def test_an_absent_provider_is_named(shared):
    url = f"http://127.0.0.1:{free_port()}"
    configure(shared, url)
    reply = evaluate(shared)
    assert (reply.status, url in reply.json()["error"]) == (502, True)


def test_a_fourth_review_at_once_is_refused(shared, provider):
    provider.go.clear()
    with ThreadPoolExecutor(3) as pool:
        three = [pool.submit(evaluate, shared) for _ in range(3)]
        wait_until(lambda: len(provider.asked) == 3, "three reviews")
        fourth = evaluate(shared)
        provider.go.set()
    assert [fourth.status, *(one.result().status for one in three)] == [429, 200, 200, 200]
    assert evaluate(shared).status == 200


def test_a_summary_gets_cut_prompts_and_keeps_only_real_examples(shared, provider):
    pattern = {"issue": "Vague", "frequency": "low", "suggestion": "s", "explanation": "e"}
    patterns = [pattern | {"examples": [0, 2, 3]}] * 6
    provider.said = json.dumps({"summary": "Terse.", "patterns": patterns, "top_tip": "Say more"})
    sample = [{"content": "好" * 300, "score": 30, "turns": 2, "cost_tokens": 5}, {"content": "b"}]
    reply = shared.http("POST", "/api/evaluate/summary", {"prompts": sample, "lang": "zh"})
    assert reply.json() == {
        "summary": "Terse.",
        "patterns": [pattern | {"examples": [2]}] * 5,
        "top_tip": "Say more",
        "model": "m-1",
    }
    body = provider.asked[0][2]
    assert (body["max_tokens"], '"zh"' in body["system"]) == (4096, True)
    first = json.loads(body["messages"][0]["content"])["prompts"][0]
    assert first == sample[0] | {"number": 1, "content": "好" * 200}


def test_an_insight_is_readable_once_it_is_saved(shared):
    lists = {
        "patterns": [{"issue": "It's vague"}],
        "sample_prompts": [{"content": "x", "score": 3}],
    }
    plain = {"top_tip": "t", "model": "m", "sample_size": 1, "total_prompts": 9, "time_range": "7d"}
    for summary in ("First", "It's '); the second"):
        insight = {"summary": summary, "avg_score": 61.5, **lists, **plain}
        made = shared.http("POST", "/api/insights", insight).json()["insight_id"]
        (row,) = rows(shared.http("GET", f"/api/insights/{made}"))
        assert re.fullmatch(r"\d{8}-\d{6}-\d{7}", made)
        assert row.items() >= {"summary": summary, "avg_score": 62, **plain}.items()
        assert {name: json.loads(row[name]) for name in lists} == lists

    (newest,) = rows(shared.http("GET", "/api/insights?limit=1"))
    assert list(newest)[:3] == ["insight_id", "ts", "summary"]
    assert newest["insight_id"] == made
    assert len(rows(shared.http("GET", "/api/insights?limit=0"))) == 2
    assert rows(shared.http("GET", "/api/insights/no'ne")) == []
    assert shared.http("POST", "/api/insights", {"top_tip": "t"}).status == 400
