/** How a service has fared in the last five minutes. */
import { formatDuration, formatShare } from "../../text/format";
import type { Figure } from "../figures";
import * as measure from "../measures";
import { numberAt, sumAt, type Row } from "../query";
import { text } from "../text";

const { notes, measures: names } = text;

type Condition = "idle" | "healthy" | "degraded" | "unhealthy";
const TONES = {
  idle: undefined,
  healthy: "good",
  degraded: "warning",
  unhealthy: "error",
} as const;

/** `slowMs` are the limits of p95, above which it is degraded and unhealthy. */
export function conditionOf(row: Row, slowMs: readonly [number, number]): Condition {
  const rate = measure.ERROR_RATE.of(row);
  const p95 = sumAt(row, "p95");
  if (rate === null) return "idle";
  if (rate > 0.05 || p95 > slowMs[1]) return "unhealthy";
  return rate > 0.01 || p95 > slowMs[0] ? "degraded" : "healthy";
}

function healthNote(row: Row): string {
  const rate = measure.ERROR_RATE.of(row);
  const p95 = numberAt(row, "p95");
  if (rate === null) return notes.noRecentCalls;
  return notes.health(formatShare(rate), p95 === null ? "–" : formatDuration(p95));
}

export function health(...slowMs: [number, number]): Figure {
  return {
    ...measure.ERROR_RATE,
    label: names.health,
    query: { name: "calls/health" },
    show: (row) => text.conditions[conditionOf(row, slowMs)],
    tone: (row) => TONES[conditionOf(row, slowMs)],
    note: healthNote,
  };
}
