/** Turns rows grouped by time and one other key into the bars of a chart. */
import type { Figures, Key, Report, Row } from "../api/usage";
import { addDays, countDays, isDay, localDay, periodStarts, startOf } from "../base/calendar";
import type { Day, Period } from "../base/calendar";
import { oneOf } from "../base/choices";
import { groupBy } from "../base/groups";
import { FILTER_KEYS } from "../frame/filter";
import { intervalOf } from "../frame/ranges";
import { formatPeriod, formatPeriodTick } from "../text/format";
import { valueLabel } from "../text/labels";
import { common } from "../text/common";
import { timeAxis } from "../ui/timeAxis";
import { addFigures, allTokens, figureOf, NO_FIGURES } from "./figures";
import type { Trend } from "./useTrend";
import type { Metric } from "./view";

/** As many as there are --series-N colours. The last is grey when it holds the remainder. */
const MAX_SERIES = 8;

const MAX_DAYS_BY_DAY = 120;
const MAX_DAYS_BY_WEEK = 366;
const MIN_DAYS_OF_ALL_TIME = 7;

export interface Series {
  label: string;
  /** The name of a CSS custom property. */
  colour: string;
  total: Figures;
  /** One for each bar; undefined where there was no call. */
  parts: (Figures | undefined)[];
}

/** The bars' places, with no gaps. */
interface Axis {
  /** Undefined for bars shorter than a day. */
  period?: Period;
  count: number;
  heading: (bar: number) => string;
  tick: (bar: number) => string;
  ticks?: (most: number) => number[];
  barOf: (row: Row) => number;
  /** The day on which a bar begins. */
  dayOf: (bar: number) => Day;
}

export interface Bars extends Axis {
  /** From the bottom of the stack up. */
  series: Series[];
}

/** The chosen range, without any part of it that is both empty and still to come. */
function extentOf({ query, rows }: Report, today: Day): [Day, Day] {
  const days = rows.map((row) => row.day ?? "").sort();
  const week = addDays(today, 1 - MIN_DAYS_OF_ALL_TIME);
  const [oldest = today, newest = today] = [days[0], days.at(-1)];
  const latest = newest > today ? newest : today;
  const { from, to } = intervalOf(query.range);
  const until = to === undefined ? latest : localDay(to - 1);
  const first = oldest < week ? oldest : week;
  return [from === undefined ? first : localDay(from), until < latest ? until : latest];
}

function periodFor(days: number): Period {
  if (days <= MAX_DAYS_BY_DAY) return "day";
  return days <= MAX_DAYS_BY_WEEK ? "week" : "month";
}

interface Group {
  label: string;
  rows: Row[];
  total: Figures;
}

function groupOf(label: string, rows: Row[]): Group {
  return { label, rows, total: rows.reduce<Figures>(addFigures, NO_FIGURES) };
}

/** The largest first. */
function rankGroups(rows: readonly Row[], stack: Key, metric: Metric): Group[] {
  const byValue = groupBy(rows, (row) => row[stack] ?? "");
  const size = ({ total }: Group): number => figureOf(metric, total) ?? -1;
  const tokens = ({ total }: Group): number => allTokens(total) ?? -1;
  return [...byValue]
    .map(([value, members]) => groupOf(valueLabel(stack, value), members))
    .sort((a, b) => size(b) - size(a) || tokens(b) - tokens(a));
}

function axisOf(trend: Trend, today: Day): Axis {
  if (trend.interval) {
    const axis = timeAxis(
      trend.interval,
      trend.rows.map(({ at_ms = 0 }) => at_ms),
    );
    const dayOf = (bar: number): Day => localDay(axis.startOf(bar));
    return { ...axis, barOf: ({ at_ms = 0 }) => axis.bucketOf(at_ms), dayOf };
  }
  const [first, last] = extentOf(trend, today);
  const period = periodFor(countDays(first, last));
  const starts = periodStarts(period, first, last);
  const positions = new Map(starts.map((start, bar) => [start, bar]));
  const dayOf = (bar: number): Day => starts[bar] ?? first;
  return {
    period,
    count: starts.length,
    heading: (bar) => formatPeriod(period, dayOf(bar)),
    tick: (bar) => formatPeriodTick(period, dayOf(bar)),
    barOf: ({ day = first }) => positions.get(startOf(period, day)) ?? -1,
    dayOf,
  };
}

export function barsOf(trend: Trend, metric: Metric, today: Day): Bars {
  const rows = trend.rows.filter((row) => trend.interval ?? isDay(row.day ?? ""));
  const axis = axisOf({ ...trend, rows }, today);

  function seriesOf({ label, total, rows: members }: Group, colour: string): Series {
    const byBar = groupBy(members, axis.barOf);
    const parts = Array.from({ length: axis.count }, (_, bar) =>
      byBar.get(bar)?.reduce<Figures>(addFigures, NO_FIGURES),
    );
    return { label, colour, total, parts };
  }

  const groups = rankGroups(rows, oneOf(FILTER_KEYS, trend.query.by[1]) ?? "model", metric);
  const rest = groups.length > MAX_SERIES ? groups.splice(MAX_SERIES - 1) : [];
  const series = groups.map((group, index) => seriesOf(group, `--series-${index + 1}`));
  if (rest.length > 0) {
    const members = rest.flatMap((group) => group.rows);
    series.push(seriesOf(groupOf(common.chart.others(rest.length), members), "--series-rest"));
  }
  return { ...axis, series };
}

/** A series' value in each bar. An unknown cost has none. */
export function valuesOf({ parts }: Series, metric: Metric): (number | null)[] {
  return parts.map((figures) => (figures ? figureOf(metric, figures) : null));
}
