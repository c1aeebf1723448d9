import type { JSX } from "preact";
import type { Tone } from "../ui/Badge";

const NEARLY = 0.8;

export function toneOf(share: number): Tone {
  if (share >= 1) return "error";
  return share >= NEARLY ? "warning" : "neutral";
}

/** A share of an allowance. The text beside it has the figures. */
export function Meter({ share }: { share: number }): JSX.Element {
  return (
    <span class={`limits-meter ${toneOf(share)}`} aria-hidden="true">
      <span style={{ width: `${100 * Math.min(share, 1)}%` }} />
    </span>
  );
}
