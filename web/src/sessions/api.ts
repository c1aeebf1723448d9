/** The replies of the session routes. docs/reference/sessions.md describes them. */
import type { Figures } from "../api/usage";

interface Work extends Figures {
  failed_calls: number;
  tool_calls: number;
  failed_tool_calls: number;
}

export interface Session extends Work {
  session_id: string;
  agent: string;
  title: string;
  parent_session_id?: string;
  state: "running" | "waiting" | "idle" | "ended";
  live: boolean;
  project: string;
  cwd: string;
  branch: string;
  start_ms: number;
  last_ms: number;
  subagents: number;
}

export interface SessionList {
  sessions: (Session & { children: Session[] })[];
  /** Of all pages, without children. */
  count: number;
  total: Work & { sessions: number; subagents: number; duration_ms: number };
}

export type StepType =
  "prompt" | "reply" | "thinking" | "context" | "tool" | "script" | "injected" | "event" | "error";

export type ToolKind = "read" | "edit" | "shell" | "search" | "web" | "agent" | "mcp" | "other";

export interface Step {
  id: string;
  ts: number;
  type: StepType;
  turn: number;
  /** Absent on the main thread. */
  thread?: number;
  name?: string;
  text: string;
  cut?: boolean;
  quiet?: boolean;
  kind?: ToolKind;
  outcome?: "running" | "ok" | "failed" | "interrupted" | "denied";
  error?: string;
  exit_code?: number;
  duration_ms?: number;
  lines_added?: number;
  lines_removed?: number;
}

export interface WholeStep extends Step {
  result_bytes?: number;
  command?: string;
  input?: string;
  result?: string;
  patch?: string;
}

export interface Call {
  ts: number;
  turn: number;
  thread?: number;
  model: string;
  purpose: string;
  status: string;
  input?: number;
  output?: number;
  cache_read?: number;
  cache_write?: number;
  cost_usd?: number;
  context?: number;
  window?: number;
  duration_ms?: number;
  ttft_ms?: number;
  cache_miss?: { tokens: number; cost_usd: number; idle_ms: number; new_model: boolean };
}

/** A turn, whose id is its prompt's, or a thread. The first of each has no id. */
export interface Part extends Work {
  id: string;
  name: string;
  type?: string;
  parent?: number;
  launcher?: string;
  start_ms: number;
  end_ms: number;
}

export const COST_KINDS = ["cache_read", "cache_write", "input", "output", "other"] as const;
export const TEXT_SOURCES = [
  "system",
  "user",
  "replies",
  "tools",
  "reasoning",
  "subagents",
] as const;

export interface Story {
  /** It has only the newest steps of a long session, and nothing that follows from them. */
  preview?: boolean;
  session: Session;
  resume?: string;
  related: { session_id: string; title: string; is: "parent" | "fork" }[];
  models: (Figures & { model: string })[];
  cost_by_kind: Record<(typeof COST_KINDS)[number], number>;
  text_tokens: Record<(typeof TEXT_SOURCES)[number], number>;
  files: { path: string; reads: number; edits: number }[];
  turns: Part[];
  threads: Part[];
  calls: Call[];
  steps: Step[];
}

export interface Span {
  trace_id: string;
  span_id: string;
  parent_id: string | null;
  name: string;
  start_ms: number;
  duration_ms: number;
  failed: number;
  is_permission: number;
  operation: string | null;
  tool: string | null;
  tool_use_id: string | null;
  model: string | null;
}

export interface Spans {
  spans: Span[];
  limit: number;
}

export interface Anomaly {
  session_id: string;
  kind: string;
  severity: string;
  evidence: string;
  suggestion: string;
  ts: string;
}

/** The parameters that name a session. */
export function named(session: Session): { id: string; agent: string } {
  return { id: session.session_id, agent: session.agent };
}
