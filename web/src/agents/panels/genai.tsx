/** Panels for any sender that follows OpenTelemetry's GenAI conventions. */
import type { JSX } from "preact";
import { SeverityBadge } from "../../anomalies/Severity";
import { groupBy } from "../../base/groups";
import { formatCompact, formatCount } from "../../text/format";
import { Chart, seriesColour } from "../../ui/Chart";
import * as column from "../columns";
import { figure } from "../columns";
import { figureRow } from "../figures";
import { finder } from "../finder";
import { Frame, type ViewPanel } from "../Frame";
import * as measure from "../measures";
import { sumAt, textAt, usePanel, type Query, type Row } from "../query";
import { ranking, table } from "../tables";
import { text } from "../text";
import { CHART_HEIGHT } from "../trends";
import { found, largeInputs, usagePanels } from "./calls";

const { panels, notes } = text;

export const { Tokens, Spending, Dearest } = usagePanels("genai/dearest", {
  ...column.TRACE,
  kind: "text",
});

export const TraceCosts = table({
  title: panels.traceCosts,
  query: { name: "genai/trace_costs" },
  columns: [
    column.WHEN,
    { ...column.TRACE, kind: "text" },
    column.MODEL,
    ...[measure.REQUESTS, measure.ROW_TOKENS, measure.FINE_COST].map(figure),
  ],
});

export const FinishReasons = ranking({
  title: panels.finishReasons,
  query: { name: "genai/finish_reasons" },
  by: "finish",
  measure: measure.REQUESTS,
  colour: "--series-4",
});

function GrowthChart({ rows }: { rows: Row[] }): JSX.Element {
  const count = Math.max(...rows.map((row) => sumAt(row, "turn")));
  const series = [...groupBy(rows, (row) => textAt(row, "trace_id"))].map(([trace, own], index) => {
    const values = Array.from({ length: count }, (_, turn) => {
      const row = own[turn];
      return row ? sumAt(row, "prompt_tokens") : null;
    });
    return { label: column.shortId(trace), colour: seriesColour(index), values };
  });
  return (
    <Chart
      {...{ count, series }}
      title={panels.growth}
      kind="lines"
      height={CHART_HEIGHT}
      heading={(turn) => text.turn(turn + 1)}
      tick={(turn) => formatCount(turn + 1)}
      format={formatCount}
      formatTick={formatCompact}
    />
  );
}

export const Growth: ViewPanel = ({ scope }) => {
  const data = usePanel(scope, { name: "genai/growth" });
  const heading = { title: panels.growth, note: notes.growth, wide: true };
  return <Frame {...{ scope, heading, data }}>{(rows) => <GrowthChart rows={rows} />}</Frame>;
};

const toolRuns = (kind = ""): Query => ({ name: "genai/tool_runs", parameters: { kind } });
const prompts = (threshold: number): Query => ({
  name: "genai/large_prompts",
  parameters: { threshold },
});
const INJECTIONS = { name: "logs/injections" };
const HUGE_PROMPT = 50_000;
const EXCERPT_LEAD = 30;

function runs(title: string, query: Query): ViewPanel {
  const { WHEN, TRACE, SERVICE, STATUS, REASON } = column;
  const tool = column.prose(text.columns.tool, "tool");
  const columns = [WHEN, TRACE, tool, SERVICE, STATUS, REASON, figure(measure.DURATION)];
  return table({ title, query, columns, empty: text.noneFound });
}

const fullContent = (row: Row): JSX.Element => <pre class="agents-text">{row.content}</pre>;

export const SECURITY: readonly ViewPanel[] = [
  figureRow({ title: text.tabs.security }, [
    found(panels.injections, INJECTIONS),
    found(panels.shellRuns, toolRuns("shell")),
    found(panels.fetchRuns, toolRuns("fetch")),
    found(panels.largeInputs(formatCount(HUGE_PROMPT)), prompts(HUGE_PROMPT)),
  ]),
  table({
    title: panels.injections,
    note: notes.injections,
    query: INJECTIONS,
    empty: text.noneFound,
    columns: [
      column.WHEN,
      {
        ...column.name(text.columns.severity, "severity"),
        cell: (row) => <SeverityBadge severity={textAt(row, "severity")} />,
      },
      {
        ...column.name(text.columns.alert, "alert"),
        cell: (row) => column.labelled(text.alerts, textAt(row, "alert")),
      },
      column.CONTENT,
      column.TRACE,
    ],
    expand: fullContent,
  }),
  runs(panels.shellRuns, toolRuns("shell")),
  runs(panels.fetchRuns, toolRuns("fetch")),
  largeInputs(prompts(HUGE_PROMPT), { ...column.TRACE, kind: "text" }),
  runs(panels.toolRuns, toolRuns()),
];

/** The text from shortly before the first match, which is marked. */
const EXCERPT: column.RowColumn = {
  ...column.CONTENT,
  cell: (row, { options }) => {
    const content = textAt(row, "content");
    const wanted = (options.q ?? "").trim().toLowerCase();
    const start = content.toLowerCase().indexOf(wanted);
    if (start < 0) return <bdi>{content}</bdi>;
    const end = start + wanted.length;
    return (
      <bdi>
        {start > EXCERPT_LEAD && "…"}
        {content.slice(Math.max(0, start - EXCERPT_LEAD), start)}
        <mark>{content.slice(start, end)}</mark>
        {content.slice(end)}
      </bdi>
    );
  },
};

export const SEARCH: readonly ViewPanel[] = [
  finder({
    title: panels.logSearch,
    query: { name: "logs/search" },
    pageSize: 50,
    narrowings: [{ parameter: "q", label: text.searchLogs }],
    prompt: notes.logSearch,
    columns: [column.WHEN, column.TRACE, column.SERVICE, EXCERPT],
    rowKey: (row) => JSON.stringify(row),
    expand: fullContent,
  }),
  table({
    title: panels.failedSpans,
    query: { name: "genai/errors" },
    empty: text.noneFound,
    columns: [column.WHEN, column.TRACE, column.SPAN, column.REASON, figure(measure.DURATION)],
  }),
  largeInputs(prompts(10_000), { ...column.TRACE, kind: "text" }),
];
