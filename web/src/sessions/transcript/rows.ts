/** Steps arranged for reading: repeats folded, and each subagent under the call that launched it. */
import type { Part, Step } from "../api";
import { hasFailed } from "../facts";

interface Placed {
  key: string;
  depth: number;
}

export type Row =
  | (Placed & { is: "step"; step: Step })
  | (Placed & { is: "fold"; step: Step; steps: Step[] })
  | (Placed & { is: "thread"; step: Step; thread: number });

/** Two different files read in a row are no repeat yet. */
const SIMILAR_RUN = 3;
const DEEPEST = 8;

export const CHIPS = [
  "prompt",
  "reply",
  "failed",
  "edit",
  "shell",
  "read",
  "search",
  "web",
  "agent",
  "mcp",
  "other",
  "thinking",
  "injected",
  "event",
] as const;
export type Chip = (typeof CHIPS)[number];

export function chipsOf(step: Step): Chip[] {
  const failed: Chip[] = hasFailed(step) ? ["failed"] : [];
  switch (step.type) {
    case "tool":
      return [step.kind ?? "other", ...failed];
    case "error":
      return failed;
    case "context":
    case "script":
      return ["event"];
    default:
      return [step.type];
  }
}

export function stepKey({ type, id }: Step): string {
  return `${type} ${id}`;
}

function isSame(a: Step, b: Step): boolean {
  return a.text === b.text && a.outcome === b.outcome && a.error === b.error;
}

function isAlike(a: Step, b: Step): boolean {
  if (a.type !== b.type || a.name !== b.name || a.thread !== b.thread) return false;
  if (a.kind === "agent") return false;
  if (a.type === "context") return true;
  const isLookUp = a.kind === "read" || a.kind === "search";
  if (isLookUp && a.outcome === "ok" && b.outcome === "ok") return true;
  return (a.type === "tool" || a.type === "error") && isSame(a, b);
}

/** The steps that fold together, starting at `from`. */
function runFrom(steps: readonly Step[], from: number, first: Step): Step[] {
  const run = [first];
  for (let next; (next = steps[from + run.length]) && isAlike(first, next);) run.push(next);
  if (run.length === 1) return run;
  const isWorthFolding = run.length >= SIMILAR_RUN || run.every((step) => isSame(first, step));
  return isWorthFolding || first.type === "context" ? run : [first];
}

/** Lists the steps of each thread. The first step of a subagent also stands in its parent's. */
function byThread(steps: readonly Step[], threads: readonly Part[]): Step[][] {
  const lists = Array.from({ length: Math.max(threads.length, 1) }, (): Step[] => []);
  for (const step of steps) {
    const own = lists[step.thread ?? 0];
    if (step.quiet || !own) continue;
    if (step.thread && own.length === 0 && !threads[step.thread]?.launcher) lists[0]?.push(step);
    own.push(step);
  }
  return lists;
}

/** `open` has the keys of the folds and subagents to unfold. */
export function arrange(
  steps: readonly Step[],
  threads: readonly Part[],
  open: ReadonlySet<string>,
): Row[] {
  const lists = byThread(steps, threads);
  const launched = new Map(threads.map(({ launcher }, thread) => [launcher, thread]));
  const rows: Row[] = [];

  function addThread(thread: number, step: Step, depth: number): void {
    const key = `thread ${thread}`;
    rows.push({ is: "thread", key, depth, step, thread });
    if (open.has(key)) addSteps(thread, Math.min(depth + 1, DEEPEST));
  }

  function addStep(step: Step, depth: number): void {
    rows.push({ is: "step", key: stepKey(step), depth, step });
  }

  function addFold(step: Step, run: Step[], depth: number): void {
    const key = `fold ${step.id}`;
    rows.push({ is: "fold", key, depth, step, steps: run });
    if (open.has(key)) for (const each of run) addStep(each, depth + 1);
  }

  function addSteps(thread: number, depth: number): void {
    const list = lists[thread] ?? [];
    for (let at = 0, step; (step = list[at]);) {
      if ((step.thread ?? 0) !== thread) {
        addThread(step.thread ?? 0, step, depth);
        at += 1;
        continue;
      }
      const run = runFrom(list, at, step);
      if (run.length > 1) addFold(step, run, depth);
      else addStep(step, depth);
      const child = step.type === "tool" ? launched.get(step.id) : undefined;
      if (child) addThread(child, step, depth);
      at += run.length;
    }
  }

  addSteps(0, 0);
  return rows;
}

/** The keys to open so that a step has a row. */
export function keysAbove(
  target: Step,
  steps: readonly Step[],
  threads: readonly Part[],
): string[] {
  const keys: string[] = [];
  for (let thread = target.thread; thread; thread = threads[thread]?.parent) {
    keys.push(`thread ${thread}`);
  }
  const fold = arrange(steps, threads, new Set(keys)).find(
    (row) => row.is === "fold" && row.steps.some(({ id }) => id === target.id),
  );
  return fold ? [...keys, fold.key] : keys;
}

export interface Narrowing {
  chips: ReadonlySet<Chip>;
  term: string;
  /** The ids of steps whose whole text holds the term, beyond what their outline shows. */
  matches: ReadonlySet<string>;
}

/** The chosen steps of every thread, in order of time and unfolded. */
export function narrow(steps: readonly Step[], { chips, term, matches }: Narrowing): Row[] {
  const wanted = term.toLowerCase();
  const holdsTerm = ({ id, name = "", text, error = "" }: Step): boolean =>
    matches.has(id) || `${name} ${text} ${error}`.toLowerCase().includes(wanted);
  const isChosen = (step: Step): boolean =>
    chips.size === 0 ? !step.quiet : chipsOf(step).some((chip) => chips.has(chip));
  return steps
    .filter((step) => isChosen(step) && holdsTerm(step))
    .map((step) => ({ is: "step", key: stepKey(step), depth: 0, step }));
}
