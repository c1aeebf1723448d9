import assert from "node:assert/strict";
import { describe, it } from "node:test";
import type { Part, Span, Step, Story } from "../src/sessions/api";
import { cuesOfStory, happeningOfEvent } from "../src/sessions/canvas/cues";
import { BUBBLE_MS, Scene, type Actor } from "../src/sessions/canvas/scene";
import { stepAt } from "../src/sessions/facts";
import { arrange, keysAbove, type Row } from "../src/sessions/transcript/rows";
import { barsOfSpans, flatten } from "../src/sessions/waterfall/bars";

function tool(id: string, ts: number, more: Partial<Step> = {}): Step {
  return {
    id,
    ts,
    type: "tool",
    turn: 1,
    name: "Read",
    kind: "read",
    text: id,
    outcome: "ok",
    ...more,
  };
}

function thread(more: Partial<Part> = {}): Part {
  return { id: "", name: "", start_ms: 0, end_ms: 0, ...more } as Part;
}

function storyOf(steps: Step[]): Story {
  const session = { session_id: "s", agent: "demo", live: false };
  return { session, steps, threads: [thread()], turns: [], calls: [] } as unknown as Story;
}

const outline = (rows: Row[]): string[] => rows.map(({ key, depth }) => `${depth} ${key}`);

describe("a transcript's rows", () => {
  it("fold three look-ups or two equal calls, and never a failure among successes", () => {
    const test = { name: "Bash", kind: "shell", text: "make", outcome: "failed" } as const;
    const steps = [
      ...["a", "b", "c"].map((id, ts) => tool(id, ts)),
      tool("d", 3, { outcome: "failed" }),
      tool("e", 4),
      tool("f", 5),
      tool("g", 6, { ...test, error: "one" }),
      tool("h", 7, { ...test, error: "two" }),
      tool("i", 8, { ...test, error: "two" }),
    ];
    assert.deepEqual(outline(arrange(steps, [thread()], new Set())), [
      "0 fold a",
      "0 tool d",
      "0 tool e",
      "0 tool f",
      "0 tool g",
      "0 fold h",
    ]);
  });

  it("put a subagent under its launcher, or else where it began", () => {
    const threads = [
      thread(),
      thread({ launcher: "launch" }),
      thread({ launcher: "inner", parent: 1 }),
      thread(),
    ];
    const deep = tool("deep", 4, { thread: 2 });
    const steps = [
      tool("launch", 1, { kind: "agent" }),
      tool("main", 2),
      tool("inner", 3, { kind: "agent", thread: 1 }),
      deep,
      tool("stray", 5, { thread: 3 }),
    ];
    const open = new Set(keysAbove(deep, steps, threads));
    assert.deepEqual(outline(arrange(steps, threads, open)), [
      "0 tool launch",
      "0 thread 1",
      "1 tool inner",
      "1 thread 2",
      "2 tool deep",
      "0 tool main",
      "0 thread 3",
    ]);
  });

  it("find the call that a result's moment belongs to", () => {
    const steps = [tool("slow", 100, { duration_ms: 900 }), tool("quick", 110, { duration_ms: 5 })];
    const found = [0, 110, 116, 1001].map((ms) => stepAt(steps, ms)?.id);
    assert.deepEqual(found, ["slow", "quick", "quick", "slow"]);
  });
});

describe("a waterfall of spans", () => {
  it("nests a span whose parent is missing by time, and survives a cycle", () => {
    const span = (
      span_id: string,
      parent_id: string,
      start_ms: number,
      duration_ms: number,
    ): Span =>
      ({ trace_id: "t", name: span_id, span_id, parent_id, start_ms, duration_ms }) as Span;
    const spans = [
      span("turn", "", 0, 100),
      span("tool", "lost", 10, 5),
      span("loop", "loop", 200, 1),
    ];
    const rows = flatten(barsOfSpans(spans, storyOf([])), () => true);
    assert.deepEqual(
      rows.map(({ bar, depth }) => `${depth} ${bar.name}`),
      ["0 Trace 1", "1 turn", "2 tool"],
    );
  });

  it("names a tool after its step when the span gives only the call's id", () => {
    const span = { trace_id: "t", span_id: "a", name: "tool", start_ms: 0, duration_ms: 5 };
    const spans = [{ ...span, tool: null, model: null, tool_use_id: "cart.py" } as Span];
    const bar = barsOfSpans(spans, storyOf([tool("cart.py", 0)]))[0]?.children[0];
    assert.deepEqual([bar?.kind, bar?.summary], ["tool", "Read cart.py"]);
  });
});

describe("the canvas", () => {
  const actor = (id: string): Actor => ({ id, parent: "", session: "s", label: id });

  it("replays a gap in at most 500 ms", () => {
    const steps = [
      tool("a", 1000, { duration_ms: 200 }),
      tool("b", 9_000_000, { duration_ms: 60_000 }),
    ];
    assert.deepEqual(
      cuesOfStory(storyOf(steps)).map(({ at }) => at),
      [0, 200, 700, 1200],
    );
  });

  it("shows the four latest bubbles, for four seconds", () => {
    const scene = new Scene();
    for (const at of [0, 1, 2, 3, 4]) {
      scene.play({ is: "say", speaker: "agent", text: "Hello", actor: actor(`${at}`) }, at);
    }
    const speaking = (): string[] =>
      [...scene.agents.values()].flatMap(({ id, bubble }) => (bubble ? [id] : []));
    assert.deepEqual(speaking(), ["1", "2", "3", "4"]);
    scene.expire(BUBBLE_MS + 3);
    assert.deepEqual(speaking(), ["4"]);
  });

  it("counts once a call that both a hook and a transcript report", () => {
    const scene = new Scene();
    for (const hook_event_name of ["PreToolUse", "PostToolUseFailure"]) {
      for (const tool_input of [{ command: "make" }, '{"command":"make"}']) {
        const happening = happeningOfEvent({ hook_event_name, tool_use_id: "t", tool_input });
        assert.ok(happening);
        scene.play({ ...happening, actor: actor("main") }, 0);
      }
    }
    const { state, tools, failures, cards = [] } = scene.agents.get("main") ?? {};
    assert.deepEqual([state, tools, failures, cards[0]?.text], ["error", 1, 1, "make"]);
  });
});
