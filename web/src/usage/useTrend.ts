/** The chart's rows: by day from the usage report, and by hour or less for a short range. */
import { getJson, urlOf } from "../api/client";
import { projectNames, type Overview } from "../api/overview";
import { fetchUsage, type Figures, type Report } from "../api/usage";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/calendar";
import { filterParameters, type Filter, type FilterKey } from "../frame/filter";
import { intervalOf, type Interval } from "../frame/ranges";
import { useLoad, type Data } from "../frame/useData";
import { sumFigures } from "./figures";

/** The longest range for each width of a bar. */
const SHORT_RANGES = [
  [2 * HOUR_MS, MINUTE_MS],
  [12 * HOUR_MS, 15 * MINUTE_MS],
  [3 * DAY_MS + HOUR_MS, HOUR_MS],
] as const;

interface TrendReply extends Overview {
  rows: (Figures & { at_ms: number; item: string })[];
}

/** With an interval, the rows have `at_ms` in place of `day`. */
export type Trend = Report & { interval?: Interval };

function shortInterval({ range }: Filter): Interval | undefined {
  const interval = intervalOf(range);
  const length = (interval.to ?? Date.now()) - (interval.from ?? 0);
  const bucket = SHORT_RANGES.find(([longest]) => length <= longest)?.[1];
  return bucket ? { ...interval, bucket } : undefined;
}

async function fetchTrend(filter: Filter, stack: FilterKey, signal: AbortSignal): Promise<Trend> {
  const query = { ...filter, by: ["day", stack] as const };
  const interval = shortInterval(filter);
  if (!interval) return fetchUsage(query, signal);
  const parameters = { ...filterParameters(filter), ...interval, by: stack };
  const reply = await getJson<TrendReply>(urlOf("/api/overview/trend", parameters), signal);
  const nameOf = stack === "project" ? projectNames(reply) : String;
  const rows = reply.rows.map((row) => ({ ...row, [stack]: nameOf(row.item) }));
  return { query, rows, total: sumFigures(rows), interval };
}

export function useTrend(filter: Filter, stack: FilterKey): Data<Trend> {
  return useLoad(JSON.stringify([filter, stack]), (signal) => fetchTrend(filter, stack, signal));
}
