/** What a reader sees for the value of a key. */
import type { Key, Row } from "../api/usage";
import { isDay } from "../base/calendar";
import { formatPeriod } from "./format";
import { language, text } from "./messages";

/** Product names, the same in every language. */
const AGENTS = new Map([
  ["claude_code", "Claude Code"],
  ["codex", "Codex"],
  ["copilot_cli", "Copilot CLI"],
  ["gemini_cli", "Gemini CLI"],
  ["openclaw", "OpenClaw"],
  ["opencode", "OpenCode"],
  ["otel", "OpenTelemetry"],
]);

export function valueLabel(key: Key, value: string): string {
  if (value === "") return text.notRecorded;
  switch (key) {
    case "agent":
      return AGENTS.get(value) ?? value;
    case "day":
    case "week":
    case "month": {
      const start = key === "month" ? `${value}-01` : value;
      return isDay(start) ? formatPeriod(key, start) : value;
    }
    default:
      return value;
  }
}

export function rowLabel(key: Key, row: Row): string {
  const value = row[key] ?? "";
  if (key !== "session" || value === "") return valueLabel(key, value);
  return row.title?.trim() ? row.title : text.untitled;
}

/** Alphabetical order, with "v9" before "v10". */
export function labelOrder(): (a: string, b: string) => number {
  const collator = new Intl.Collator(language, { numeric: true });
  return (a, b) => collator.compare(a, b);
}
