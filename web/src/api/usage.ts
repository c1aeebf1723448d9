/** GET /api/usage. */
import { FILTER_KEYS, filterParameters, type Filter } from "../frame/filter";
import { failureOf, get, urlOf } from "./client";

export const TIME_KEYS = ["day", "week", "month"] as const;
export const KEYS = [
  ...TIME_KEYS,
  ...FILTER_KEYS,
  "branch",
  "session",
  "subagent",
  "purpose",
] as const;

export type Key = (typeof KEYS)[number];

/** What comes with a key, to say more of it. */
export type Companion = "title" | "project_root" | "subagent_type" | "subagent_task";

/** A count of tokens is null when the agent recorded it for none of the calls. */
export interface Figures {
  calls: number;
  /** Without either cache bucket. */
  input: number | null;
  /** With `reasoning`. */
  output: number | null;
  reasoning: number | null;
  cache_read: number | null;
  cache_write: number | null;
  /** The sum of the known costs; null when no call has a price. */
  cost_usd: number | null;
  unpriced_calls: number;
  /** Those of the unpriced whose tokens the agent did not record. */
  uncounted_calls?: number;
}

/** Has the keys it was grouped by. A key that the agent did not record is "". */
export type Row = Figures & Partial<Record<Key | "hour" | Companion, string>> & { at_ms?: number };

export interface UsageQuery extends Filter {
  by: readonly (Key | "hour")[];
}

export interface Report {
  query: UsageQuery;
  rows: Row[];
  total: Figures;
}

/** Without a time zone, days are the daemon's. */
export function usageUrl({ by, ...filter }: UsageQuery, timezone?: string): string {
  return urlOf("/api/usage", { by: by.join(","), ...filterParameters(filter), timezone });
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
