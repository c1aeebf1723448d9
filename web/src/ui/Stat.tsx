import type { ComponentChildren, JSX } from "preact";

interface StatProps {
  label: string;
  note?: ComponentChildren;
  tone?: "good" | "warning" | "error";
  children: ComponentChildren;
}

export function Stat({ label, note, tone, children }: StatProps): JSX.Element {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd class={`stat-value ${tone ? `tone-${tone}` : ""}`}>{children}</dd>
      {note && <dd class="stat-note">{note}</dd>}
    </div>
  );
}

interface StatsProps {
  small?: boolean;
  children: ComponentChildren;
}

/** A row of <Stat>. Put it in a <Panel>, or in an element of the class `panel`. */
export function Stats({ small, children }: StatsProps): JSX.Element {
  return <dl class={small ? "stats small" : "stats"}>{children}</dl>;
}
