import type { Companion, Report } from "../api/usage";

const FIGURES = [
  "calls",
  "input",
  "output",
  "reasoning",
  "cache_read",
  "cache_write",
  "cost_usd",
  "unpriced_calls",
] as const;
const COMPANIONS: Partial<Record<string, Companion[]>> = {
  project: ["project_root"],
  session: ["title"],
  subagent: ["subagent_type", "subagent_task"],
};

/** A text that a spreadsheet would take for a formula gets an apostrophe before it. */
function cell(value: string | number | null | undefined): string {
  if (typeof value !== "string") return value?.toFixed(9).replace(/\.?0+$/, "") ?? "";
  const inert = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** The columns are named as in the report's JSON. An unknown cost is empty. */
export function csvOf({ query, rows }: Report): string {
  const keys = query.by.flatMap((key) => [key, ...(COMPANIONS[key] ?? [])]);
  const names = [...keys, ...FIGURES];
  const lines = [names, ...rows.map((row) => names.map((name) => cell(row[name])))];
  return lines.map((cells) => `${cells.join(",")}\n`).join("");
}
