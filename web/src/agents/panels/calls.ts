/** Panels and figures of model calls, which every agent has. */
import { common } from "../../text/common";
import { formatCompact, formatCost, formatCount, formatDuration } from "../../text/format";
import { valueLabel } from "../../text/labels";
import * as column from "../columns";
import { figure } from "../columns";
import { figureRow, type Figure } from "../figures";
import type { ViewPanel } from "../Frame";
import * as measure from "../measures";
import { sumAt, textAt, type Query, type Row } from "../query";
import { ranking, table } from "../tables";
import { text } from "../text";
import { trend, type Drill } from "../trends";

const { panels, notes, measures: names } = text;

export const TOTALS = { name: "calls/totals" };
export const SPEED = { name: "calls/speed" };
const SPEED_TREND = { name: "calls/speed_trend" };
const TREND = { name: "calls/trend" };
const BY_MODEL = { name: "calls/by_model" };
const SESSIONS = { name: "agents/sessions" };
const BURN = { name: "calls/burn" };

export function compact(of: measure.Measure, query: Query = TOTALS): Figure {
  return { ...of, query, format: formatCompact };
}

export const cost: Figure = { ...measure.COST, query: TOTALS };
export const tokens = { ...compact(measure.TOKENS), note: () => notes.withCache };
export const requests: Figure = { ...measure.REQUESTS, query: TOTALS };
export const latency: Figure = { ...measure.LATENCY, query: SPEED, note: () => notes.average };
export const firstToken: Figure = { ...latency, ...measure.FIRST_TOKEN };
export const sessions: Figure = { ...measure.count(names.sessions, "sessions"), query: SESSIONS };
export const sessionLength: Figure = {
  ...measure.field(names.sessionLength, "session_length", formatDuration),
  query: SESSIONS,
  note: () => notes.average,
};

const CALL_FIGURES = [measure.PROMPT, measure.OUTPUT, measure.DURATION, measure.FINE_COST];

/** `ranked` lists calls, and `link` is the column that opens one. */
export function usagePanels(
  ranked: string,
  link: column.RowColumn,
): Record<"Tokens" | "Spending" | "Dearest", ViewPanel> {
  const brief = [link, column.MODEL, ...[measure.PROMPT, measure.FINE_COST].map(figure)];
  const drill = (by: string): Drill => ({
    query: { name: ranked, parameters: { by } },
    columns: brief,
  });
  return {
    Tokens: trend({
      title: common.figures.tokens,
      note: notes.drill,
      query: TREND,
      kind: "bars",
      measures: [compact(measure.INPUT), measure.CACHE_READ, measure.CACHE_WRITE, measure.OUTPUT],
      drill: drill("tokens"),
    }),
    Spending: trend({
      title: common.figures.cost,
      note: notes.drill,
      query: TREND,
      kind: "bars",
      measures: [measure.COST],
      drill: drill("cost"),
    }),
    Dearest: table({
      title: panels.dearest,
      query: { name: ranked },
      columns: [column.WHEN, link, column.MODEL, ...CALL_FIGURES.map(figure)],
    }),
  };
}

export const { Tokens, Spending, Dearest } = usagePanels("calls/dearest", column.SESSION);

export function latencyTrend(name: string): ViewPanel {
  return trend({
    title: names.latency,
    query: { name },
    kind: "lines",
    measures: [measure.P50, measure.P95],
    needsTelemetry: true,
  });
}

export const Latency = latencyTrend("calls/latency_trend");

function line(of: measure.Measure, colour: string, needsTelemetry = false): ViewPanel {
  const measures = [{ ...of, colour }] as const;
  return trend({ title: of.label, query: SPEED_TREND, kind: "lines", measures, needsTelemetry });
}

export const ErrorRate = line(measure.ERROR_RATE, "--series-5");
export const SuccessRate = line(measure.SUCCESS_RATE, "--series-2");
export const CacheHit = line(measure.CACHE_HIT, "--series-3");
export const FirstToken = line(measure.FIRST_TOKEN, "--series-1", true);
export const Throughput = line(measure.THROUGHPUT, "--series-2", true);

function pace(label: string, field: string): Figure {
  const note = (row: Row): string => (row[field] === null ? notes.needsDay : notes.pace);
  return { ...measure.field(label, field, formatCost), query: BURN, note };
}

export const BurnRate = figureRow({ title: panels.burnRate, note: notes.anyRange }, [
  { ...measure.field(names.lastHour, "last_hour", formatCost), query: BURN },
  { ...measure.field(names.lastDay, "last_day", formatCost), query: BURN },
  pace(names.perDay, "daily"),
  pace(names.perWeek, "weekly"),
]);

export const CostByModel = ranking({
  title: panels.costByModel,
  query: BY_MODEL,
  by: "model_name",
  measure: measure.COST,
  aside: (row) => text.requestCount(sumAt(row, "requests")),
});

export function cacheByModel(of: measure.Measure, note: string): ViewPanel {
  const aside = (row: Row): string => text.tokensRead(formatCompact(sumAt(row, "cache_read")));
  const bars = { by: "model_name", measure: of, aside, colour: "--series-3" };
  return ranking({ title: panels.cacheEfficiency, note, query: BY_MODEL, ...bars });
}

export const CacheByModel = cacheByModel(measure.CACHE_HIT, notes.cacheHit);

export const CacheSavings = ranking({
  title: panels.cacheSavings,
  note: notes.cacheSavings,
  query: { name: "calls/savings" },
  by: "model_name",
  measure: measure.field(names.saved, "saved", formatCost),
  aside: (row) => textAt(row, "tier"),
  colour: "--series-2",
});

export const Models = table({
  title: panels.models,
  query: { name: "calls/models" },
  sortable: true,
  columns: [
    {
      ...column.MODEL,
      kind: "text",
      cell: (row) => valueLabel("model", textAt(row, "model_name")),
    },
    ...[measure.REQUESTS, measure.TOKENS, measure.OUTPUT, measure.LATENCY].map(figure),
    ...[measure.FIRST_TOKEN, measure.ERROR_RATE, measure.COST].map(figure),
  ],
});

export const ApiErrors = table({
  title: panels.apiErrors,
  query: { name: "calls/errors" },
  empty: text.noneFound,
  columns: [
    column.WHEN,
    column.SESSION,
    column.MODEL,
    column.name("HTTP", "http_status"),
    column.REASON,
  ],
});

export const Outliers = table({
  title: panels.outliers,
  note: notes.outliers,
  query: { name: "calls/outliers" },
  empty: text.noneFound,
  columns: [
    column.WHEN,
    column.SESSION,
    column.MODEL,
    ...[...CALL_FIGURES, measure.TIMES_MEAN].map(figure),
  ],
});

export function largeInputs(query: Query, link: column.RowColumn): ViewPanel {
  return table({
    title: panels.largeInputs(formatCount(Number(query.parameters?.threshold))),
    query,
    empty: text.noneFound,
    columns: [column.WHEN, link, column.MODEL, ...[measure.INPUT, ...CALL_FIGURES].map(figure)],
  });
}

/** How many rows a listing has in all. Any is worth a look. */
export function found(label: string, query: Query): Figure {
  const tone = (row: Row): "warning" | undefined => (row.total ? "warning" : undefined);
  return { ...measure.count(label, "total"), query, tone };
}
