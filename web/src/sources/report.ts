/** GET /api/doctor. docs/reference/doctor.md describes each member. */

export type Status = "ok" | "warn" | "fail";
export const CONNECTIONS = ["hooks", "otlp", "mcp", "skills"] as const;

export interface Connection {
  state: "ok" | "absent" | "stale" | "foreign" | "unreadable" | "unsupported";
  path?: string;
  target?: string;
  detail?: string;
  last_heard?: string;
  untrusted?: number;
}

export interface Files {
  folders: string[];
  found: number;
  pending?: number;
  unreadable?: number;
  skipped_lines?: number;
  last_written?: string;
}

export interface AgentReport extends Record<(typeof CONNECTIONS)[number], Connection> {
  agent: string;
  title: string;
  found: boolean;
  status: Status;
  files?: Files;
}

export interface Problem {
  level: "fail" | "warn" | "info";
  check: string;
  agent?: string;
  message: string;
  fix?: string;
  advice?: string;
}

export interface Report {
  status: Status;
  checked_at: string;
  daemon: { version: string; data_dir: string };
  store: { ready: boolean; engine?: string; engine_reason?: string; queued_rows?: number };
  disk: { data_bytes?: number; free_bytes?: number };
  intake: Partial<
    Record<"spooled_hooks" | "dropped" | "rejected_otlp_requests" | "skipped_lines", number>
  >;
  agents: AgentReport[];
  problems: Problem[];
}
