import type { JSX } from "preact";
import { HOUR_MS, MINUTE_MS } from "../base/calendar";
import { useSituation } from "../now/watch";
import { formatAgo } from "../text/format";
import { text } from "./text";

const STALE_MS = 5 * MINUTE_MS;

/** The age of the newest data. */
export function Freshness(): JSX.Element | null {
  const { newest, skew = 0 } = useSituation().value ?? {};
  if (newest === undefined) return null;
  const age = Date.now() + skew - newest;
  const staleness = age < HOUR_MS ? "stale" : "old";
  return (
    <p class="freshness" data-age={age < STALE_MS ? "fresh" : staleness}>
      {text.health.newest(formatAgo(newest - skew))}
    </p>
  );
}
