/** Where a row of the usage report leads. */
import { TIME_KEYS, type Key, type Row } from "../api/usage";
import { addDays, startOf, type Day } from "../base/calendar";
import { oneOf } from "../base/choices";
import { pageHref, sessionHref, type Address } from "../frame/address";
import { spanOf, type Range } from "../frame/ranges";

/** The days of a period that lie within a calendar range. */
function narrowed(
  range: Range,
  period: (typeof TIME_KEYS)[number],
  value: string,
  today: Day,
): Range {
  const first = period === "month" ? `${value}-01` : value;
  const last = addDays(startOf(period, addDays(first, { day: 1, week: 7, month: 31 }[period])), -1);
  const { since = first, until = last } = spanOf(range, today) ?? {};
  return { since: since > first ? since : first, until: until < last ? until : last };
}

/** The row's session, or the list of its sessions. Undefined when no filter can name them. */
export function rowHref(
  address: Address,
  by: readonly Key[],
  row: Row,
  today: Day,
): string | undefined {
  if (row.session) return sessionHref(address, row.session);
  if (by.includes("subagent") || by.includes("purpose")) return undefined;
  let { range } = address;
  const options: Record<string, string> = {};
  for (const key of by) {
    const value = row[key];
    if (!value) return undefined;
    const period = oneOf(TIME_KEYS, key);
    if (period) range = narrowed(range, period, value, today);
    else options[key] = value;
  }
  return pageHref({ ...address, range }, "sessions", options);
}
