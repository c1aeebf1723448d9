import type { JSX } from "preact";

/** A text from the message table, with what stands between backticks set as code. */
export function Prose({ children }: { children: string }): JSX.Element {
  const parts = children.split("`");
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
