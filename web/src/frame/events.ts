/** The daemon's event stream. The whole page shares one connection. */
import { useEffect, useRef } from "preact/hooks";
import { withKey } from "../api/key";

/** A hook's payload, or what a transcript implies. Agents add members of their own. */
export interface AgentEvent {
  session_id?: string;
  hook_event_name?: string;
  tool_name?: string;
  tool_use_id?: string;
  agent_id?: string;
  agent_type?: string;
  [member: string]: unknown;
}

const listeners = new Set<(event: AgentEvent) => void>();
const openListeners = new Set<() => void>();

/** Calls `listener` whenever the stream opens, since what came before that was missed. */
export function onStreamOpen(listener: () => void): () => void {
  openListeners.add(listener);
  return () => openListeners.delete(listener);
}

/** Returns a function that ends the subscription. */
export function onEvent(listener: (event: AgentEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Calls the latest `listener` for each event, while the page is visible. */
export function useEvents(listener: (event: AgentEvent) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useEffect(() => onEvent((event) => latest.current(event)), []);
}

/** For the frame. Returns a function that closes the connection. */
export function openStream(): () => void {
  const source = new EventSource(withKey("/api/hooks/stream"));
  source.onopen = () => {
    for (const listener of openListeners) listener();
  };
  source.onmessage = ({ data }: MessageEvent<string>) => {
    const event = JSON.parse(data) as AgentEvent;
    for (const listener of listeners) listener(event);
  };
  return () => source.close();
}
