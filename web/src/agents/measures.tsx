/** The figures that a row of a named query gives, each with its name and its format. */
import type { ComponentChildren } from "preact";
import { common } from "../text/common";
import {
  formatAlignedCost,
  formatCompact,
  formatCost,
  formatCostTick,
  formatCount,
} from "../text/format";
import { formatDuration, formatShare } from "../text/format";
import { language } from "../text/language";
import { Cost } from "../ui/Cost";
import { numberAt, shareOf, sumAt, type Row } from "./query";
import { text } from "./text";

export interface Measure {
  label: string;
  /** Null when it is unknown. */
  of: (row: Row) => number | null;
  format: (value: number) => string;
  /** A shorter form, for an axis. */
  formatTick?: (value: number) => string;
  /** Stands in for `format` where a number alone would mislead. */
  show?: (row: Row) => ComponentChildren;
}

export const UNKNOWN = <span class="unknown">–</span>;

export function shown(measure: Measure, row: Row): ComponentChildren {
  if (measure.show) return measure.show(row);
  const value = measure.of(row);
  return value === null ? UNKNOWN : measure.format(value);
}

/** For the ticks of an axis of counts, on which a fraction means nothing. */
function wholeTick(value: number): string {
  return Number.isInteger(value) ? formatCompact(value) : "";
}

export function count(label: string, ...fields: string[]): Measure {
  return { label, of: (row) => sumAt(row, ...fields), format: formatCount, formatTick: wholeTick };
}

/** Sums hold 0, and single calls null, for tokens that the agent did not record. */
function tokens(label: string, ...fields: string[]): Measure {
  function of(row: Row): number | null {
    const sum = sumAt(row, ...fields);
    if (sum > 0) return sum;
    if (!("requests" in row)) return fields.some((name) => row[name] === 0) ? 0 : null;
    const hasPrompts = sumAt(row, "fresh", "cache_read", "cache_write") > 0;
    return !hasPrompts && sumAt(row, "unpriced") > 0 ? null : 0;
  }
  return { ...count(label), of };
}

export function field(label: string, name: string, format: Measure["format"]): Measure {
  return { label, of: (row) => numberAt(row, name), format };
}

const SHARE_TICK = new Intl.NumberFormat(language, {
  style: "percent",
  maximumSignificantDigits: 3,
});

function share(label: string, part: string, ...rest: string[]): Measure {
  const of = (row: Row): number | null => shareOf(sumAt(row, part), sumAt(row, part, ...rest));
  return { label, of, format: formatShare, formatTick: (value) => SHARE_TICK.format(value) };
}

/** A sum of calls of which none has a price is unknown, not nothing. */
function dollarsOf(row: Row): number | null {
  const dollars = sumAt(row, "cost");
  return dollars === 0 && sumAt(row, "unpriced") > 0 ? null : dollars;
}

/** Always four places, so that a column of them lines up. */
const TOKEN_FIELDS = ["fresh", "generated", "cache_read", "cache_write"];
const { figures } = common;
const names = text.measures;

export const COST: Measure = {
  label: figures.cost,
  of: dollarsOf,
  format: formatCost,
  formatTick: formatCostTick,
  show: (row) => <Cost dollars={dollarsOf(row)} unpriced={sumAt(row, "unpriced")} />,
};

/** Of one call or one trace, where cents are too coarse. */
export const FINE_COST: Measure = {
  ...field(figures.cost, "cost", formatAlignedCost),
  show: (row) => {
    const dollars = numberAt(row, "cost") === null ? null : dollarsOf(row);
    if (dollars === null) return <Cost dollars={null} />;
    return `${formatAlignedCost(dollars)}${sumAt(row, "unpriced") > 0 ? "+" : ""}`;
  },
};

export const TOKENS = { ...tokens(figures.tokens, ...TOKEN_FIELDS), format: formatCompact };
export const INPUT = tokens(figures.input, "fresh");
export const OUTPUT = tokens(figures.output, "generated");
export const REASONING = tokens(figures.reasoning, "reasoning");
export const CACHE_READ = tokens(figures.cache_read, "cache_read");
export const CACHE_WRITE = tokens(figures.cache_write, "cache_write");
export const PROMPT = tokens(names.prompt, "prompt_tokens");
export const ROW_TOKENS = field(figures.tokens, "tokens", formatCount);

export const REQUESTS = count(names.requests, "requests");
export const ERRORS = count(names.errors, "errors");
export const ERROR_RATE = share(names.errorRate, "errors", "requests");
export const SUCCESS_RATE = share(names.successRate, "requests", "errors");
export const CACHE_HIT = share(names.cacheHit, "cache_read", "fresh", "cache_write");
export const CACHE_REUSE = share(names.cacheReuse, "cache_read", "cache_write");

export const LATENCY = field(names.latency, "latency", formatDuration);
export const FIRST_TOKEN = field(names.firstToken, "first_token", formatDuration);
export const THROUGHPUT = field(names.throughput, "throughput", formatCompact);
export const DURATION = field(names.duration, "duration_ms", formatDuration);
export const P50 = field("p50", "p50", formatDuration);
export const P95 = field("p95", "p95", formatDuration);
export const TIMES_MEAN = field(names.timesMean, "times_mean", (n) => `${formatCompact(n)}×`);

export const TOOL_CALLS = count(names.toolCalls, "tool_calls");
export const SUCCEEDED = count(names.succeeded, "succeeded");
export const FAILURES = count(names.failures, "failures");
export const TOOL_SUCCESS = share(names.successRate, "succeeded", "failures");
export const TOOL_FAILURE = share(names.failureRate, "failures", "succeeded");
export const SPANS = count(names.spans, "span_count");
export const MESSAGES = count(names.messages, "messages");
