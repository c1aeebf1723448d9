/** Panels of OpenClaw's gateway. Its metrics are cumulative. */
import type { JSX } from "preact";
import { common } from "../../text/common";
import { formatCompact, formatCount, formatDuration } from "../../text/format";
import * as column from "../columns";
import { figure } from "../columns";
import { figureRow } from "../figures";
import { finder, type Narrowing } from "../finder";
import type { ViewPanel } from "../Frame";
import * as measure from "../measures";
import { shareOf, sumAt, textAt, type Query, type Row, type Scope } from "../query";
import { ranking, table, TablePanel } from "../tables";
import { text } from "../text";
import { Trace } from "../trace/Trace";
import { trend } from "../trends";
import { found, largeInputs } from "./calls";
import { histogramMean } from "./telemetry";

const { panels, notes, measures: names, columns: headings } = text;
const CHANNELS = { name: "openclaw/channels" };
const ADDED = measure.count(names.messages, "added");
const FLOW = {
  openclaw_message_queued_total: names.queued,
  openclaw_message_processed_total: names.processed,
};

function counter(title: string, metric: string, label: string): ViewPanel {
  const query = { name: "metrics/totals", parameters: { metric, label, cumulative: 1 } };
  return ranking({ title, query, by: "series", measure: ADDED, colour: "--series-4" });
}

function mean(title: string, metric: string, format: (n: number) => string, label = ""): ViewPanel {
  return trend({
    title,
    note: notes.average,
    query: histogramMean([metric], { label, cumulative: 1 }),
    kind: "lines",
    measures: [measure.field(title, "mean", format)],
    split: label ? (series) => column.labelled(text.contexts, series) : undefined,
  });
}

const BY_CHANNEL = { query: CHANNELS, by: "channel_name", needsTelemetry: true };

export const GATEWAY: readonly ViewPanel[] = [
  ranking({ title: panels.channels, ...BY_CHANNEL, measure: measure.MESSAGES }),
  ranking({
    title: panels.providers,
    query: { name: "openclaw/providers" },
    by: "provider",
    measure: measure.SPANS,
    needsTelemetry: true,
  }),
  counter(panels.outcomes, "openclaw_message_processed_total", "openclaw_outcome"),
  counter(panels.sessionStates, "openclaw_session_state_total", "openclaw_state"),
  trend({
    title: panels.messageFlow,
    query: {
      name: "metrics/trend",
      parameters: { metric: Object.keys(FLOW).join(","), cumulative: 1 },
    },
    kind: "lines",
    measures: [ADDED],
    split: (series) => column.labelled(FLOW, series),
  }),
  mean(panels.contextUse, "openclaw_context_tokens", formatCompact, "openclaw_context"),
  mean(panels.queueDepth, "openclaw_queue_depth", formatCompact),
  mean(panels.runDuration, "openclaw_run_duration_ms_milliseconds", formatDuration),
];

const SPAN_COLUMNS = [
  column.WHEN,
  column.TRACE,
  column.prose(headings.span, "item"),
  column.MODEL,
  column.CHANNEL,
  column.SESSION_KEY,
  column.OUTCOME,
  column.STATUS,
  figure(measure.DURATION),
];

function spans(title: string, narrowings: Narrowing[], prompt?: string): ViewPanel {
  return finder({
    title,
    query: { name: "spans/list" },
    pageSize: 15,
    narrowings,
    prompt,
    columns: SPAN_COLUMNS,
    rowKey: (row) => `${textAt(row, "trace_id")}/${textAt(row, "span_id")}`,
    expand: (row) => <Trace id={textAt(row, "trace_id")} />,
  });
}

export const Spans = spans(names.spans, [
  { parameter: "session", label: common.keys.session },
  { parameter: "type", label: headings.type, choices: "item" },
  { parameter: "span_model", label: common.keys.model, choices: "model_name" },
  { parameter: "channel", label: headings.channel, choices: "channel_name" },
  { parameter: "result", label: headings.outcome, choices: "outcome" },
]);

export const Search = spans(
  panels.spanSearch,
  [{ parameter: "q", label: text.searchSpans }],
  notes.spanSearch,
);

function SessionSpans({ row, scope }: { row: Row; scope: Scope }): JSX.Element {
  const query = { name: "spans/list", parameters: { key: textAt(row, "list_key") } };
  const columns = SPAN_COLUMNS.filter((each) => each !== column.SESSION_KEY);
  const spec = { title: names.spans, query, columns, needsTelemetry: true };
  return <TablePanel scope={scope} spec={spec} />;
}

export const Sessions = finder({
  title: names.sessions,
  query: { name: "openclaw/sessions" },
  pageSize: 10,
  narrowings: [{ parameter: "q", label: text.searchKeys }],
  columns: [
    { ...column.WHEN, label: headings.lastActive },
    column.SESSION_KEY,
    column.SESSION,
    column.CHANNEL,
    ...[measure.MESSAGES, measure.ROW_TOKENS, measure.DURATION].map(figure),
    ...[measure.ERRORS, measure.COST].map(figure),
  ],
  rowKey: (row) => textAt(row, "list_key"),
  expand: (row, scope) => <SessionSpans row={row} scope={scope} />,
});

export const CostByChannel = ranking({
  title: panels.costByChannel,
  query: { name: "openclaw/channel_costs" },
  by: "channel_name",
  measure: measure.COST,
  aside: (row) => text.requestCount(sumAt(row, "requests")),
});

const incidents = (kind: string): Query => ({ name: "openclaw/incidents", parameters: { kind } });
const INCIDENTS = [
  [panels.webhookErrors, incidents("webhook")],
  [panels.stuckSessions, incidents("stuck")],
  [panels.otherOutcomes, incidents("outcome")],
] as const;
const LARGE_INPUTS = { name: "calls/large_inputs", parameters: { threshold: 10_000 } };

export const SECURITY: readonly ViewPanel[] = [
  figureRow({ title: text.tabs.security }, [
    ...INCIDENTS.map(([title, query]) => found(title, query)),
    found(panels.largeInputs(formatCount(LARGE_INPUTS.parameters.threshold)), LARGE_INPUTS),
  ]),
  ranking({
    title: panels.errorsByChannel,
    ...BY_CHANNEL,
    measure: {
      ...measure.ERROR_RATE,
      of: (row) => shareOf(sumAt(row, "errors"), sumAt(row, "messages")),
    },
    aside: (row) => text.shownOf(sumAt(row, "errors"), sumAt(row, "messages")),
    colour: "--series-5",
  }),
  trend({
    title: panels.velocity,
    query: { name: "openclaw/velocity" },
    kind: "bars",
    measures: [ADDED],
    split: (channel) => channel || common.notRecorded,
    needsTelemetry: true,
  }),
  ...INCIDENTS.map(([title, query]) => {
    const { WHEN, TRACE, CHANNEL, SESSION_KEY, OUTCOME, REASON } = column;
    const columns = [WHEN, TRACE, CHANNEL, SESSION_KEY, OUTCOME, REASON];
    return table({ title, query, columns, empty: text.noneFound });
  }),
  largeInputs(LARGE_INPUTS, column.SESSION),
];
