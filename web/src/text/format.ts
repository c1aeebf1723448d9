/** Numbers, dates and durations as the reader's language writes them. */
import { dateOf, DAY_MS, HOUR_MS, localDay, MINUTE_MS } from "../base/calendar";
import type { Day, Period } from "../base/calendar";
import { common } from "./common";
import { language } from "./language";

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

function instants(options: Intl.DateTimeFormatOptions): (ms: number) => string {
  const formatter = once(() => new Intl.DateTimeFormat(language, options));
  return (ms) => formatter().format(ms);
}

function days(options: Intl.DateTimeFormatOptions): (day: Day) => string {
  const format = instants({ ...options, timeZone: "UTC" });
  return (day) => format(dateOf(day).getTime());
}

const USD = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
const formatDollars = numbers(USD);
const formatTenths = numbers({ maximumFractionDigits: 1 });

export const formatCount = numbers({});
/** 1.23M */
export const formatCompact = numbers({ notation: "compact", maximumSignificantDigits: 3 });
/** From a fraction: 12.3% */
export const formatShare = numbers({ style: "percent", maximumFractionDigits: 1 });
const formatRoundCost = numbers({ ...USD, notation: "compact", maximumSignificantDigits: 3 });
/** For a single call: $0.0123 */
export const formatFineCost = numbers({ ...USD, maximumFractionDigits: 4 });
/** The same in a column, where the points line up: $0.1750 */
export const formatAlignedCost = numbers({ ...USD, minimumFractionDigits: 4 });
/** Of a million tokens: $0.003625 */
export const formatPrice = numbers({ ...USD, maximumFractionDigits: 6 });

export function formatKnown(count: number | null, format = formatCount): string {
  return count === null ? common.cost.unknown : format(count);
}

/** Only a cost that is truly nothing reads as $0.00. */
export function formatCost(dollars: number | null): string {
  if (dollars === null) return common.cost.unknown;
  if (dollars > 0 && dollars < CENT / 2) return `<${formatDollars(CENT)}`;
  return formatDollars(dollars);
}

/** ~$1.20. What is under a cent needs no second mark. */
export function formatEstimate(dollars: number | null): string {
  return (dollars !== null && dollars >= CENT / 2 ? "~" : "") + formatCost(dollars);
}

/** $0.005, $2.50, $20, $1.5K */
export function formatCostTick(dollars: number): string {
  const cents = Math.round(dollars * 1e6) / 1e4;
  const hasCents = Number.isInteger(cents) && cents % 100 !== 0 && dollars < 1000;
  return hasCents ? formatDollars(dollars) : formatRoundCost(dollars);
}

/** 850ms, 4.2s, 3m 5s, 2h 10m, 3d 4h */
export function formatDuration(ms: number): string {
  if (Math.round(ms) < 1000) return `${Math.round(ms)}ms`;
  if (ms < 10_000) return `${formatTenths(ms / 1000)}s`;
  const parts = [
    [Math.floor(ms / DAY_MS), "d"],
    [Math.floor(ms / HOUR_MS) % 24, "h"],
    [Math.floor(ms / MINUTE_MS) % 60, "m"],
    [Math.floor(ms / 1000) % 60, "s"],
  ] as const;
  const first = parts.findIndex(([count]) => count > 0);
  const shown = parts.slice(first, first + 2).filter(([count]) => count > 0);
  return shown.map(([count, unit]) => `${count}${unit}`).join(" ");
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const DAY_OF_YEAR = { month: "short", day: "numeric" } as const;
const DATE = { year: "numeric", ...DAY_OF_YEAR } as const;

/** These take milliseconds since 1970, and write local time. */
export const formatClock = instants(CLOCK);
export const formatClockSeconds = instants({ ...CLOCK, second: "2-digit" });
export const formatWeekday = instants({ weekday: "short" });
export const formatDayOfYear = instants(DAY_OF_YEAR);
export const formatDate = instants(DATE);
export const formatMoment = instants({ ...DAY_OF_YEAR, ...CLOCK });
const formatDatedMoment = instants({ ...DATE, ...CLOCK });
export const formatDateTime = instants({ ...DATE, ...CLOCK, second: "2-digit" });

function isSameYear(ms: number, now: number): boolean {
  return new Date(ms).getFullYear() === new Date(now).getFullYear();
}

/** Names the year unless it is this one. */
export function formatPastMoment(ms: number, now = Date.now()): string {
  return isSameYear(ms, now) ? formatMoment(ms) : formatDatedMoment(ms);
}

const relative = once(() => new Intl.RelativeTimeFormat(language, { style: "narrow" }));

/** "5m ago" for up to a week, then the date. */
export function formatAgo(ms: number, now = Date.now()): string {
  const age = now - ms;
  if (age < MINUTE_MS) return common.justNow;
  if (age < HOUR_MS) return relative().format(-Math.floor(age / MINUTE_MS), "minute");
  if (age < DAY_MS) return relative().format(-Math.floor(age / HOUR_MS), "hour");
  if (age < 7 * DAY_MS) return relative().format(-Math.floor(age / DAY_MS), "day");
  return isSameYear(ms, now) ? formatDayOfYear(ms) : formatDate(ms);
}

const dates = once(() => new Intl.DateTimeFormat(language, { ...DATE, timeZone: "UTC" }));

/** Whole days by their dates; a range that runs up to now by its first moment. */
export function formatInterval(from: number, to?: number): string {
  if (to === undefined) return common.since(formatMoment(from));
  return dates().formatRange(dateOf(localDay(from)), dateOf(localDay(to - 1)));
}

const formatDay = days({ weekday: "short", ...DATE });
const formatMonday = days(DATE);
const formatMonth = days({ year: "numeric", month: "long" });
const formatDayTick = days(DAY_OF_YEAR);
const formatMonthTick = days({ year: "numeric", month: "short" });

export function formatPeriod(period: Period, start: Day): string {
  switch (period) {
    case "day":
      return formatDay(start);
    case "week":
      return common.weekOf(formatMonday(start));
    case "month":
      return formatMonth(start);
  }
}

export function formatPeriodTick(period: Period, start: Day): string {
  return period === "month" ? formatMonthTick(start) : formatDayTick(start);
}
