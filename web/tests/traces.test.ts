import assert from "node:assert/strict";
import { test } from "node:test";
import { isPrivateLabel, promqlOf, type Selection } from "../src/agents/explorer/promql";
import { conditionOf } from "../src/agents/panels/health";
import { messagesOf, roleOfEvent } from "../src/agents/trace/messages";
import { stepsOf } from "../src/agents/trace/tree";

test("a waterfall has every span once, also orphans and spans that are each other's parent", () => {
  const parents = {
    child: "root",
    root: null,
    orphan: "gone",
    a: "b",
    b: "a",
    grandchild: "child",
  };
  const spans = Object.entries(parents).map(([span_id, parent_id], index) => ({
    span_id,
    parent_id,
    start_us: 5000 + 1000 * index,
  }));
  assert.deepEqual(
    stepsOf(spans).map(({ span, depth, startMs }) => [span.span_id, depth, startMs].join(" ")),
    ["root 0 1", "child 1 0", "grandchild 2 5", "orphan 0 2", "a 0 3", "b 1 4"],
  );
});

test("messages are read in each form that the conventions have had", () => {
  const parts = [{ type: "text", content: "Hi" }, { type: "tool_call" }];
  assert.deepEqual(messagesOf(JSON.stringify([{ role: "user", parts }])), [
    { role: "user", content: 'Hi\n{"type":"tool_call"}' },
  ]);
  assert.deepEqual(messagesOf('{"content":"Hi"}', roleOfEvent("gen_ai.system.message")), [
    { role: "system", content: "Hi" },
  ]);
  assert.deepEqual(messagesOf('{"index":0,"message":{"content":"Done"}}'), [
    { role: "assistant", content: "Done" },
  ]);
  assert.deepEqual(messagesOf("42", "assistant"), [{ role: "assistant", content: "42" }]);
  for (const body of ["started", "null", "[1]", '{"content":"no role"}', '{"role":"user"}']) {
    assert.deepEqual(messagesOf(body), [], body);
  }
});

test("PromQL's own rate and increase are used only on running totals", () => {
  const chosen: Selection = { metric: "m", label: "type", shortcut: "rate", cumulative: true };
  assert.equal(promqlOf(chosen, 300_000), "sum by (type) (rate(m[5m]))");
  const delta = { ...chosen, label: "", cumulative: false };
  assert.equal(promqlOf(delta, 300_000), "sum(sum_over_time(m[5m])) / 300");
});

test("ids and secrets are no labels to split by", () => {
  const hidden = [
    "session_id",
    "user_email",
    "user_account_uuid",
    "openclaw_sessionKey",
    "api_token",
  ];
  const shown = ["model", "token_type", "openclaw_token", "valid"];
  assert.deepEqual([...hidden, ...shown].filter(isPrivateLabel), hidden);
});

test("health worsens above each limit, not at it", () => {
  const condition = (requests: number, errors: number, p95: number): string =>
    conditionOf({ requests, errors, p95 }, [2000, 5000]);
  assert.equal(condition(0, 0, 0), "idle");
  assert.equal(condition(99, 1, 2000), "healthy");
  assert.equal(condition(95, 5, 2000), "degraded");
  assert.equal(condition(100, 0, 5000), "degraded");
  assert.equal(condition(94, 6, 0), "unhealthy");
  assert.equal(condition(100, 0, 5001), "unhealthy");
});
