/** Ranges of local calendar days, written as in the address: a name, or "<first>..<last>". */
import { addDays, isDay, startOf, type Day } from "../base/calendar";
import { oneOf } from "../base/choices";

export const NAMED_RANGES = [
  "all",
  "today",
  "7d",
  "30d",
  "60d",
  "this-week",
  "last-week",
  "this-month",
  "last-month",
] as const;

/** Both ends count. */
export interface Span {
  since: Day;
  until: Day;
}

export type Range = (typeof NAMED_RANGES)[number] | Span;

export const DEFAULT_RANGE: Range = "all";

export function parseRange(written: string): Range | undefined {
  const [since = "", until = "", ...rest] = written.split("..");
  if (rest.length > 0 || !isDay(since) || !isDay(until)) return oneOf(NAMED_RANGES, written);
  return since <= until ? { since, until } : { since: until, until: since };
}

export function formatRange(range: Range): string {
  return typeof range === "string" ? range : `${range.since}..${range.until}`;
}

function previous(period: "week" | "month", today: Day): Span {
  const until = addDays(startOf(period, today), -1);
  return { since: startOf(period, until), until };
}

/** Undefined for all time. */
export function spanOf(range: Range, today: Day): Span | undefined {
  switch (range) {
    case "all":
      return undefined;
    case "today":
      return { since: today, until: today };
    case "7d":
    case "30d":
    case "60d":
      return { since: addDays(today, 1 - parseInt(range, 10)), until: today };
    case "this-week":
      return { since: startOf("week", today), until: today };
    case "this-month":
      return { since: startOf("month", today), until: today };
    case "last-week":
      return previous("week", today);
    case "last-month":
      return previous("month", today);
    default:
      return range;
  }
}
