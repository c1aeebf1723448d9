/** Arithmetic on calendar days. It is done in UTC, where every day has 24 hours. */

/** A date written YYYY-MM-DD. Such strings sort in time order. */
export type Day = string;
export type Period = "day" | "week" | "month";

export const EARLIEST_DAY: Day = "1970-01-01";
export const LATEST_DAY: Day = "2999-12-31";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Midnight UTC of that day. */
export function dateOf(day: Day): Date {
  return new Date(`${day}T00:00:00Z`);
}

function dayOf(date: Date): Day {
  return date.toISOString().slice(0, 10);
}

export function isDay(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text) || text < EARLIEST_DAY || text > LATEST_DAY) return false;
  const date = dateOf(text);
  return !Number.isNaN(date.getTime()) && dayOf(date) === text;
}

/** The day of an instant in the browser's time zone. */
export function localDay(ms: number): Day {
  const date = new Date(ms);
  return dayOf(new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate())));
}

/** The instant at which a day begins in the browser's time zone. */
export function localMidnight(day: Day): number {
  return new Date(`${day}T00:00:00`).getTime();
}

export function addDays(day: Day, count: number): Day {
  return dayOf(new Date(dateOf(day).getTime() + count * DAY_MS));
}

/** Counts both ends. */
export function countDays(first: Day, last: Day): number {
  return (dateOf(last).getTime() - dateOf(first).getTime()) / DAY_MS + 1;
}

/** The first day of the period that holds `day`. Weeks begin on Monday. */
export function startOf(period: Period, day: Day): Day {
  switch (period) {
    case "day":
      return day;
    case "week":
      return addDays(day, -((dateOf(day).getUTCDay() + 6) % 7));
    case "month":
      return `${day.slice(0, 7)}-01`;
  }
}

/** The first days of all periods that overlap first..last. */
export function periodStarts(period: Period, first: Day, last: Day): Day[] {
  const longest = { day: 1, week: 7, month: 31 }[period];
  const starts: Day[] = [];
  let start = startOf(period, first);
  while (start <= last) {
    starts.push(start);
    start = startOf(period, addDays(start, longest));
  }
  return starts;
}
