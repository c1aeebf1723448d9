/** What a reader sees for the value of a key. */
import type { Key, Row } from "../api/usage";
import { isDay } from "../base/calendar";
import { formatPeriod } from "./format";
import { common } from "./common";
import { language } from "./language";

/** Product names, the same in every language. */
const AGENTS = new Map([
  ["claude_code", "Claude Code"],
  ["codex", "Codex"],
  ["copilot_cli", "Copilot CLI"],
  ["gemini_cli", "Gemini CLI"],
  ["openclaw", "OpenClaw"],
  ["opencode", "OpenCode"],
  ["pi", "Pi"],
  ["cursor", "Cursor"],
  ["vscode", "VS Code"],
  ["zed", "Zed"],
  ["devin", "Devin"],
  ["antigravity", "Antigravity"],
  ["goose", "Goose"],
  ["otel", "OpenTelemetry"],
]);

export function agentLabel(source: string): string {
  return AGENTS.get(source) ?? source;
}

/** A session goes by its title, never by its id. */
export function sessionLabel(title: string | null | undefined): string {
  return title?.trim() ? title : common.untitled;
}

export function valueLabel(key: Key, value: string): string {
  if (value === "") return key === "subagent" ? common.mainAgent : common.notRecorded;
  switch (key) {
    case "purpose":
      return new Map(Object.entries(common.purposes)).get(value) ?? value;
    case "agent":
      return agentLabel(value);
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
  const work = [row.subagent_type, row.subagent_task].filter(Boolean).join(": ");
  if (key === "subagent" && work) return work;
  if (key !== "session" || value === "") return valueLabel(key, value);
  return sessionLabel(row.title);
}

/** Alphabetical order, with "v9" before "v10". */
export function labelOrder(): (a: string, b: string) => number {
  const collator = new Intl.Collator(language, { numeric: true });
  return (a, b) => collator.compare(a, b);
}
