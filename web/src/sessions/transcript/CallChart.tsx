/** Each model call in turn: its context as an area, and its cost as a bar. */
import type { JSX, TargetedMouseEvent } from "preact";
import { useLayoutEffect, useMemo, useState, type MutableRef } from "preact/hooks";
import { formatClockSeconds, formatCompact, formatFineCost, formatShare } from "../../text/format";
import type { Call, Story } from "../api";
import { countUpTo } from "../facts";
import { text } from "../text";

const MOST_COLUMNS = 240;
const FEWEST_COLUMNS = 12;
const HEIGHT = 100;
/** Cost often follows context, whose line should stay in view above the bars. */
const BAR_SHARE = 0.8;

interface CallChartProps {
  story: Story;
  /** Is given the function that marks the moment being read. */
  reading: MutableRef<((ms: number) => void) | undefined>;
  onPick: (ms: number) => void;
}

/** Neighbouring calls share a column, for which the dearest stands. */
interface Column {
  ts: number;
  call: Call;
  context: number;
  hasError: boolean;
}

function columnsOf(calls: readonly Call[]): Column[] {
  const size = Math.ceil(calls.length / MOST_COLUMNS);
  const columns: Column[] = [];
  let context = 0;
  calls.forEach((call, index) => {
    if (call.purpose === "main") context = call.context ?? context;
    if (index % size === 0) columns.push({ ts: call.ts, call, context, hasError: false });
    const column = columns.at(-1);
    if (!column) return;
    if ((call.cost_usd ?? 0) > (column.call.cost_usd ?? 0)) column.call = call;
    column.context = Math.max(column.context, context);
    column.hasError ||= call.status === "error";
  });
  return columns;
}

function toneOf({ cache_miss, thread }: Call): string {
  if (cache_miss) return "miss";
  return thread ? "subagent" : "cost";
}

function describe(call: Call): string {
  const facts = [
    formatClockSeconds(call.ts),
    call.model,
    call.context && `${text.context} ${formatCompact(call.context)}`,
    call.context && call.window && formatShare(call.context / call.window),
    call.cost_usd && formatFineCost(call.cost_usd),
    call.thread && text.subagent,
    call.cache_miss && text.cacheMiss,
    call.status === "error" && text.types.error,
  ];
  return facts.filter(Boolean).join(" · ");
}

interface Plot {
  columns: Column[];
  width: number;
  mostContext: number;
  mostCost: number;
  shapes: JSX.Element;
}

function plot(calls: readonly Call[]): Plot {
  const columns = columnsOf(calls.filter(({ purpose }) => purpose !== "adjustment"));
  const mostContext = Math.max(0, ...columns.map(({ context }) => context));
  const mostCost = Math.max(0, ...columns.map(({ call }) => call.cost_usd ?? 0));
  const top = (value: number, most: number): number => HEIGHT * (1 - (0.95 * value) / (most || 1));
  const line = columns.map(({ context }, x) => `V${top(context, mostContext)}H${x + 1}`).join("");
  const gap = columns.length < 40 ? 0.35 : 0.18;
  const bars = new Map<string, string>();
  columns.forEach(({ call, hasError }, x) => {
    const y =
      hasError && !call.cost_usd ? 0.8 * HEIGHT : top(BAR_SHARE * (call.cost_usd ?? 0), mostCost);
    const tone = hasError ? "error" : toneOf(call);
    bars.set(tone, `${bars.get(tone) ?? ""}M${x + gap} ${HEIGHT}V${y}H${x + 1 - gap}V${HEIGHT}Z`);
  });
  const shapes = (
    <>
      <path data-tone="context" d={`M0 ${HEIGHT}${line}V${HEIGHT}`} />
      {[...bars].map(([tone, outline]) => (
        <path key={tone} class="sessions-chart-bars" data-tone={tone} d={outline} />
      ))}
    </>
  );
  return {
    columns,
    width: Math.max(columns.length, FEWEST_COLUMNS),
    mostContext,
    mostCost,
    shapes,
  };
}

function Legend({ columns, mostContext, mostCost }: Plot): JSX.Element {
  const has = (tone: string): boolean => columns.some(({ call }) => toneOf(call) === tone);
  return (
    <>
      {mostContext > 0 && (
        <span data-tone="context">{text.contextUpTo(formatCompact(mostContext))}</span>
      )}
      {mostCost > 0 && <span data-tone="cost">{text.costUpTo(formatFineCost(mostCost))}</span>}
      {has("miss") && <span data-tone="miss">{text.cacheMiss}</span>}
      {has("subagent") && mostCost > 0 && <span data-tone="subagent">{text.subagent}</span>}
      {columns.some(({ hasError }) => hasError) && (
        <span data-tone="error">{text.types.error}</span>
      )}
    </>
  );
}

export function CallChart({ story, reading, onPick }: CallChartProps): JSX.Element | null {
  const drawn = useMemo(() => plot(story.calls), [story.calls]);
  const { columns, width } = drawn;
  const [pointed, setPointed] = useState<number>();
  const [read, setRead] = useState(0);
  useLayoutEffect(() => {
    reading.current = (ms) => setRead(Math.max(0, countUpTo(columns, ms) - 1));
  }, [reading, columns]);
  if (story.preview)
    return (
      <div class="sessions-chart">
        <p />
        <svg aria-hidden="true" />
      </div>
    );
  if (columns.length < 2 || drawn.mostContext + drawn.mostCost === 0) return null;

  const within = (column: number): number => Math.max(0, Math.min(columns.length - 1, column));
  const current = within(pointed ?? read);
  const pick = (column: number): void => onPick(columns[column]?.call.ts ?? 0);
  const under = ({ clientX, currentTarget }: TargetedMouseEvent<HTMLElement>): number => {
    const box = currentTarget.getBoundingClientRect();
    return within(Math.floor((width * (clientX - box.left)) / box.width));
  };
  function onKeyDown(event: KeyboardEvent): void {
    const moves: Record<string, number | undefined> = {
      ArrowLeft: current - 1,
      ArrowRight: current + 1,
      Home: 0,
      End: columns.length,
    };
    const next = moves[event.key];
    if (next !== undefined) setPointed(within(next));
    else if (event.key === "Enter") pick(current);
    else return;
    event.preventDefault();
  }

  const call = columns[current]?.call;
  return (
    <div class="sessions-chart">
      <p>{pointed !== undefined && call ? <b>{describe(call)}</b> : <Legend {...drawn} />}</p>
      <div
        role="slider"
        tabIndex={0}
        aria-label={text.chart}
        aria-valuemin={1}
        aria-valuemax={columns.length}
        aria-valuenow={current + 1}
        aria-valuetext={call && describe(call)}
        onMouseMove={(event) => setPointed(under(event))}
        onMouseLeave={() => setPointed(undefined)}
        onBlur={() => setPointed(undefined)}
        onClick={(event) => pick(under(event))}
        onKeyDown={onKeyDown}
      >
        <svg viewBox={`0 0 ${width} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
          {drawn.shapes}
          <path data-tone="cursor" d={`M${current + 0.5} 0V${HEIGHT}`} />
        </svg>
      </div>
    </div>
  );
}
