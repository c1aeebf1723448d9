/** Panels and figures of tool calls. */
import * as column from "../columns";
import { figure } from "../columns";
import { figureRow, type Figure } from "../figures";
import type { ViewPanel } from "../Frame";
import * as measure from "../measures";
import { shareOf, sumAt, type Query, type Row } from "../query";
import { ranking, table } from "../tables";
import { text } from "../text";
import { trend } from "../trends";

const { panels, notes, measures: names } = text;
const TOTALS = { name: "tools/totals" };
const BY_NAME = { name: "tools/by_name" };
/** The same totals at no cost, beside the table of tools. */
const SUMMED = { ...BY_NAME, combine: totalsOf };
const AVERAGE = { ...measure.LATENCY, label: names.average };

/** Denied, interrupted, or without a recorded end. */
const UNFINISHED: measure.Measure = {
  ...measure.count(names.unfinished),
  of: (row) => sumAt(row, "tool_calls") - sumAt(row, "succeeded", "failures"),
};

function totalsOf(tools: readonly Row[]): Row {
  const sum = (field: string): number => tools.reduce((all, tool) => all + sumAt(tool, field), 0);
  return {
    tool_calls: sum("tool_calls"),
    succeeded: sum("succeeded"),
    failures: sum("failures"),
    latency: shareOf(sum("timed_ms"), sum("timed_calls")),
  };
}

export const toolCalls: Figure = { ...measure.TOOL_CALLS, query: TOTALS };

export const ToolTotals = figureRow({ title: text.tabs.tools }, [
  { ...measure.TOOL_CALLS, query: SUMMED },
  { ...measure.TOOL_SUCCESS, query: SUMMED, note: () => notes.ofFinished },
  { ...measure.FAILURES, query: SUMMED },
  { ...measure.LATENCY, label: names.duration, query: SUMMED, note: () => notes.average },
]);

export function toolTable(rate: measure.Measure): ViewPanel {
  return table({
    title: panels.byTool,
    query: BY_NAME,
    sortable: true,
    columns: [
      column.prose(text.columns.tool, "tool"),
      column.CATEGORY,
      ...[measure.TOOL_CALLS, measure.FAILURES, rate, AVERAGE, measure.P95].map(figure),
    ],
  });
}

export const ByTool = toolTable(measure.TOOL_SUCCESS);

export function toolDistribution(query: Query): ViewPanel {
  return ranking({
    title: panels.toolDistribution,
    query,
    by: "tool",
    measure: measure.TOOL_CALLS,
    aside: (row) => (row.failures ? text.failureCount(sumAt(row, "failures")) : undefined),
    colour: "--series-2",
  });
}

export const ToolDistribution = toolDistribution({ name: "tools/distribution" });

export const ToolTrend = trend({
  title: panels.toolTrend,
  wide: true,
  query: { name: "tools/trend" },
  kind: "bars",
  measures: [
    { ...measure.SUCCEEDED, colour: "--series-2" },
    { ...measure.FAILURES, colour: "--series-5" },
    { ...UNFINISHED, colour: "--series-rest" },
  ],
});

export const ToolFailures = table({
  title: panels.toolFailures,
  query: { name: "tools/failures" },
  empty: text.noneFound,
  columns: [
    column.WHEN,
    column.TOOL,
    column.SUBJECT,
    column.REASON,
    figure(measure.field(text.columns.exitCode, "exit_code", String)),
    column.SESSION,
  ],
});

export const SlowTools = table({
  title: panels.slowTools,
  note: notes.slowTools,
  query: { name: "tools/slow" },
  empty: text.noneFound,
  columns: [
    column.WHEN,
    column.SESSION,
    column.TOOL,
    column.SUBJECT,
    ...[measure.DURATION, measure.TIMES_MEAN].map(figure),
  ],
});
