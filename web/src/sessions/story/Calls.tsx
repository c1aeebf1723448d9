/** A session's turns and model calls, as tables. */
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useData } from "../../frame/useData";
import { common } from "../../text/common";
import { formatClockSeconds, formatCount, formatDuration } from "../../text/format";
import { formatAlignedCost, formatShare } from "../../text/format";
import { Badge } from "../../ui/Badge";
import { Blank } from "../../ui/Blank";
import { Table, type Column } from "../../ui/Table";
import { cacheHitShare, promptTokens } from "../../usage/figures";
import { named, type Call, type Part, type Span, type Spans, type Step, type Story } from "../api";
import { stepAt, threadLabel, turnLabel } from "../facts";
import { text } from "../text";

interface CallsProps {
  story: Story;
  jump: (step?: Step) => void;
}

interface Turn extends Part {
  /** Each is null when nothing in the turn was timed. */
  modelMs: number | null;
  toolMs: number | null;
  firstTokenMs: number | null;
  permissionMs: number | null;
}

function timeTurns({ turns, calls, steps }: Story, waits: readonly Span[]): Turn[] {
  const untimed = { modelMs: null, toolMs: null, firstTokenMs: null, permissionMs: null };
  const timed = turns.map((turn): Turn => ({ ...turn, ...untimed }));
  const add = (turn: Turn | undefined, key: keyof typeof untimed, ms?: number): void => {
    if (turn && ms !== undefined) turn[key] = (turn[key] ?? 0) + ms;
  };
  for (const call of calls) {
    add(timed[call.turn], "modelMs", call.duration_ms);
    if (timed[call.turn]?.firstTokenMs === null)
      add(timed[call.turn], "firstTokenMs", call.ttft_ms);
  }
  for (const step of steps) {
    if (step.kind !== "agent") add(timed[step.turn], "toolMs", step.duration_ms);
  }
  for (const wait of waits) {
    const begun = timed.filter(({ start_ms }) => start_ms <= wait.start_ms);
    add(begun.at(-1), "permissionMs", wait.duration_ms);
  }
  return timed.filter((turn) => turn.id !== "" || turn.calls + turn.tool_calls > 0);
}

function figure<T>(
  label: string,
  read: (row: T) => number | null | undefined,
  format: (value: number) => string,
): Column<T> {
  const sortBy = (row: T): number | null => read(row) ?? null;
  const cell = (row: T): JSX.Element | string => {
    const value = sortBy(row);
    return value === null ? <span class="muted">–</span> : format(value);
  };
  return { label, kind: "figure", cell, sortBy };
}

/** Leaves out a column of figures that no row has. */
function filled<T>(columns: Column<T>[], rows: readonly T[]): Column<T>[] {
  return columns.filter(
    ({ kind, sortBy }) => kind !== "figure" || rows.some((row) => sortBy?.(row) !== null),
  );
}

export function Calls({ story, jump }: CallsProps): JSX.Element {
  const spans = useData<Spans>("/api/session/spans", {
    parameters: named(story.session),
    live: false,
  }).value?.spans;
  const waits = useMemo(() => spans?.filter((span) => span.is_permission) ?? [], [spans]);
  const turns = useMemo(() => timeTurns(story, waits), [story, waits]);

  const moment = (ms: number): JSX.Element => (
    <button type="button" class="link" onClick={() => jump(stepAt(story.steps, ms))}>
      {formatClockSeconds(ms)}
    </button>
  );
  const turnColumns: Column<Turn>[] = [
    { label: text.time, cell: (turn) => moment(turn.start_ms), sortBy: (turn) => turn.start_ms },
    { label: text.types.prompt, kind: "text", cell: turnLabel },
    figure(text.duration, (turn) => turn.end_ms - turn.start_ms || null, formatDuration),
    figure(text.modelTime, (turn) => turn.modelMs, formatDuration),
    figure(text.toolTime, (turn) => turn.toolMs, formatDuration),
    figure(text.permissionWait, (turn) => turn.permissionMs, formatDuration),
    figure(text.firstToken, (turn) => turn.firstTokenMs, formatDuration),
    figure(common.figures.calls, (turn) => turn.calls, formatCount),
    figure(text.tokensIn, promptTokens, formatCount),
    figure(text.tokensOut, (turn) => turn.output, formatCount),
    figure(text.cacheHit, cacheHitShare, formatShare),
    figure(common.figures.cost, (turn) => turn.cost_usd, formatAlignedCost),
  ];
  const noteOf = (call: Call): JSX.Element => (
    <>
      {call.thread ? threadLabel(story.threads, call.thread) : call.purpose}{" "}
      {call.status !== "ok" && <Badge tone="error">{call.status}</Badge>}
      {call.cache_miss && <Badge tone="warning">{text.cacheMiss}</Badge>}
    </>
  );
  const callColumns: Column<Call>[] = [
    { label: text.time, cell: (call) => moment(call.ts), sortBy: (call) => call.ts },
    { label: common.keys.model, cell: (call) => call.model, sortBy: (call) => call.model },
    { label: text.purpose, kind: "text", cell: noteOf },
    figure(text.context, (call) => call.context, formatCount),
    ...(["input", "cache_read", "cache_write", "output"] as const).map((kind) =>
      figure<Call>(common.figures[kind], (call) => call[kind], formatCount),
    ),
    figure(text.firstToken, (call) => call.ttft_ms, formatDuration),
    figure(text.duration, (call) => call.duration_ms, formatDuration),
    figure(common.figures.cost, (call) => call.cost_usd, formatAlignedCost),
  ];

  return (
    <div class="sessions-scroll sessions-calls">
      <h3>{text.turns}</h3>
      <Table label={text.turns} columns={filled(turnColumns, turns)} rows={turns} pageSize={10} />
      <h3>{text.modelCalls}</h3>
      {story.calls.length > 0 ? (
        <Table
          label={text.modelCalls}
          columns={filled(callColumns, story.calls)}
          rows={story.calls}
        />
      ) : (
        <Blank>{text.noCalls}</Blank>
      )}
    </div>
  );
}
