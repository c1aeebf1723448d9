/** Numbers and dates as the reader's language writes them. */
import { dateOf, type Day, type Period } from "../base/calendar";
import { language, text } from "./messages";

const CENT = 0.01;

/** Making an Intl formatter is slow, and a table calls each one hundreds of times. */
function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

function numbers(options: Intl.NumberFormatOptions): (value: number) => string {
  const formatter = once(() => new Intl.NumberFormat(language, options));
  return (value) => formatter().format(value);
}

function dates(options: Intl.DateTimeFormatOptions): (day: Day) => string {
  const formatter = once(() => new Intl.DateTimeFormat(language, { ...options, timeZone: "UTC" }));
  return (day) => formatter().format(dateOf(day));
}

const USD = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
const formatDollars = numbers(USD);

export const formatCount = numbers({});
export const formatCompact = numbers({ notation: "compact", maximumSignificantDigits: 3 });
export const formatShare = numbers({ style: "percent", maximumFractionDigits: 1 });
export const formatCostTick = numbers({ ...USD, notation: "compact", maximumSignificantDigits: 3 });

/** Only a cost that is truly nothing reads as $0.00. */
export function formatCost(dollars: number | null): string {
  if (dollars === null) return text.cost.unknown;
  if (dollars > 0 && dollars < CENT / 2) return text.cost.below(formatDollars(CENT));
  return formatDollars(dollars);
}

const formatDate = dates({ year: "numeric", month: "short", day: "numeric" });
const formatWeekday = dates({ weekday: "short", year: "numeric", month: "short", day: "numeric" });
const formatMonth = dates({ year: "numeric", month: "long" });
const formatDayTick = dates({ month: "short", day: "numeric" });
const formatMonthTick = dates({ year: "numeric", month: "short" });

export function formatPeriod(period: Period, start: Day): string {
  switch (period) {
    case "day":
      return formatWeekday(start);
    case "week":
      return text.weekOf(formatDate(start));
    case "month":
      return formatMonth(start);
  }
}

export function formatPeriodTick(period: Period, start: Day): string {
  return period === "month" ? formatMonthTick(start) : formatDayTick(start);
}

export function formatSpan(first: Day, last: Day): string {
  const formatter = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeZone: "UTC" });
  return formatter.formatRange(dateOf(first), dateOf(last));
}
