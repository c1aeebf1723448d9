import assert from "node:assert/strict";
import { test } from "node:test";
import { filesOf, historyOf, type FileReply } from "../src/files/edits";
import { splitMatches } from "../src/search/Highlight";
import { csvOf } from "../src/usage/csv";
import { report, row } from "./rows";

const BOTH = JSON.stringify(["/shop/a.c", "/shop/b.c"]);
const COMMON = { now_ms: 0, limit: 9, projects: [["/shop", "shop"]] as [string, string][] };

test("an edit of two files counts for each, and a search keeps only the one that matches", () => {
  const rows = [
    { files: BOTH, project_root: "/shop", session_id: "new", edits: 1, last_ms: 9 },
    { files: '["/shop/a.c"]', project_root: "/shop", session_id: "new", edits: 2, last_ms: 5 },
    { files: '["/shop/a.c"]', project_root: "/shop", session_id: "old", edits: 4, last_ms: 1 },
  ];
  assert.deepEqual(filesOf({ ...COMMON, rows }, "A.C"), [
    { path: "/shop/a.c", name: "a.c", project: "shop", edits: 7, sessions: 2, last_ms: 9 },
  ]);
});

test("each edit stands under the prompt before it, with only its own file's lines", () => {
  const patch = "+++ /shop/a.c\n+one\n+++ /shop/b.c\n-two\n+three\n+four\n";
  const edit = { session_id: "s", files: BOTH, patch, lines_added: 3, lines_removed: 1 };
  const reply = {
    ...COMMON,
    sessions: [],
    edits: [30, 20, 5].map((at_ms) => ({ ...edit, at_ms })),
    prompts: [10, 25, 40].map((at_ms) => ({ session_id: "s", at_ms, prompt: `at ${at_ms}` })),
  } as unknown as FileReply;
  const turns = historyOf(reply, "/shop/b.c")[0]?.turns ?? [];
  assert.deepEqual(
    turns.map(({ prompt }) => prompt),
    [undefined, "at 10", "at 25"],
  );
  const { lines, lines_added, lines_removed } = turns[0]?.edits[0] ?? {};
  assert.deepEqual([lines, lines_added, lines_removed], [["-two", "+three", "+four"], 2, 1]);
});

test("a query is matched as text, in any case", () => {
  assert.deepEqual(splitMatches("Call F(x) or fx", "f(x)"), ["Call ", "F(x)", " or fx"]);
});

test("CSV quotes what it must, and keeps formulas inert", () => {
  const rows = [row({ session: "s", title: '=HYPERLINK("x"),\n', cost_usd: 1e-7, calls: 100 })];
  const csv = csvOf(report({ range: "all", by: ["session"] }, rows));
  assert.equal(
    csv.slice(csv.indexOf("\n") + 1),
    `s,"'=HYPERLINK(""x""),\n",100,0,0,0,0,0,0.0000001,0\n`,
  );
});
