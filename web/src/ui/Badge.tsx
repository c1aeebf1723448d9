import type { ComponentChildren, JSX } from "preact";

export type Tone = "neutral" | "accent" | "good" | "warning" | "error";

export function Badge(props: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge tone-${props.tone ?? "neutral"}`}>{props.children}</span>;
}
