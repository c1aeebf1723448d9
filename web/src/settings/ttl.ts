/** A time to live, as the daemon writes it: "60d" or "forever". */
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/calendar";
import { oneOf } from "../base/choices";

const UNIT_MS = {
  s: 1000,
  m: MINUTE_MS,
  h: HOUR_MS,
  d: DAY_MS,
  w: 7 * DAY_MS,
  M: 30.44 * DAY_MS,
  y: 365.25 * DAY_MS,
  forever: Infinity,
};
export const TTL_UNITS = Object.keys(UNIT_MS) as (keyof typeof UNIT_MS)[];

export interface Ttl {
  /** As typed. It means nothing for ever. */
  amount: string;
  unit: keyof typeof UNIT_MS;
}

export function parseTtl(written: string): Ttl {
  const unit = oneOf(TTL_UNITS, written.slice(-1));
  return unit ? { amount: written.slice(0, -1), unit } : { amount: "60", unit: "forever" };
}

export function formatTtl({ amount, unit }: Ttl): string {
  return unit === "forever" ? unit : `${Number(amount)}${unit}`;
}

export function ttlMs({ amount, unit }: Ttl): number {
  return unit === "forever" ? Infinity : Number(amount) * UNIT_MS[unit];
}
