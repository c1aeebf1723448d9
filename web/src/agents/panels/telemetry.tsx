/** Panels of spans and metrics that several agents have. */
import { common } from "../../text/common";
import { formatDuration } from "../../text/format";
import * as column from "../columns";
import { figure } from "../columns";
import { figureRow } from "../figures";
import { finder } from "../finder";
import * as measure from "../measures";
import { textAt, type Query } from "../query";
import { ranking } from "../tables";
import { text } from "../text";
import { Trace } from "../trace/Trace";
import { trend } from "../trends";
import { firstToken, latency, SPEED } from "./calls";

const { panels, notes, measures: names } = text;

/** The mean of histograms in each bucket. A histogram is named without its _sum or _count. */
export function histogramMean(histograms: string[], more?: Query["parameters"]): Query {
  const metric = histograms.flatMap((name) => [`${name}_sum`, `${name}_count`]).join(",");
  return { name: "metrics/mean_trend", parameters: { metric, ...more } };
}

const START_UP = {
  codex_turn_ttft_duration_ms_milliseconds: names.firstToken,
  codex_turn_ttfm_duration_ms_milliseconds: names.firstMessage,
};

export const TurnStartUp = trend({
  title: panels.startUp,
  note: notes.average,
  query: histogramMean(Object.keys(START_UP)),
  kind: "lines",
  measures: [measure.field(names.average, "mean", formatDuration)],
  split: (series) => column.labelled(START_UP, series),
});

export const SpanDistribution = ranking({
  title: panels.spanDistribution,
  query: { name: "spans/by_name" },
  by: "item",
  measure: measure.SPANS,
  colour: "--series-4",
  needsTelemetry: true,
});

export const Speed = figureRow({ title: panels.speed }, [
  firstToken,
  { ...measure.THROUGHPUT, query: SPEED, note: () => notes.throughput },
  { ...measure.CACHE_HIT, query: SPEED, note: () => notes.cacheHit },
  {
    ...latency,
    ...measure.field(names.permissionWait, "permission_wait", formatDuration),
    query: { name: "spans/permission_wait" },
  },
  latency,
]);

export const Traces = finder({
  title: text.tabs.traces,
  query: { name: "spans/traces" },
  pageSize: 15,
  narrowings: [
    { parameter: "trace_id", label: text.columns.traceId },
    { parameter: "span_model", label: common.keys.model, choices: "model_name" },
    { parameter: "state", label: text.columns.status, choices: text.states },
  ],
  columns: [
    column.WHEN,
    column.TRACE,
    column.prose(text.columns.span, "item"),
    column.MODEL,
    column.STATUS,
    column.name(text.columns.finish, "finish"),
    ...[measure.SPANS, measure.ROW_TOKENS, measure.DURATION, measure.FINE_COST].map(figure),
  ],
  rowKey: (row) => textAt(row, "trace_id"),
  expand: (row) => <Trace id={textAt(row, "trace_id")} />,
});
