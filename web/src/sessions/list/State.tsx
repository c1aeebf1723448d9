import type { JSX } from "preact";
import type { Session } from "../api";
import { text } from "../text";

/** A session that fell silent in the middle of its work is no longer called running. */
export function stateOf({ state, live }: Session): keyof typeof text.states {
  return live || state === "idle" || state === "ended" ? state : "silent";
}

export function StateDot({ session }: { session: Session }): JSX.Element {
  const state = stateOf(session);
  const label = text.states[state];
  return (
    <span class="sessions-dot" data-state={state} role="img" aria-label={label} title={label} />
  );
}
