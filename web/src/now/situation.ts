/** What each session is doing and what needs its user, from GET /api/overview/now. */
import { evidenceOf } from "../anomalies/wording";
import { pathsOf, pathWithin, projectNames } from "../api/overview";
import type { Overview, SessionName } from "../api/overview";
import { HOUR_MS, MINUTE_MS } from "../base/calendar";
import { groupBy } from "../base/groups";

/** An agent that is killed says nothing, so a silent session stops counting after these. */
const RUNNING_MS = 10 * MINUTE_MS;
const WAITING_MS = 2 * HOUR_MS;
const ERROR_MS = HOUR_MS;
const SHORT_CACHE_MS = 5 * MINUTE_MS;
const LATEST_SESSIONS = 8;
const LOOPS = ["repeated_failed_build", "test_stuck"];

export interface SessionRow extends SessionName {
  cwd: string | null;
  state: string | null;
  start_ms: number;
  last_ms: number;
  cost_usd: number | null;
  unpriced_calls: number;
  failed_tool_calls: number;
}

interface Timed {
  session_id: string;
  at_ms: number;
}

export interface CallRow extends Timed {
  status: string;
  model: string | null;
  context_tokens: number | null;
  context_window: number | null;
  error: string | null;
  cache_write_tokens?: number | null;
  cache_write_1h_tokens?: number | null;
}

export interface ToolRow extends Timed {
  agent_id: string | null;
  tool_name: string | null;
  kind: string;
  outcome: string;
  files: string | null;
  command: string | null;
}

export interface EventRow extends Timed {
  agent_id: string | null;
  event_type: string;
  tool_name: string | null;
  tool_input: string | null;
  tool_file_path: string | null;
  tool_command_prefix: string | null;
  metadata: string | null;
}

/** Sessions come latest first, and the rest earliest first. */
export interface NowReply extends Overview {
  sessions: SessionRow[];
  calls: CallRow[];
  tools: ToolRow[];
  events: EventRow[];
}

export interface Finding {
  kind: string;
  severity: string;
  evidence: string;
  session_id: string;
  ts: string | number;
}

export interface Session extends SessionRow {
  project: string;
  model?: string | null;
  context?: { used: number; window?: number };
  /** When its prompt cache expires, by the daemon's clock. */
  cachedUntil?: number;
  /** The tool that is running. Without one, the model is at work. */
  action?: { kind: string; tool: string; target: string };
}

export interface Need {
  /** The same for as long as it stands. */
  key: string;
  /** "permission", "error", or a finding's kind. */
  kind: string;
  /** The agent cannot go on by itself, or is getting nowhere. */
  isUrgent: boolean;
  session: Session;
  since: number;
  tool?: string;
  detail: string;
}

export interface Situation {
  /** How far the daemon's clock is ahead of the browser's. */
  skew: number;
  /** When any agent last did anything. */
  newest?: number;
  needs: Need[];
  running: Session[];
  latest: Session[];
}

/** A stored text may have been cut short, and then has no members. */
function member(json: string | null | undefined, ...names: string[]): unknown {
  try {
    const step = (value: unknown, name: string): unknown =>
      (value as Record<string, unknown> | undefined)?.[name];
    return names.reduce(step, JSON.parse(json ?? "{}"));
  } catch {
    return undefined;
  }
}

function firstText(...values: unknown[]): string {
  return values.find((value): value is string => typeof value === "string" && value !== "") ?? "";
}

interface Traces {
  calls: CallRow[];
  tools: ToolRow[];
  events: EventRow[];
}

/** Only Anthropic's cache has a fixed life, and only a call that wrote to it says which. */
function cacheEnd(call: CallRow | undefined): number | undefined {
  if (!call?.cache_write_tokens || !call.model?.includes("claude")) return undefined;
  return call.at_ms + (call.cache_write_1h_tokens ? HOUR_MS : SHORT_CACHE_MS);
}

function describe(row: SessionRow, project: string, { calls, tools, events }: Traces): Session {
  const call = calls.find(({ status }) => status !== "error");
  const told = events.map(({ metadata }) =>
    member(metadata, "context_window", "context_window_size"),
  );
  const window = call?.context_window ?? told.filter((size) => typeof size === "number").at(-1);
  const tool = tools.filter(({ outcome }) => outcome === "running").at(-1);
  const paths = pathsOf(tool?.files ?? null).map((path) => pathWithin(path, row.cwd));
  return {
    ...row,
    project,
    model: call?.model,
    context: call?.context_tokens ? { used: call.context_tokens, window } : undefined,
    cachedUntil: cacheEnd(call),
    action: tool && {
      kind: tool.kind,
      tool: tool.tool_name ?? "",
      target: firstText(tool.command, paths.join(", ")),
    },
  };
}

