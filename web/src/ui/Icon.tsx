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
  right: "M6.5 4.5L10 8l-3.5 3.5",
  left: "M9.5 4.5L6 8l3.5 3.5",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.2 3.2L13 4.8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.4 10.4l3.4 3.4",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  bell: "M3 11.5c1-1 1.2-2 1.2-4.7a3.8 3.8 0 0 1 7.6 0c0 2.7.2 3.7 1.2 4.7zM6.8 13.8h2.4",
  clock: `${CIRCLE}M8 4.8V8l2.2 1.4`,
  loop: "M13.2 7A5.3 5.3 0 0 0 3.5 5.2M2.8 9a5.3 5.3 0 0 0 9.7 1.8M3 2.5v3h3M13 13.5v-3h-3",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  branch: "M4.5 2.5v11M11.5 3.5v1.5c0 3-7 2-7 5.5",
  file: "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5",
  folder: "M2 3.5h4l1.5 1.7H14v7.5H2z",
  terminal: "M3 4.5L6.5 8L3 11.5M8.5 11.5H13",
  edit: "M2.5 13.5l.7-3.2l7.8-7.8l2.5 2.5l-7.8 7.8z",
  globe: `${CIRCLE}M1.8 8h12.4M8 1.8c-3.4 3.4-3.4 9 0 12.4M8 1.8c3.4 3.4 3.4 9 0 12.4`,
  plug: "M5.8 2v3M10.2 2v3M3.8 5h8.4v2.3a4.2 4.2 0 0 1-8.4 0zM8 11.5V14",
  bulb: "M6 11c0-1.7-2-2.3-2-5a4 4 0 0 1 8 0c0 2.7-2 3.3-2 5zM6.5 13.8h3",
  box: "M8 1.8l5.5 3v6.4l-5.5 3l-5.5-3V4.8zM2.7 5L8 8l5.3-3M8 8v6",
  play: "M5 3l8 5l-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  expand: "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5L9.5 6.5M2.5 13.5l4-4",
  external: "M9.5 2.5h4v4M13.5 2.5L7.5 8.5M12 9.5v4H2.5V4h4",
  ascending: "M8 12.5v-9M4.5 7L8 3.5L11.5 7",
  descending: "M8 3.5v9M4.5 9L8 12.5L11.5 9",
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  error: `${CIRCLE}M8 5v3.5M8 11v.1`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
