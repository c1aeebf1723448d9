/** /api/evaluate and /api/insights. Only a click may call what posts to the first. */
import { useState } from "preact/hooks";
import { getJson, messageOf, postJson } from "../api/client";
import { language } from "../text/language";
import type { Prompt, Report } from "./report";
import type { text } from "./text";

const SAMPLE_CHARACTERS = 200;
const HISTORY_LENGTH = 50;

export type Reviewer = { available: false } | { available: true; model: string; base_url: string };

export interface Review {
  reasoning: string;
  points: Record<keyof typeof text.review.parts, { score: number; awarded: string[] }>;
  total: number;
  suggestions: string[];
  rewrite: string;
  model: string;
}

/** Any program may have saved one, so each part may be missing. */
export interface Habit {
  issue?: string;
  frequency?: string;
  suggestion?: string;
  explanation?: string;
  /** Places in the sample, from 1. */
  examples?: number[];
}

export interface Insight {
  summary: string;
  top_tip: string;
  model: string;
  patterns: Habit[];
  sample_prompts: { content?: string; score?: number }[];
  sample_size: number;
  total_prompts: number;
  avg_score: number;
  time_range: string;
}

export interface SavedInsight {
  insight_id: string;
  ts: number;
}

export function reviewPrompt(prompt: Prompt): Promise<Review> {
  const {
    turns,
    tool_calls,
    tool_failures,
    total_tokens,
    tools_used,
    exploration_ratio,
    patterns,
  } = prompt;
  const tool_summary = `${tool_calls} calls, ${tool_failures} failed`;
  const context = {
    turns,
    tool_failures,
    total_tokens,
    tools_used,
    tool_summary,
    exploration_ratio,
    patterns,
  };
  return postJson("/api/evaluate", { prompt: prompt.content, context, lang: language });
}

export async function reviewSample(
  report: Report,
  sample: Prompt[],
  range: string,
): Promise<Insight> {
  const totals = { total_prompts: report.count, avg_score: Math.round(report.avg_score) };
  const prompts = sample.map(({ content, score, turns, total_tokens }) => ({
    content: Array.from(content).slice(0, SAMPLE_CHARACTERS).join(""),
    score,
    turns,
    cost_tokens: total_tokens,
  }));
  const said = await postJson<Insight>("/api/evaluate/summary", {
    prompts,
    ...totals,
    lang: language,
  });
  const sample_prompts = prompts.map(({ content, score }) => ({ content, score }));
  return { ...said, ...totals, sample_prompts, sample_size: sample.length, time_range: range };
}

/** Resolves to its id. */
export async function saveInsight(insight: Insight): Promise<string> {
  return (await postJson<SavedInsight>("/api/insights", insight)).insight_id;
}

interface Envelope {
  output: [{ records: { schema: { column_schemas: { name: string }[] }; rows: unknown[][] } }];
}

async function getRows<T>(url: string, signal: AbortSignal): Promise<T[]> {
  const { schema, rows } = (await getJson<Envelope>(url, signal)).output[0].records;
  const names = schema.column_schemas.map(({ name }) => name);
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])) as T);
}

export function loadHistory(signal: AbortSignal): Promise<SavedInsight[]> {
  return getRows(`/api/insights?limit=${HISTORY_LENGTH}`, signal);
}

function objectsIn<T>(json: unknown): T[] {
  const list: unknown = typeof json === "string" && json !== "" ? JSON.parse(json) : [];
  return Array.isArray(list) ? (list.filter((item) => item instanceof Object) as T[]) : [];
}

/** None, if it has expired. */
export async function loadInsight(id: string, signal: AbortSignal): Promise<Insight[]> {
  const rows = await getRows<Insight>(`/api/insights/${encodeURIComponent(id)}`, signal);
  return rows.map((row) => ({
    ...row,
    patterns: objectsIn(row.patterns),
    sample_prompts: objectsIn(row.sample_prompts),
  }));
}

export interface Asking {
  busy: boolean;
  error?: string;
  /** Does nothing while it is busy. */
  start: () => void;
}

export function useAsking(ask: () => Promise<unknown>): Asking {
  const [state, setState] = useState<Omit<Asking, "start">>({ busy: false });
  function start(): void {
    if (state.busy) return;
    setState({ busy: true });
    ask().then(
      () => setState({ busy: false }),
      (failure: unknown) => setState({ busy: false, error: messageOf(failure) }),
    );
  }
  return { ...state, start };
}