function permission(session: Session, { tools, events }: Traces): Omit<Need, "key"> | undefined {
  const asked = events.find(({ event_type }) => event_type === "PermissionRequest");
  // Another thread's work makes the session "running", while the thread that asked still waits.
  const isHeld = (tool: ToolRow): boolean =>
    (tool.agent_id ?? "") === (asked?.agent_id ?? "") &&
    tool.outcome === "running" &&
    tool.tool_name === asked?.tool_name &&
    tool.at_ms <= asked.at_ms;
  const waits = session.state === "waiting" || (session.state === "running" && tools.some(isHeld));
  if (!waits) return undefined;
  const input = asked?.tool_input;
  const path = pathWithin(asked?.tool_file_path ?? "", session.cwd);
  return {
    kind: "permission",
    isUrgent: true,
    session,
    since: asked?.at_ms ?? session.last_ms,
    tool: asked?.tool_name ?? undefined,
    detail: firstText(member(input, "command"), asked?.tool_command_prefix, path, input),
  };
}

/** The last thing that the model's API did was to fail, and the user has not tried again. */
function apiError(session: Session, { calls, events }: Traces): Omit<Need, "key"> | undefined {
  const failed = calls.find(({ status }) => status === "error");
  const stopped = events.find(({ event_type }) => event_type === "StopFailure");
  const since = Math.max(failed?.at_ms ?? 0, stopped?.at_ms ?? 0);
  const resumptions = [
    ...calls.filter((call) => call !== failed),
    ...events.filter(({ event_type }) => event_type === "UserPromptSubmit"),
  ];
  if (since === 0 || resumptions.some(({ at_ms }) => at_ms > since)) return undefined;
  const told = ["last_assistant_message", "error"].map((name) => member(stopped?.metadata, name));
  const detail = firstText(failed?.at_ms === since && failed.error, ...told, failed?.error);
  return { kind: "error", isUrgent: true, session, since, detail };
}

function needsOf(session: Session, traces: Traces, findings: Finding[], now: number): Need[] {
  if (session.state === "ended" || now - session.last_ms > WAITING_MS) return [];
  const error = apiError(session, traces);
  const blocks = [permission(session, traces), error && now - error.since < ERROR_MS && error];
  const id = session.session_id;
  return [
    ...blocks.flatMap((need) => (need ? { ...need, key: `${id} ${need.kind} ${need.since}` } : [])),
    ...findings.map(({ kind, severity, evidence, ts }, index) => ({
      key: `${id} ${kind} ${findings.slice(0, index).filter((each) => each.kind === kind).length}`,
      kind,
      isUrgent: severity === "high" || LOOPS.includes(kind),
      session,
      since: new Date(ts).getTime(),
      detail: evidenceOf({
        kind,
        evidence: session.cwd ? evidence.replaceAll(`${session.cwd}/`, "") : evidence,
      }),
    })),
  ];
}

function rank({ kind, isUrgent }: Need): number {
  if (kind === "permission") return 0;
  return isUrgent ? 1 : 2;
}

export function situationOf(reply: NowReply, findings: readonly Finding[]): Situation {
  const now = reply.now_ms;
  const nameOf = projectNames(reply);
  const bySession = <T extends { session_id: string }>(rows: readonly T[]) => {
    const groups = groupBy(rows, (row) => row.session_id);
    return (row: SessionRow): T[] => groups.get(row.session_id) ?? [];
  };
  const [calls, tools] = [bySession(reply.calls), bySession(reply.tools)];
  const [events, found] = [bySession(reply.events), bySession(findings)];

  const situation: Situation = { skew: now - Date.now(), needs: [], running: [], latest: [] };
  situation.newest = reply.sessions[0]?.last_ms;
  for (const row of reply.sessions) {
    const traces = { calls: calls(row), tools: tools(row), events: events(row) };
    const session = describe(row, nameOf(row.project_root), traces);
    const needs = needsOf(session, traces, found(row), now);
    const waits = needs.some(({ kind }) => kind === "permission");
    situation.needs.push(...needs);
    if (waits) situation.running.push({ ...session, state: "waiting" });
    else if (row.state === "running" && now - row.last_ms < RUNNING_MS)
      situation.running.push(session);
    else if (situation.latest.length < LATEST_SESSIONS) situation.latest.push(session);
  }
  situation.needs.sort((a, b) => rank(a) - rank(b) || a.since - b.since);
  // By their start, so that rows keep their places while the agents take turns.
  situation.running.sort((a, b) => b.start_ms - a.start_ms);
  return situation;
}
