import type { JSX } from "preact";
import { text } from "./text";

const LINE_CLASSES = new Map([
  ["+", "files-added"],
  ["-", "files-removed"],
  ["@", "muted"],
]);

export function Patch({ lines }: { lines: string[] }): JSX.Element {
  return (
    <pre class="files-diff">
      {lines.length === 0 && <span class="muted">{text.noDiff}</span>}
      {lines.map((line, index) => (
        <span key={index} class={LINE_CLASSES.get(line.charAt(0))}>
          {line}
        </span>
      ))}
    </pre>
  );
}
