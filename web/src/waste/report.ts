/** GET /api/waste. */

export type Kind =
  "idle_gap" | "model_switch" | "cache_lost" | "failure_loop" | "repeated_read" | "large_result";

export interface Priced {
  /** Null when none of its calls has a price. */
  cost_usd: number | null;
  unpriced_calls: number;
  is_estimate?: boolean;
}

interface Place extends Priced {
  session_id: string;
  at_ms: number;
}

export interface Case extends Place {
  /** The id of its tool call. */
  step?: string;
  model?: string;
  idle_ms?: number;
  failures?: number;
  tokens?: number;
  calls: number;
}

export interface Arithmetic {
  cases: number;
  failures?: number;
  case_tokens?: number;
  calls: number;
  tokens: number;
  usd_per_million: number | null;
  cached_usd_per_million?: number | null;
}

export interface Finding extends Priced {
  kind: Kind;
  agent?: string;
  tool?: string;
  subject?: string;
  project?: string;
  arithmetic: Arithmetic;
  session_count: number;
  sessions: (Place & { title: string })[];
  cases: Case[];
}

export interface Growth {
  source: "start" | "replies" | "tool" | "mcp" | "other";
  name?: string;
  times: number;
  tokens: number;
  cost_usd: number | null;
  lacks_prices: boolean;
}

export interface WasteReport {
  kinds: (Priced & { kind: Kind; cases: number })[];
  total: Priced & { findings: number };
  spent: Priced & { sessions: number };
  findings: Finding[];
  growth: { rows: Growth[] };
}
