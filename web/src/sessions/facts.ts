/** What follows from a session's rows. */
import { MINUTE_MS } from "../base/calendar";
import { formatCompact } from "../text/format";
import { common } from "../text/common";
import type { Part, Session, Step } from "./api";
import { text } from "./text";

const RECENT_MS = 10 * MINUTE_MS;
/** Tools that run side by side end in any order. */
const SIBLINGS = 8;

export function hasFailed({ type, outcome }: Step): boolean {
  return type === "error" || (outcome !== undefined && outcome !== "ok" && outcome !== "running");
}

export function failures(work: Pick<Part, "failed_calls" | "failed_tool_calls">): number {
  return work.failed_calls + work.failed_tool_calls;
}

export function isRecent(session: Session): boolean {
  return Date.now() - session.last_ms < RECENT_MS;
}

export function formatTokens(count: number | null | undefined): string {
  return typeof count === "number" ? formatCompact(count) : common.cost.unknown;
}

export function threadLabel(threads: readonly Part[], thread: number): string {
  if (thread === 0) return text.mainAgent;
  const name = threads[thread]?.name ?? "";
  return name === "" ? text.subagentNumber(thread) : name;
}

export function turnLabel(turn: Part): string {
  return turn.id === "" ? text.beforeFirstPrompt : turn.name;
}

/** "mcp__docs__search" reads better as "docs: search". */
export function toolLabel(name = ""): string {
  return name.replace(/^mcp__(.+?)__/, "$1: ");
}

export function relativePath(path: string, cwd: string): string {
  return cwd.length > 1 && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path;
}

/** How many of `items`, which are in order of time, come at or before `ms`. */
export function countUpTo(items: readonly { ts: number }[], ms: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle]?.ts ?? 0) <= ms) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The step that began at a moment, else the one that ended nearest to it. */
export function stepAt(steps: readonly Step[], ms: number): Step | undefined {
  const shown = steps.filter((step) => !step.quiet);
  const count = countUpTo(shown, ms);
  const distance = ({ ts, duration_ms = 0 }: Step): number =>
    ts === ms ? -1 : Math.abs(ts + duration_ms - ms);
  const nearby = shown.slice(Math.max(0, count - SIBLINGS), count + 1);
  return nearby.sort((a, b) => distance(a) - distance(b))[0];
}

export function toggled<T>(set: ReadonlySet<T>, member: T): Set<T> {
  const next = new Set(set);
  if (!next.delete(member)) next.add(member);
  return next;
}
