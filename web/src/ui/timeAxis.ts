/** The buckets of a range of time, and their labels. */
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/calendar";
import type { Interval } from "../frame/ranges";
import { formatClock, formatDate, formatDayOfYear, formatMoment } from "../text/format";
import { everyNth } from "./plot";

/** An instant in milliseconds, and the value of the bucket that holds it. */
export type Point = readonly [ms: number, value: number | null];

const MIN_BUCKETS = 7;
const MAX_BUCKETS = 4000;
const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440].map((n) => n * MINUTE_MS);

export interface TimeAxis {
  count: number;
  startOf: (bucket: number) => number;
  bucketOf: (ms: number) => number;
  heading: (bucket: number) => string;
  tick: (bucket: number) => string;
  ticks: (most: number) => number[];
}

/** It follows the range, up to now; all time begins at the first of `instants`. */
export function timeAxis(interval: Interval, instants: number[], now = Date.now()): TimeAxis {
  const width = interval.bucket;
  // As in the daemon, buckets are aligned by the offset from UTC that holds now.
  const offset = -new Date(now).getTimezoneOffset() * MINUTE_MS;
  const floor = (ms: number): number => Math.floor((ms + offset) / width) * width - offset;
  const latest = instants.reduce((a, b) => Math.max(a, b), now);
  const last = floor(Math.min(latest, (interval.to ?? Infinity) - 1));
  const earliest = instants.reduce((a, b) => Math.min(a, b), last - (MIN_BUCKETS - 1) * width);
  const first = Math.max(floor(interval.from ?? earliest), last - MAX_BUCKETS * width);
  const count = Math.max(1, (last - first) / width + 1);
  const startOf = (bucket: number): number => first + bucket * width;
  // Noon is on the right day even where the clocks have changed since.
  const noonOf = (bucket: number): number =>
    startOf(bucket) + (width < DAY_MS ? HOUR_MS : 12 * HOUR_MS);
  const startsOn = (bucket: number, step: number): boolean =>
    (startOf(bucket) + offset) % step === 0;

  function ticks(most: number): number[] {
    const step = TICK_STEPS.find((each) => each >= (count * width) / most) ?? DAY_MS;
    const round = everyNth(count, 1).filter((bucket) => width >= DAY_MS || startsOn(bucket, step));
    const kept = everyNth(round.length, Math.ceil(round.length / most));
    return kept.map((index) => round[index] ?? 0);
  }

  return {
    count,
    startOf,
    bucketOf: (ms) => Math.floor((ms - first) / width),
    heading: (bucket) =>
      width < DAY_MS ? formatMoment(startOf(bucket)) : formatDate(noonOf(bucket)),
    tick: (bucket) =>
      width >= DAY_MS || startsOn(bucket, DAY_MS)
        ? formatDayOfYear(noonOf(bucket))
        : formatClock(startOf(bucket)),
    ticks,
  };
}

/** One value for each bucket. Points that share a bucket are added. */
export function bucketValues(axis: TimeAxis, points: readonly Point[]): (number | null)[] {
  const values = new Array<number | null>(axis.count).fill(null);
  for (const [ms, value] of points) {
    const bucket = axis.bucketOf(ms);
    if (value !== null && bucket in values) values[bucket] = (values[bucket] ?? 0) + value;
  }
  return values;
}
