import type { JSX } from "preact";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  light:
    "M8 5.25a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1" +
    "M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  dark: "M13.5 9.5A5.75 5.75 0 1 1 6.5 2.5a5.2 5.2 0 0 0 7 7z",
  system: "M2 3h12v8H2zM5.5 13.75h5M8 11v2.5",
  down: "M4.5 6.5L8 10l3.5-3.5",
  ascending: "M8 12.5v-9M4.5 7L8 3.5L11.5 7",
  descending: "M8 3.5v9M4.5 9L8 12.5L11.5 9",
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  error: `${CIRCLE}M8 5v3.5M8 11v.1`,
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
