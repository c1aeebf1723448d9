/** Files and their histories, from GET /api/overview/files and /api/overview/file. */
import { pathsOf, pathWithin, projectNames } from "../api/overview";
import type { Overview, SessionName } from "../api/overview";
import { groupBy } from "../base/groups";

/** Latest first. */
export interface FilesReply extends Overview {
  limit: number;
  rows: {
    files: string;
    project_root: string | null;
    session_id: string;
    edits: number;
    last_ms: number;
  }[];
}

export interface EditedFile {
  path: string;
  /** The path within its project. */
  name: string;
  project: string;
  edits: number;
  sessions: number;
  last_ms: number;
}

/** An edit may name several files, so `part` is checked for each. Latest first. */
export function filesOf(reply: FilesReply, part: string): EditedFile[] {
  const nameOf = projectNames(reply);
  const touches = reply.rows
    .flatMap((row) => pathsOf(row.files).map((path) => ({ ...row, path })))
    .filter(({ path }) => path.toLowerCase().includes(part.toLowerCase()));
  return [...groupBy(touches, ({ path }) => path)].map(([path, rows]) => {
    const root = rows[0]?.project_root ?? null;
    return {
      path,
      name: pathWithin(path, root),
      project: nameOf(root),
      edits: rows.reduce((sum, { edits }) => sum + edits, 0),
      sessions: new Set(rows.map(({ session_id }) => session_id)).size,
      last_ms: rows[0]?.last_ms ?? 0,
    };
  });
}

interface EditRow {
  session_id: string;
  at_ms: number;
  tool_use_id: string;
  tool_name: string | null;
  project_root: string | null;
  files: string;
  lines_added: number | null;
  lines_removed: number | null;
  patch: string | null;
}

/** Edits come latest first, and prompts earliest first. */
export interface FileReply extends Overview {
  limit: number;
  edits: EditRow[];
  sessions: SessionName[];
  prompts: { session_id: string; at_ms: number; prompt: string }[];
}

export interface Edit extends EditRow {
  /** The lines of the patch that concern the file. */
  lines: string[];
}

export interface Authorship {
  id: string;
  session?: SessionName;
  last_ms: number;
  /** In the order they happened. */
  turns: { prompt?: string; edits: Edit[] }[];
}

/** The line counts of an edit of several files are taken from this file's part of the patch. */
function editOf(row: EditRow, path: string): Edit {
  const headings = pathsOf(row.files).map((each) => `+++ ${each}`);
  const lines: string[] = [];
  let isOurs = headings.length === 1;
  for (const line of (row.patch ?? "").split("\n")) {
    if (headings.includes(line)) isOurs = line === `+++ ${path}`;
    else if (isOurs && line !== "") lines.push(line);
  }
  if (headings.length === 1) return { ...row, lines };
  const count = (sign: string): number | null =>
    lines.length > 0 ? lines.filter((line) => line.startsWith(sign)).length : null;
  return { ...row, lines, lines_added: count("+"), lines_removed: count("-") };
}

/** Each session that changed the file, latest first, with the prompt that led to each edit. */
export function historyOf(reply: FileReply, path: string): Authorship[] {
  const ours = reply.edits.filter(({ files }) => pathsOf(files).includes(path));
  return [...groupBy(ours, ({ session_id }) => session_id)].map(([id, rows]) => {
    const prompts = reply.prompts.filter(({ session_id }) => session_id === id).reverse();
    const edits = rows.map((row) => editOf(row, path)).reverse();
    const turns = groupBy(edits, (edit) => prompts.find(({ at_ms }) => at_ms <= edit.at_ms));
    return {
      id,
      session: reply.sessions.find(({ session_id }) => session_id === id),
      last_ms: rows[0]?.at_ms ?? 0,
      turns: [...turns].map(([asked, made]) => ({ prompt: asked?.prompt, edits: made })),
    };
  });
}
