/** The explorer's shortcuts as PromQL, and GET /api/prom/query_range. */
import { getJson, urlOf } from "../../api/client";
import type { Interval } from "../../frame/ranges";
import { timeAxis } from "../../ui/timeAxis";
import type { TimeSeries } from "../../ui/TimeChart";

export const SHORTCUTS = ["increase", "rate", "sum", "avg_over_time", "topk"] as const;
export type Shortcut = (typeof SHORTCUTS)[number];

export const MOST_SERIES = 20;
export const TOP_SERIES = 5;

export interface Selection {
  metric: string;
  /** Empty for one series. */
  label: string;
  shortcut: Shortcut;
  /** Whether points are running totals. PromQL's own rate and increase are right only for those. */
  cumulative: boolean;
}

/** Ids split a metric into a series for each session, and the rest must not be on a screen. */
export function isPrivateLabel(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  return /(^|_)(id|uuid|instance|email|key|secret|password|authorization|(api|access|auth)_token)$/.test(
    words,
  );
}

export function isCounter(metric: string): boolean {
  return /_(total|sum|count|bucket)$/.test(metric);
}

export function promqlOf(selection: Selection, bucketMs: number): string {
  const { metric, label, shortcut, cumulative } = selection;
  const seconds = bucketMs / 1000;
  const window = `${metric}[${seconds / 60}m]`;
  const by = label && ` by (${label}) `;
  const increase = `sum${by}(${cumulative ? "increase" : "sum_over_time"}(${window}))`;
  switch (shortcut) {
    case "increase":
      return increase;
    case "rate":
      return cumulative ? `sum${by}(rate(${window}))` : `${increase} / ${seconds}`;
    case "sum":
      return `sum${by}(last_over_time(${window}))`;
    case "avg_over_time":
      return `avg${by}(avg_over_time(${window}))`;
    case "topk":
      return `topk(${TOP_SERIES}, ${increase})`;
  }
}

interface Matrix {
  data?: { result: { metric: Record<string, string>; values: [number, string][] }[] };
}

function nameOf(labels: Record<string, string>): string {
  const shown = Object.entries(labels).filter(
    ([key]) => key !== "__name__" && !isPrivateLabel(key),
  );
  return shown.map(([key, value]) => (shown.length > 1 ? `${key}=${value}` : value)).join(", ");
}

/** A value is taken at the end of its bucket, so that a window of that width covers the bucket. */
export async function fetchPromql(
  query: string,
  interval: Interval,
  signal: AbortSignal,
): Promise<TimeSeries[]> {
  const axis = timeAxis(interval, []);
  const [start, end] = [axis.startOf(1) / 1000, axis.startOf(axis.count) / 1000];
  const url = urlOf("/api/prom/query_range", { query, start, end, step: interval.bucket / 1000 });
  const { data } = await getJson<Matrix>(url, signal);
  return (data?.result ?? []).slice(0, MOST_SERIES).map(({ metric, values }) => ({
    label: nameOf(metric) || query,
    points: values.map(([seconds, value]) => [
      seconds * 1000 - interval.bucket,
      Number.isFinite(Number(value)) ? Number(value) : null,
    ]),
  }));
}
