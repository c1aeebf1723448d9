/** The daemon's findings: those that stand now, and the log of those it emitted. */
import { fetchSessions, textAt } from "../agents/query";
import { labelled } from "../agents/columns";
import { getJson } from "../api/client";
import { text as now } from "../now/text";

/** Older rows of the log have this name for a change from outside. */
const OLD_KINDS: Record<string, string> = {
  human_modified_during_session: "external_modified_during_session",
};

export interface Finding {
  kind: string;
  severity: string;
  /** `dashboard` when the agent was not told. */
  channel: string;
  evidence: string;
  suggestion: string;
  related_files?: string[] | null;
  session_id: string;
  /** When it was first emitted, and when this time. Both are RFC 3339. */
  ts: string;
  emitted_at?: string;
  title?: string;
}

export function kindLabel(kind: string): string {
  return labelled(now.findings, labelled(OLD_KINDS, kind));
}

export function timeOf(finding: Finding): number {
  return Date.parse(finding.emitted_at ?? finding.ts);
}

/** `list` is the member of the reply that holds them. Each gets its session's title. */
export async function fetchFindings(
  url: string,
  list: "findings" | "anomalies",
  signal: AbortSignal,
): Promise<Finding[]> {
  const findings = (await getJson<Record<typeof list, Finding[]>>(url, signal))[list];
  const ids = findings.map((finding) => finding.session_id);
  const sessions = await fetchSessions(ids, signal);
  return findings.map((each) => ({
    ...each,
    title: textAt(sessions.get(each.session_id), "title"),
  }));
}
