/** A session as trees of timed bars: one for each turn, or for each trace when it sent spans. */
import type { Call, Span, Step, Story } from "../api";
import { hasFailed, threadLabel, toolLabel, turnLabel } from "../facts";
import { text } from "../text";

/** A trace is named after a prompt this close to its start. */
const PROMPT_NEAR_MS = 2000;

export interface Bar {
  key: string;
  kind: "turn" | "subagent" | "model" | "tool" | "wait" | "other";
  name: string;
  summary: string;
  start: number;
  end: number;
  failed?: boolean;
  /** Its start is only where the step before it ended. */
  isInferred?: boolean;
  step?: Step;
  call?: Call;
  span?: Span;
  children: Bar[];
}

export interface BarRow {
  bar: Bar;
  /** Whose time the row's axis spans. */
  root: Bar;
  depth: number;
}

/** Orders each bar's children, and stretches it over them. */
function settle(bar: Bar): Bar {
  bar.children = bar.children.map(settle).sort((a, b) => a.start - b.start);
  if (bar.kind !== "turn" && bar.kind !== "subagent") return bar;
  const reach = (each: Bar): number =>
    each.children.reduce((end, child) => Math.max(end, reach(child)), each.end);
  return {
    ...bar,
    start: Math.min(bar.start, bar.children[0]?.start ?? Infinity),
    end: reach(bar),
  };
}

/** Agents time a call by its first output or by its end, so it is fitted after `free`. */
function callBar(call: Call, key: string, free: number): Bar {
  const { ts, duration_ms } = call;
  const earliest = Math.min(free, ts);
  const start = duration_ms === undefined ? earliest : Math.max(earliest, ts - duration_ms);
  return {
    key,
    kind: "model",
    name: call.model || text.types.model,
    summary: call.purpose === "main" || call.purpose === "subagent" ? "" : call.purpose,
    start,
    end: duration_ms === undefined ? ts : start + duration_ms,
    failed: call.status === "error",
    isInferred: duration_ms === undefined,
    call,
    children: [],
  };
}

function toolBar(step: Step): Bar {
  return {
    key: `tool ${step.id}`,
    kind: "tool",
    name: toolLabel(step.name),
    summary: step.text,
    start: step.ts,
    end: step.ts + (step.duration_ms ?? 0),
    failed: hasFailed(step),
    step,
    children: [],
  };
}

export function barsOfEvents({ turns, threads, steps, calls }: Story): Bar[] {
  const roots = turns.map((turn, number): Bar => ({
    key: `turn ${number}`,
    kind: "turn",
    name: number > 0 ? text.turn(number) : "",
    summary: turnLabel(turn),
    start: turn.start_ms,
    end: turn.end_ms,
    children: [],
  }));
  const groups = new Map<string, Bar>();
  function groupOf({
    turn,
    thread = 0,
    ts,
  }: Pick<Step, "turn" | "thread" | "ts">): Bar | undefined {
    if (thread === 0) return roots[turn];
    const key = `thread ${turn} ${thread}`;
    if (!groups.has(key)) {
      const start = Math.min(
        ts,
        Math.max(threads[thread]?.start_ms ?? ts, roots[turn]?.start ?? 0),
      );
      const names = { name: text.subagent, summary: threadLabel(threads, thread) };
      const group: Bar = { key, kind: "subagent", ...names, start, end: ts, children: [] };
      groups.set(key, group);
      groupOf({ turn, thread: threads[thread]?.parent, ts })?.children.push(group);
    }
    return groups.get(key);
  }

  const timed = [
    ...calls.filter(({ purpose }) => purpose !== "adjustment"),
    ...steps.filter(({ type }) => type === "tool"),
  ];
  const freeAt = new Map<Bar, number>();
  timed
    .sort((a, b) => a.ts - b.ts)
    .forEach((item, index) => {
      const group = groupOf(item);
      if (!group) return;
      const free = freeAt.get(group) ?? group.start;
      const bar = "model" in item ? callBar(item, `call ${index}`, free) : toolBar(item);
      group.children.push(bar);
      freeAt.set(group, Math.max(free, bar.end));
    });
  return roots.filter((root) => root.children.length > 0).map(settle);
}

function kindOf({ is_permission, operation, model, tool }: Span, step?: Step): Bar["kind"] {
  if (is_permission) return "wait";
  if (step || tool !== null || operation === "execute_tool") return "tool";
  return model ? "model" : "other";
}

/** A span whose parent was not sent goes under the shortest one of its trace that contains it. */
function enclosing(bar: Bar, trace: readonly Bar[]): Bar | undefined {
  const length = (each: Bar): number => each.end - each.start;
  return trace
    .filter((each) => each.start <= bar.start && each.end >= bar.end && length(each) > length(bar))
    .sort((a, b) => length(a) - length(b))[0];
}

export function barsOfSpans(spans: readonly Span[], { steps, session }: Story): Bar[] {
  const tools = new Map(steps.filter(({ type }) => type === "tool").map((step) => [step.id, step]));
  const traces = new Map<string, Map<string, Bar>>();
  for (const span of spans) {
    const step = tools.get(span.tool_use_id ?? "");
    const trace = traces.get(span.trace_id) ?? new Map<string, Bar>();
    traces.set(span.trace_id, trace);
    trace.set(span.span_id, {
      key: `${span.trace_id} ${span.span_id}`,
      kind: kindOf(span, step),
      name: span.name.replace(`${session.agent}.`, ""),
      summary: [span.tool ?? span.model ?? toolLabel(step?.name), step?.text]
        .filter(Boolean)
        .join(" "),
      start: span.start_ms,
      end: span.start_ms + span.duration_ms,
      failed: Boolean(span.failed),
      step,
      span,
      children: [],
    });
  }
  return [...traces].map(([id, bars], index) => {
    const all = [...bars.values()];
    const start = all[0]?.start ?? 0;
    const prompt = steps.find(
      ({ type, ts }) => type === "prompt" && Math.abs(ts - start) < PROMPT_NEAR_MS,
    );
    const names = { name: text.trace(index + 1), summary: prompt?.text.slice(0, 200) ?? "" };
    const root: Bar = { key: id, kind: "turn", ...names, start, end: start, children: [] };
    for (const bar of all) {
      const parent = bars.get(bar.span?.parent_id ?? "") ?? enclosing(bar, all);
      (parent ?? root).children.push(bar);
    }
    return settle(root);
  });
}

export function flatten(roots: readonly Bar[], isOpen: (root: Bar) => boolean): BarRow[] {
  const rows: BarRow[] = [];
  function add(bar: Bar, root: Bar, depth: number): void {
    rows.push({ bar, root, depth });
    if (isOpen(root)) for (const child of bar.children) add(child, root, depth + 1);
  }
  for (const root of roots) add(root, root, 0);
  return rows;
}
