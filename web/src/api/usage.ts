/** GET /api/usage. */
import type { Day } from "../base/calendar";
import { failureOf, get } from "./client";

export const TIME_KEYS = ["day", "week", "month"] as const;
export const FILTER_KEYS = ["project", "agent", "model"] as const;
export const KEYS = [...TIME_KEYS, ...FILTER_KEYS, "branch", "session"] as const;

export type FilterKey = (typeof FILTER_KEYS)[number];
export type Key = (typeof KEYS)[number];

export interface Figures {
  calls: number;
  /** Without either cache bucket. */
  input: number;
  /** With `reasoning`. */
  output: number;
  reasoning: number;
  cache_read: number;
  cache_write: number;
  /** The sum of the known costs; null when no call has a price. */
  cost_usd: number | null;
  unpriced_calls: number;
}

/** Has the keys it was grouped by. A key that the agent did not record is "". */
export type Row = Figures & Partial<Record<Key | "title" | "project_root", string>>;

/** An empty value does not narrow. */
export type Scope = Partial<Record<FilterKey, string>> & { since?: Day; until?: Day };

export interface UsageQuery extends Scope {
  by: readonly Key[];
}

export interface Report {
  query: UsageQuery;
  rows: Row[];
  total: Figures;
}

/** Without a time zone, days are the daemon's. */
export function usageUrl(query: UsageQuery, timezone?: string): string {
  const parameters = new URLSearchParams({ by: query.by.join(",") });
  for (const name of ["since", "until", ...FILTER_KEYS] as const) {
    const value = query[name];
    if (value) parameters.set(name, value);
  }
  if (timezone) parameters.set("timezone", timezone);
  return `/api/usage?${parameters.toString()}`;
}

export async function fetchUsage(query: UsageQuery, signal: AbortSignal): Promise<Report> {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  let reply = await get(usageUrl(query, timeZone), signal);
  // Browsers use old names, such as Asia/Calcutta, that some systems no longer install.
  if (reply.status === 400) reply = await get(usageUrl(query), signal);
  if (reply.status !== 200 || !reply.body) throw new Error(failureOf(reply));
  const { rows, total } = reply.body as Omit<Report, "query">;
  return { query, rows, total };
}
