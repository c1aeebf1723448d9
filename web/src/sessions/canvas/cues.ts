/** Cues for the canvas, from a stored session or from the event stream. */
import type { AgentEvent } from "../../frame/events";
import type { Step, Story } from "../api";
import { hasFailed, threadLabel, toolLabel } from "../facts";
import { text } from "../text";
import type { Actor, AgentState, Cue, Happening } from "./scene";

/** In a replay, no gap lasts longer. */
const LONGEST_GAP_MS = 500;

const STATES_AFTER = new Map<string, AgentState>([
  ["PermissionRequest", "waiting"],
  ["PermissionDenied", "thinking"],
  ["Interrupt", "idle"],
  ["StopFailure", "error"],
]);

export type TimedCue = Cue & {
  /** When it happened. */
  ts: number;
  /** When a replay reaches it. */
  at: number;
};

function noticeOf(event: string, subject: string): Happening | undefined {
  const notices: Record<string, string | undefined> = text.events;
  const isShown = /^(Permission|Task|PostCompact|Interrupt|StopFailure)/.test(event);
  const said = [notices[event] ?? event, subject].filter(Boolean).join(": ");
  const state = STATES_AFTER.get(event);
  return isShown ? { is: "say", speaker: "notice", text: said, state } : undefined;
}

function happeningOf(step: Step): Happening | undefined {
  switch (step.type) {
    case "prompt":
      return { is: "say", speaker: "user", text: step.text, state: "thinking" };
    case "reply":
      return { is: "say", speaker: "agent", text: step.text, state: "thinking" };
    case "thinking":
      return { is: "state", state: "thinking" };
    case "tool":
      return { is: "start", id: step.id, name: toolLabel(step.name), text: step.text };
    case "error":
      return {
        is: "say",
        speaker: "notice",
        text: `${text.types.error}: ${step.text}`,
        state: "error",
      };
    case "injected":
      return { is: "say", speaker: "notice", text: `${text.types.injected}: ${step.text}` };
    case "event":
      return noticeOf(step.name ?? "", step.text);
    default:
      return undefined;
  }
}

export function actorId(session: string, agentId = ""): string {
  return `${session} ${agentId}`;
}

export function actorsOf({ session: { session_id }, threads }: Story): Actor[] {
  return threads.map(({ id, parent = 0 }, thread) => ({
    id: actorId(session_id, id),
    parent: thread > 0 ? actorId(session_id, threads[parent]?.id) : "",
    session: session_id,
    label: threadLabel(threads, thread),
  }));
}

export function cuesOfStory(story: Story): TimedCue[] {
  const actors = actorsOf(story);
  const cues: TimedCue[] = [];
  function add(ts: number, thread: number | undefined, happening?: Happening): void {
    const actor = actors[thread ?? 0];
    if (actor && happening) cues.push({ ...happening, actor, ts, at: 0 });
  }
  for (const step of story.steps) {
    add(step.ts, step.thread, happeningOf(step));
    if (step.type !== "tool" || step.outcome === "running") continue;
    const end: Happening = { is: "end", id: step.id, failed: hasFailed(step), error: step.error };
    add(step.ts + (step.duration_ms ?? 0), step.thread, end);
  }
  for (const { ts, thread, cost_usd } of story.calls)
    add(ts, thread, { is: "spend", dollars: cost_usd });
  const finish = (ts: number, thread: number, state: "idle" | "complete"): void =>
    add(ts, thread, ts > 0 ? { is: "state", state } : undefined);
  for (const { end_ms } of story.turns.slice(0, story.session.live ? -1 : undefined))
    finish(end_ms, 0, "idle");
  story.threads.forEach(({ end_ms }, thread) => {
    if (thread > 0 || !story.session.live) finish(end_ms, thread, "complete");
  });

  cues.sort((a, b) => a.ts - b.ts);
  cues.forEach((cue, index) => {
    const before = cues[index - 1];
    cue.at = before ? before.at + Math.min(cue.ts - before.ts, LONGEST_GAP_MS) : 0;
  });
  return cues;
}

function firstText(...values: unknown[]): string {
  return values.find((value): value is string => typeof value === "string" && value !== "") ?? "";
}

/** A hook gives a tool's input as an object, and a transcript as text. */
function gistOf(input: unknown): string {
  if (typeof input === "object" && input !== null) {
    const { command, cmd, file_path, pattern, ...others } = input as Record<string, unknown>;
    return firstText(command, cmd, file_path, pattern, ...Object.values(others));
  }
  try {
    const parsed: unknown = JSON.parse(firstText(input));
    return typeof parsed === "object" ? gistOf(parsed) : firstText(input);
  } catch {
    return firstText(input);
  }
}

export function happeningOfEvent(event: AgentEvent): Happening | undefined {
  const { hook_event_name: name = "", tool_input, tool_response, error } = event;
  const id = firstText(event.tool_use_id, event.tool_name);
  switch (name) {
    case "UserPromptSubmit":
      return {
        is: "say",
        speaker: "user",
        text: firstText(event.prompt, tool_input),
        state: "thinking",
      };
    case "AssistantMessage":
      return { is: "say", speaker: "agent", text: firstText(tool_response) };
    case "PreToolUse":
      return {
        is: "start",
        id,
        name: toolLabel(firstText(event.tool_name)),
        text: gistOf(tool_input),
      };
    case "PostToolUse":
      return { is: "end", id, failed: false };
    case "PostToolUseFailure":
      return { is: "end", id, failed: true, error: firstText(error, tool_response) };
    case "Thinking":
    case "SubagentStart":
      return { is: "state", state: "thinking" };
    case "SessionStart":
    case "Stop":
      return { is: "state", state: "idle" };
    case "SubagentStop":
    case "SessionEnd":
      return { is: "state", state: "complete" };
    default:
      return noticeOf(name, firstText(gistOf(tool_input), event.task_subject, event.tool_name));
  }
}
