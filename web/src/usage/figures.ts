/** Sums and ratios of the figures that the daemon reports. */
import type { Figures } from "../api/usage";

export const NO_FIGURES: Figures = {
  calls: 0,
  input: 0,
  output: 0,
  reasoning: 0,
  cache_read: 0,
  cache_write: 0,
  cost_usd: null,
  unpriced_calls: 0,
};

/** The daemon counts in billionths of a dollar. Adding those keeps a sum equal to its own. */
const NANOS = 1e9;

function addCosts(a: number | null, b: number | null): number | null {
  if (a === null || b === null) return a ?? b;
  return (Math.round(a * NANOS) + Math.round(b * NANOS)) / NANOS;
}

/** Zero and an unknown count make an unknown count. */
function addCounts(...counts: (number | null)[]): number | null {
  const sum = counts.reduce<number>((total, count) => total + (count ?? 0), 0);
  return sum === 0 && counts.includes(null) ? null : sum;
}

export function addFigures(a: Figures, b: Figures): Figures {
  return {
    calls: a.calls + b.calls,
    input: addCounts(a.input, b.input),
    output: addCounts(a.output, b.output),
    reasoning: addCounts(a.reasoning, b.reasoning),
    cache_read: addCounts(a.cache_read, b.cache_read),
    cache_write: addCounts(a.cache_write, b.cache_write),
    cost_usd: addCosts(a.cost_usd, b.cost_usd),
    unpriced_calls: a.unpriced_calls + b.unpriced_calls,
  };
}

/** No calls cost nothing, which is not the same as an unknown cost. */
export function sumFigures(rows: readonly Figures[]): Figures {
  return rows.length > 0 ? rows.reduce(addFigures, NO_FIGURES) : { ...NO_FIGURES, cost_usd: 0 };
}

export function promptTokens(figures: Figures): number | null {
  return addCounts(figures.input, figures.cache_read, figures.cache_write);
}

/** Reasoning is part of the output, so it is not added again. */
export function allTokens(figures: Figures): number | null {
  return addCounts(promptTokens(figures), figures.output);
}

/** The share of prompt tokens that came from the cache; null when there were none. */
export function cacheHitShare(figures: Figures): number | null {
  const prompt = promptTokens(figures);
  return prompt ? (figures.cache_read ?? 0) / prompt : null;
}

export const FIGURE_NAMES = [
  "cost",
  "calls",
  "input",
  "output",
  "reasoning",
  "cache_read",
  "cache_write",
  "tokens",
] as const;

export type FigureName = (typeof FIGURE_NAMES)[number];

/** Null for what is unknown. */
export function figureOf(name: FigureName, figures: Figures): number | null {
  if (name === "cost") return figures.cost_usd;
  return name === "tokens" ? allTokens(figures) : figures[name];
}
