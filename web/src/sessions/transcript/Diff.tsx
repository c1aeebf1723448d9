import type { JSX } from "preact";
import { relativePath } from "../facts";

const KINDS = new Map([
  ["+", "added"],
  ["-", "removed"],
  ["@", "hunk"],
]);

/** Unified hunks, under `+++ <path>` lines. */
export function Diff({ patch, cwd = "" }: { patch: string; cwd?: string }): JSX.Element {
  const lines = patch.replace(/\n$/, "").split("\n");
  return (
    <pre class="sessions-diff">
      {lines.map((line, index) => {
        const isPath = line.startsWith("+++ ");
        return (
          <span key={index} data-line={isPath ? "path" : KINDS.get(line.charAt(0))}>
            {isPath ? relativePath(line.slice(4), cwd) : line}
            {"\n"}
          </span>
        );
      })}
    </pre>
  );
}
