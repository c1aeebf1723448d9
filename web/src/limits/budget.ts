import { text } from "./text";

/** One of GET /api/budgets. A session budget has the figures of its dearest session. */
export interface Budget {
  period: keyof typeof text.periods;
  usd: number;
  project?: string;
  hard: boolean;
  end?: string;
  spent_usd: number;
  used_percent: number;
  unpriced_calls: number;
  state: "ok" | "warning" | "over";
  sessions?: { session: string; title?: string; spent_usd: number }[];
}

export const BUDGETS_PATH = "/api/budgets";

export function nameOf({ period, project }: Budget): string {
  return [text.periods[period], project].filter(Boolean).join(" · ");
}

export function alertTitle({ state, hard }: Budget): string {
  if (state !== "over") return text.nearlySpent;
  return hard ? text.stopping : text.spent;
}
