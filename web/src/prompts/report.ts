/** GET /api/prompts. The daemon scores and sums; the page only picks and orders. */
import type { Tone } from "../ui/Badge";
import type { text } from "./text";

export const TIERS = ["poor", "fair", "good", "excellent"] as const;
export type Tier = (typeof TIERS)[number];
export type Dimension = keyof typeof text.dimensions;
export type Advice = keyof typeof text.advice;

export const TIER_TONES = {
  poor: "error",
  fair: "warning",
  good: "accent",
  excellent: "good",
} as const satisfies Record<Tier, Tone>;

export interface Prompt {
  id: string;
  time_ms: number;
  agent: string;
  session_id: string;
  title: string;
  project: string;
  content: string;
  is_cut: boolean;
  verb: string;
  score: number;
  tier: Tier;
  dimensions: Record<Dimension, number>;
  cost_usd: number | null;
  unpriced_calls: number;
  turns: number;
  total_tokens: number;
  tool_calls: number;
  tool_failures: number;
  exploration_ratio: number;
  tools_used: string[];
  patterns: Advice[];
  suggestions: Advice[];
}

export interface Group<Name = string> {
  name: Name;
  count: number;
  avg_score: number;
  avg_turns: number;
  avg_cost_usd: number | null;
  unpriced_calls: number;
}

/** Its averages are null when it has no prompts, and the page then draws none. */
export interface Report {
  count: number;
  limit: number;
  sessions: number;
  avg_score: number;
  turns_per_session: number;
  cost_per_session: number | null;
  unpriced_calls: number;
  tiers: Record<Tier, number>;
  dimensions: Record<Dimension, number>;
  trend: { time_ms: number; count: number; avg_score: number }[];
  suggestions: Group<Advice>[];
  verbs: Group[];
  /** Newest first. */
  prompts: Prompt[];
}

export const ORDERS = ["time", "score", "cost"] as const;
export type Order = (typeof ORDERS)[number];

/** Worst or dearest first. An unknown cost comes last, and equals stay newest first. */
export function ordered(prompts: readonly Prompt[], order: Order): Prompt[] {
  const rank = {
    time: (prompt: Prompt) => -prompt.time_ms,
    score: (prompt: Prompt) => prompt.score,
    cost: (prompt: Prompt) => -(prompt.cost_usd ?? -1),
  }[order];
  return [...prompts].sort((a, b) => rank(a) - rank(b));
}

const SAMPLE_SIZES: Record<Tier, number> = { poor: 5, fair: 4, good: 3, excellent: 2 };

/** The newest few of each tier. */
export function sampleOf(prompts: readonly Prompt[]): Prompt[] {
  return TIERS.flatMap((tier) =>
    prompts.filter((prompt) => prompt.tier === tier).slice(0, SAMPLE_SIZES[tier]),
  );
}

const WEAK_BELOW = 60;

/** The group with the lowest score, if that is low. */
export function weakestOf(groups: readonly Group[]): Group | undefined {
  const weak = groups.filter((group) => Math.round(group.avg_score) < WEAK_BELOW);
  return weak.sort((a, b) => a.avg_score - b.avg_score)[0];
}
