/** Turns rows grouped by day and one other key into the bars of a chart. */
import type { Figures, Key, Report, Row } from "../api/usage";
import { addDays, countDays, isDay, localDay, periodStarts, startOf } from "../base/calendar";
import type { Day, Period } from "../base/calendar";
import { intervalOf } from "../frame/ranges";
import { valueLabel } from "../text/labels";
import { common } from "../text/common";
import { addFigures, allTokens, figureOf, NO_FIGURES } from "./figures";
import type { Metric } from "./view";

/** As many as there are --series-N colours. The last is grey when it holds the remainder. */
export const MAX_SERIES = 8;

const MAX_DAYS_BY_DAY = 120;
const MAX_DAYS_BY_WEEK = 730;
const MIN_DAYS_OF_ALL_TIME = 7;

export interface Series {
  label: string;
  /** The name of a CSS custom property. */
  colour: string;
  total: Figures;
  /** One for each bar; undefined where there was no call. */
  parts: (Figures | undefined)[];
}

export interface Bars {
  period: Period;
  /** The first day of each bar, with no gaps. */
  starts: Day[];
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
  const byValue = new Map<string, Row[]>();
  for (const row of rows) {
    const value = row[stack] ?? "";
    const members = byValue.get(value) ?? [];
    members.push(row);
    byValue.set(value, members);
  }
  const size = ({ total }: Group): number => figureOf(metric, total) ?? -1;
  return [...byValue]
    .map(([value, members]) => groupOf(valueLabel(stack, value), members))
    .sort((a, b) => size(b) - size(a) || allTokens(b.total) - allTokens(a.total));
}

/** `report` is grouped by day, then by the key to stack. */
export function barsOf(report: Report, metric: Metric, today: Day): Bars {
  const rows = report.rows.filter((row) => isDay(row.day ?? ""));
  const [first, last] = extentOf({ ...report, rows }, today);
  const period = periodFor(countDays(first, last));
  const starts = periodStarts(period, first, last);

  function seriesOf({ label, total, rows: members }: Group, colour: string): Series {
    const sums = new Map<Day, Figures>();
    for (const row of members) {
      const start = startOf(period, row.day ?? first);
      sums.set(start, addFigures(sums.get(start) ?? NO_FIGURES, row));
    }
    return { label, colour, total, parts: starts.map((start) => sums.get(start)) };
  }

  const groups = rankGroups(rows, report.query.by[1] ?? "model", metric);
  const rest = groups.length > MAX_SERIES ? groups.splice(MAX_SERIES - 1) : [];
  const series = groups.map((group, index) => seriesOf(group, `--series-${index + 1}`));
  if (rest.length > 0) {
    const members = rest.flatMap((group) => group.rows);
    series.push(seriesOf(groupOf(common.chart.others(rest.length), members), "--series-rest"));
  }
  return { period, starts, series };
}

/** A series' value in each bar. An unknown cost has none. */
export function valuesOf({ parts }: Series, metric: Metric): (number | null)[] {
  return parts.map((figures) => (figures ? figureOf(metric, figures) : null));
}
