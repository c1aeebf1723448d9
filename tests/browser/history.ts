/** Claude Code transcripts written for a test, with figures that are easy to check. */
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";

/** Their list prices for a million output tokens are $20 and $10. */
export const OPUS = "claude-opus-5-6";
export const SONNET = "claude-sonnet-5-6";

export interface Session {
  /** ISO 8601. */
  time: string;
  model: string;
  /** The session's one call has only output tokens. */
  output: number;
  project?: string;
  branch?: string;
  title?: string;
}

/** Returns its id. */
export function writeSession(home: string, session: Session): string {
  const { time, model, output, project = "shop", branch = "main", title } = session;
  const sessionId = randomUUID();
  const lines: object[] = [
    {
      type: "assistant",
      sessionId,
      uuid: randomUUID(),
      requestId: `req_${sessionId}`,
      timestamp: time,
      cwd: `/home/dev/${project}`,
      gitBranch: branch,
      message: {
        id: `msg_${sessionId}`,
        role: "assistant",
        model,
        content: [{ type: "text", text: "Done." }],
        stop_reason: "end_turn",
        usage: { input_tokens: 0, output_tokens: output },
      },
    },
  ];
  if (title) lines.push({ type: "custom-title", customTitle: title, sessionId });

  const folder = path.join(home, ".claude/projects", `-home-dev-${project.replace(/\W/g, "-")}`);
  mkdirSync(folder, { recursive: true });
  const content = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  writeFileSync(path.join(folder, `${sessionId}.jsonl`), content);
  return sessionId;
}
