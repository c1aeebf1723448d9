/** GET /api/blame and GET /api/commits. */

export interface Commit {
  commit: string;
  subject: string;
  author: string;
  authored_at: string;
}

export type Doubt = "no_edit" | "ambiguous" | "overwritten" | "no_history";

export interface BlamedLine {
  line: number;
  text: string | null;
  commit: string | null;
  /** A position in the reply's `edits`. */
  edit: number | null;
  reason?: Doubt;
}

export interface BlamedEdit {
  agent: string;
  session: string;
  title: string | null;
  prompt: string | null;
  at: string;
  tool: string;
  hunk: string;
}

export interface BlameReply {
  lines: BlamedLine[];
  edits: BlamedEdit[];
  commits: Commit[];
  git_error?: string;
  text_withheld: boolean;
  partial_edits: number;
  older_edits_left_out: boolean;
}

/** Lines in a row from one hunk, or not known for one reason. */
export interface Block {
  first: BlamedLine;
  lines: BlamedLine[];
}

export function blocksOf(lines: readonly BlamedLine[]): Block[] {
  const blocks: Block[] = [];
  for (const line of lines) {
    const last = blocks.at(-1);
    const { edit, reason } = last?.first ?? {};
    if (last && edit === line.edit && reason === line.reason) {
      last.lines.push(line);
    } else {
      blocks.push({ first: line, lines: [line] });
    }
  }
  return blocks;
}

export interface Spend {
  calls: number;
  cost_usd: number | null;
  unpriced_calls: number;
}

export interface Share extends Spend {
  sessions: (Spend & { session: string; agent: string; title: string })[];
}

export type Shortfall = "uncommitted" | "not_found" | "no_edit" | "no_repository";

export interface CommitsReply {
  commits: (Commit & Share & { project: string; project_root: string })[];
  no_commit: (Share & { reason: Shortfall })[];
  committed: Spend;
  not_committed: Spend;
  total: Spend;
  unreadable: { project_root: string; error: string }[];
  older_edits_left_out: boolean;
}

export function shortId(commit: string): string {
  return commit.slice(0, 8);
}
