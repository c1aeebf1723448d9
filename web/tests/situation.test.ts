import assert from "node:assert/strict";
import { test } from "node:test";
import { situationOf, type NowReply, type SessionRow } from "../src/now/situation";

const MINUTE = 60_000;
const NOW = 1000 * MINUTE;

function ago(minutes: number): { session_id: string; at_ms: number } {
  return { session_id: "s", at_ms: NOW - minutes * MINUTE };
}

function reply(state: string, silentMinutes: number, traces: object = {}): NowReply {
  const session = { session_id: "s", cwd: "/shop", state, last_ms: NOW - silentMinutes * MINUTE };
  const sessions = [session as SessionRow];
  return { now_ms: NOW, projects: [], sessions, calls: [], tools: [], events: [], ...traces };
}

function needs(given: NowReply): string[] {
  return situationOf(given, []).needs.map(({ kind, detail }) => `${kind}: ${detail}`);
}

const ASKED = {
  ...ago(3),
  event_type: "PermissionRequest",
  tool_name: "Bash",
  tool_input: '{"command":"git push"}',
};

test("a session that fell silent stops running, and later stops waiting", () => {
  const isListed = (state: string, minutes: number): boolean =>
    situationOf(reply(state, minutes), []).running.length > 0;
  assert.deepEqual([isListed("running", 9), isListed("running", 11)], [true, false]);
  assert.deepEqual([isListed("waiting", 119), isListed("waiting", 121)], [true, false]);
});

test("a request names its command or file, even when its input was cut short", () => {
  const asking = (changes: object): string[] =>
    needs(reply("waiting", 3, { events: [{ ...ASKED, ...changes }] }));
  assert.deepEqual(asking({}), ["permission: git push"]);
  assert.deepEqual(asking({ tool_input: '{"comm', tool_command_prefix: "rm a" }), [
    "permission: rm a",
  ]);
  assert.deepEqual(asking({ tool_input: "{}", tool_file_path: "/shop/a.c" }), ["permission: a.c"]);
});

test("a request stands while a subagent works, until its own thread moves on", () => {
  const held = { ...ago(3), tool_name: "Bash", outcome: "running" };
  const other = { ...ago(1), agent_id: "sub", tool_name: "Bash", outcome: "running" };
  const during = (tool: object): string[] =>
    needs(reply("running", 1, { events: [ASKED], tools: [tool, other] }));
  assert.deepEqual(during(held), ["permission: git push"]);
  assert.deepEqual(during({ ...held, outcome: "ok" }), []);
  assert.deepEqual(during({ ...held, ...ago(2) }), []);
});

test("an API error stands until an answer, a prompt, the session's end or an hour", () => {
  const failed = { ...ago(5), status: "error", error: "overloaded" };
  const answered = (minutes: number): object => ({ ...ago(minutes), status: "ok" });
  const prompted = { ...ago(4), event_type: "UserPromptSubmit" };
  assert.deepEqual(needs(reply("idle", 5, { calls: [answered(6), failed] })), [
    "error: overloaded",
  ]);
  assert.deepEqual(needs(reply("idle", 4, { calls: [failed, answered(4)] })), []);
  assert.deepEqual(needs(reply("running", 4, { calls: [failed], events: [prompted] })), []);
  assert.deepEqual(needs(reply("ended", 4, { calls: [failed] })), []);
  assert.deepEqual(needs(reply("idle", 61, { calls: [{ ...failed, ...ago(61) }] })), []);
});

test("requests come first, then loops, then findings that can wait", () => {
  const finding = { session_id: "s", severity: "medium", evidence: "", ts: NOW - 9 * MINUTE };
  const findings = ["context_pressure", "test_stuck"].map((kind) => ({ ...finding, kind }));
  const found = situationOf(reply("waiting", 3, { events: [ASKED] }), findings).needs;
  assert.deepEqual(
    found.map(({ kind, isUrgent }) => [kind, isUrgent]),
    [
      ["permission", true],
      ["test_stuck", true],
      ["context_pressure", false],
    ],
  );
});

test("a prompt cache lasts as long as the last call that wrote to it asked", () => {
  const minutesLeft = (changes: object): number | undefined => {
    const call = { ...ago(2), status: "ok", model: "claude-opus-5", cache_write_tokens: 9 };
    const [session] = situationOf(
      reply("idle", 2, { calls: [{ ...call, ...changes }] }),
      [],
    ).latest;
    return session?.cachedUntil && (session.cachedUntil - NOW) / MINUTE;
  };
  assert.equal(minutesLeft({}), 3);
  assert.equal(minutesLeft({ cache_write_1h_tokens: 9 }), 58);
  assert.equal(minutesLeft({ cache_write_tokens: 0 }), undefined);
  assert.equal(minutesLeft({ model: "gpt-5.6" }), undefined);
});
