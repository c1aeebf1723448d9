/** The filter bar's choices, and the parameters that the daemon's routes take for them. */
import type { Parameters } from "../api/client";
import { intervalOf, type Range } from "./ranges";

export const FILTER_KEYS = ["project", "agent", "model"] as const;
export type FilterKey = (typeof FILTER_KEYS)[number];

/** An empty value does not narrow. */
export type Filter = { range: Range } & Partial<Record<FilterKey, string>>;

/** Call it for each request, since a rolling range moves. */
export function filterParameters({ range, ...keys }: Filter): Parameters {
  const interval = intervalOf(range);
  return { ...keys, ...interval, offset: -new Date().getTimezoneOffset() };
}
