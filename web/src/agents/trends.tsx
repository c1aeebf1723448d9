/** Panels that draw a named query over time. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DAY_MS, HOUR_MS } from "../base/calendar";
import { groupBy } from "../base/groups";
import type { Interval } from "../frame/ranges";
import { formatCount, formatMoment } from "../text/format";
import { Dialog } from "../ui/Dialog";
import { Heatmap } from "../ui/Heatmap";
import { Loaded } from "../ui/Loaded";
import { Table } from "../ui/Table";
import type { Point } from "../ui/timeAxis";
import { TimeChart, type TimeSeries } from "../ui/TimeChart";
import { tableColumns, type RowColumn } from "./columns";
import { Frame, type Heading, type ViewPanel } from "./Frame";
import { REQUESTS, type Measure } from "./measures";
import { sumAt, textAt, usePanel, type Query, type Row, type Scope } from "./query";
import { text } from "./text";

export const CHART_HEIGHT = 190;
const DRILL_ROWS = 5;
const HOURLY_CALENDAR_MS = 100 * DAY_MS;
const MOST_BARS = 300;
const WIDER_HOURS = [1, 2, 6, 12];

/** What a click on a point lists. */
export interface Drill {
  query: Query;
  columns: readonly RowColumn[];
}

interface Trend extends Heading {
  query: Query;
  kind: "bars" | "lines";
  /** A series for each. The first sets the format. */
  measures: readonly [Measure & { colour?: string }, ...(Measure & { colour?: string })[]];
  /** Instead, a series for each value of the column `series`, under the name that this gives. */
  split?: (series: string) => string;
  drill?: Drill;
}

function pointsOf(rows: readonly Row[], measure: Measure): Point[] {
  return rows.map((row) => [sumAt(row, "at_ms"), measure.of(row)]);
}

export function splitSeries(
  rows: readonly Row[],
  measure: Measure,
  label: (series: string) => string,
): TimeSeries[] {
  const groups = groupBy(rows, (row) => textAt(row, "series"));
  return [...groups].map(([name, own]) => ({ label: label(name), points: pointsOf(own, measure) }));
}

function seriesOf({ kind, measures, split }: Trend, rows: readonly Row[]): TimeSeries[] {
  const [first] = measures;
  const series: TimeSeries[] = split
    ? splitSeries(rows, first, split)
    : measures.map((each) => ({ ...each, points: pointsOf(rows, each) }));
  return kind === "lines" ? series : withTotals(series, first.format);
}

/** For the legend of bars, which can be added up. */
export function withTotals(series: TimeSeries[], format: Measure["format"]): TimeSeries[] {
  return series.map((each) => {
    const sum = each.points.reduce((total, [, value]) => total + (value ?? 0), 0);
    return { ...each, total: format(sum) };
  });
}

/** All time also covers telemetry from before the agent's first session. */
export function axisOf({ filter, interval }: Scope, instants: readonly number[]): Interval {
  if (filter.range !== "all" || interval.from === undefined) return interval;
  return { ...interval, from: instants.reduce((a, b) => Math.min(a, b), interval.from) };
}

/** Joins buckets where a bar would be thinner than a pixel. */
export function forBars(scope: Scope): Scope {
  const { from, to = Date.now(), bucket } = scope.interval;
  if (from === undefined || (to - from) / bucket <= MOST_BARS) return scope;
  const fits = (width: number): boolean => (to - from) / width <= MOST_BARS / 2;
  const wider = WIDER_HOURS.map((hours) => hours * HOUR_MS).find(fits) ?? DAY_MS;
  return { ...scope, interval: { ...scope.interval, bucket: wider } };
}

function instantsOf(rows: readonly Row[]): number[] {
  return rows.map((row) => sumAt(row, "at_ms"));
}

interface BucketProps {
  scope: Scope;
  drill: Drill;
  from: number;
  onClose: () => void;
}

function Bucket({ scope, drill, from, onClose }: BucketProps): JSX.Element {
  const range = { from, to: from + scope.interval.bucket };
  const parameters = { ...drill.query.parameters, ...range };
  const data = usePanel(scope, { ...drill.query, parameters });
  const title = text.topOf(formatMoment(range.from), formatMoment(range.to));
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="agents-flush">
        <Loaded data={data} isEmpty={({ rows }) => rows.length === 0}>
          {({ rows }) => (
            <Table
              label={title}
              rows={rows.slice(0, DRILL_ROWS)}
              columns={tableColumns(drill.columns, rows, scope.address)}
            />
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}

/** A bar may be thinner than the pointer, so a click takes the nearest that has calls. */
function nearest(instants: readonly number[], ms: number): number {
  return instants.reduce((a, b) => (Math.abs(b - ms) < Math.abs(a - ms) ? b : a));
}

export function trend(spec: Trend): ViewPanel {
  const { title, kind, measures, drill } = spec;
  const isEmpty = (rows: Row[]): boolean =>
    !rows.some((row) => measures.some((measure) => measure.of(row) !== null));

  return function TrendPanel(props) {
    const scope = kind === "bars" ? forBars(props.scope) : props.scope;
    const data = usePanel(scope, spec.query);
    // Kept with the address, so that following a link from the list closes it.
    const [chosen, choose] = useState<{ from: number; address: Scope["address"] }>();
    const { address } = scope;
    return (
      <>
        <Frame scope={scope} heading={spec} data={data} isEmpty={isEmpty}>
          {(rows) => (
            <TimeChart
              title={title}
              kind={kind}
              height={CHART_HEIGHT}
              interval={axisOf(scope, instantsOf(rows))}
              series={seriesOf(spec, rows)}
              hasLegend={measures.length > 1 || spec.split !== undefined}
              format={measures[0].format}
              formatTick={measures[0].formatTick}
              onSelect={drill && ((ms) => choose({ from: nearest(instantsOf(rows), ms), address }))}
            />
          )}
        </Frame>
        {drill && chosen?.address === address && (
          <Bucket {...{ scope, drill }} from={chosen.from} onClose={() => choose(undefined)} />
        )}
      </>
    );
  };
}

/** A few weeks would make a few cells as wide as bars, so they go by days and hours. */
function calendarOf(interval: Interval): Interval {
  const { from, to = Date.now(), bucket } = interval;
  const isShort = from !== undefined && to - from <= HOURLY_CALENDAR_MS;
  return isShort ? { ...interval, bucket: Math.min(bucket, HOUR_MS) } : interval;
}

export const Activity: ViewPanel = ({ scope }) => {
  // A cell of the calendar is four hours or a day, which a bucket must not straddle.
  const bucket = Math.min(scope.interval.bucket, HOUR_MS);
  const data = usePanel(scope, { name: "calls/trend", parameters: { bucket } });
  const heading = { title: text.panels.activity, note: text.notes.activity, wide: true };
  return (
    <Frame scope={scope} heading={heading} data={data}>
      {(rows) => (
        <Heatmap
          title={heading.title}
          interval={calendarOf(axisOf(scope, instantsOf(rows)))}
          points={pointsOf(rows, REQUESTS)}
          format={formatCount}
        />
      )}
    </Frame>
  );
};
