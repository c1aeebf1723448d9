import assert from "node:assert/strict";
import { test } from "node:test";
import { INPUT, TOKENS } from "../src/agents/measures";
import { formatCost, formatCostTick, formatKnown } from "../src/text/format";
import { rowLabel } from "../src/text/labels";
import { chooseLanguage } from "../src/text/language";
import { allTokens, cacheHitShare, sumFigures } from "../src/usage/figures";
import { row } from "./rows";

test("an unknown or tiny cost never reads as nothing", () => {
  assert.equal(formatCost(null), "unknown");
  assert.equal(formatCost(0.0004), "<$0.01");
  assert.equal(formatCost(0), "$0.00");
  assert.equal(formatCost(1234.565), "$1,234.57");
  assert.equal(formatCostTick(0.0025), "$0.0025");
});

test("reasoning is not counted twice, and output is no part of the cache hit share", () => {
  const call = row({ input: 10, output: 50, reasoning: 40, cache_read: 75, cache_write: 15 });
  assert.equal(allTokens(call), 150);
  assert.equal(cacheHitShare(call), 0.75);
  assert.equal(cacheHitShare(row({ output: 5 })), null);
});

test("tokens that were not recorded stay unknown in sums, and never read as 0", () => {
  const unknown = row({ input: null, output: null, cache_read: null, cache_write: null });
  assert.equal(formatKnown(allTokens(unknown)), "unknown");
  assert.equal(formatKnown(allTokens(row({}))), "0");
  assert.equal(cacheHitShare(unknown), null);
  const sum = sumFigures([unknown, { ...unknown, output: 30 }]);
  assert.deepEqual([sum.input, sum.output, allTokens(sum)], [null, 30, 30]);
});

test("an agent's view tells tokens that were not recorded from none", () => {
  const none = { fresh: 0, generated: 0, cache_read: 0, cache_write: 0 };
  assert.equal(TOKENS.of({ ...none, requests: 2, unpriced: 2 }), null);
  assert.equal(INPUT.of({ ...none, requests: 2, unpriced: 2, generated: 9 }), null);
  assert.equal(INPUT.of({ ...none, requests: 2, unpriced: 2, cache_read: 9 }), 0);
  assert.equal(INPUT.of({ requests: null, fresh: null }), 0);
  assert.equal(INPUT.of({ fresh: null }), null);
});

test("rows are labelled for people", () => {
  assert.equal(rowLabel("session", row({ session: "s1", title: "Fix it" })), "Fix it");
  assert.equal(rowLabel("session", row({ session: "s1", title: "" })), "Untitled session");
  assert.equal(rowLabel("branch", row({ branch: "" })), "Not recorded");
  assert.equal(rowLabel("agent", row({ agent: "claude_code" })), "Claude Code");
  assert.equal(rowLabel("agent", row({ agent: "constructor" })), "constructor");
  assert.equal(rowLabel("month", row({ month: "2024-02" })), "February 2024");
  assert.equal(rowLabel("week", row({ week: "2024-01-01" })), "Week of Jan 1, 2024");
});

test("a language with no translation falls back to English", () => {
  assert.equal(chooseLanguage(["", "tlh-Latn"]), "en");
  assert.equal(chooseLanguage(["fr", "ZH-Hant", "es"]), "zh");
});
