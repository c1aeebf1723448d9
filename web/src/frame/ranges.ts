/** Ranges of time, written as in the address: a name, or local days as "<first>..<last>". */
import { addDays, isDay, localDay, localMidnight, startOf, type Day } from "../base/calendar";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/calendar";
import { oneOf } from "../base/choices";
import { readPreference, writePreference } from "../base/storage";

/** How long each range that ends now is. */
const ROLLING = {
  "15m": 15 * MINUTE_MS,
  "30m": 30 * MINUTE_MS,
  "1h": HOUR_MS,
  "6h": 6 * HOUR_MS,
  "24h": DAY_MS,
  "7d": 7 * DAY_MS,
  "30d": 30 * DAY_MS,
  "60d": 60 * DAY_MS,
};

const ROLLING_RANGES = Object.keys(ROLLING) as (keyof typeof ROLLING)[];
const CALENDAR_RANGES = [
  "today",
  "yesterday",
  "this-week",
  "last-week",
  "this-month",
  "last-month",
] as const;
export const NAMED_RANGES = ["all", ...CALENDAR_RANGES, ...ROLLING_RANGES] as const;

/** The longest range for each width of a chart's bucket. Beyond these it is a day. */
const BUCKETS = [
  [45 * MINUTE_MS, MINUTE_MS],
  [2 * DAY_MS, 5 * MINUTE_MS],
  [8 * DAY_MS, 15 * MINUTE_MS],
  [32 * DAY_MS, HOUR_MS],
  [62 * DAY_MS, 2 * HOUR_MS],
] as const;

const PREFERENCE = "tma1-range";

/** Both ends count. */
export interface Span {
  since: Day;
  until: Day;
}

export type NamedRange = (typeof NAMED_RANGES)[number];
export type Range = NamedRange | Span;

/** A range as instants, in milliseconds. */
export interface Interval {
  /** Undefined for all time. */
  from?: number;
  /** Not included. Undefined for a range that runs up to now. */
  to?: number;
  /** The width of a chart's bucket. */
  bucket: number;
}

/** The range of an address that names none. */
export function defaultRange(): NamedRange {
  return oneOf(NAMED_RANGES, readPreference(PREFERENCE)) ?? "all";
}

export function setDefaultRange(range: NamedRange): void {
  writePreference(PREFERENCE, range);
}

export function parseRange(written: string): Range | undefined {
  const [since = "", until = "", ...rest] = written.split("..");
  if (rest.length > 0 || !isDay(since) || !isDay(until)) return oneOf(NAMED_RANGES, written);
  return since <= until ? { since, until } : { since: until, until: since };
}

export function formatRange(range: Range): string {
  return typeof range === "string" ? range : `${range.since}..${range.until}`;
}

function previous(period: "day" | "week" | "month", today: Day): Span {
  const until = addDays(startOf(period, today), -1);
  return { since: startOf(period, until), until };
}

/** The days of a calendar range. Undefined for a rolling one and for all time. */
export function spanOf(range: Range, today: Day): Span | undefined {
  switch (range) {
    case "today":
      return { since: today, until: today };
    case "this-week":
      return { since: startOf("week", today), until: today };
    case "this-month":
      return { since: startOf("month", today), until: today };
    case "yesterday":
      return previous("day", today);
    case "last-week":
      return previous("week", today);
    case "last-month":
      return previous("month", today);
    default:
      return typeof range === "string" ? undefined : range;
  }
}

function bucketFor(length: number): number {
  return BUCKETS.find(([longest]) => length <= longest)?.[1] ?? DAY_MS;
}

/** A rolling range begins on a whole minute, so that the panels of a page agree. */
export function intervalOf(range: Range, now = Date.now()): Interval {
  const rolling = oneOf(ROLLING_RANGES, range);
  if (rolling) {
    const from = Math.floor((now - ROLLING[rolling]) / MINUTE_MS) * MINUTE_MS;
    return { from, bucket: bucketFor(ROLLING[rolling]) };
  }
  const span = spanOf(range, localDay(now));
  if (!span) return { bucket: DAY_MS };
  const from = Math.max(0, localMidnight(span.since));
  const to = localMidnight(addDays(span.until, 1));
  return { from, to, bucket: bucketFor(to - from) };
}
