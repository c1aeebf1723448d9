/** What the replies of GET /api/overview/* have in common. */

export interface Overview {
  /** The daemon's clock. */
  now_ms: number;
  projects: [root: string, name: string][];
}

export interface SessionName {
  session_id: string;
  agent_source: string;
  title: string | null;
  project_root: string | null;
  branch: string | null;
}

/** Gives a project's name for its root, and "" for none. */
export function projectNames({ projects }: Overview): (root: string | null) => string {
  const names = new Map(projects);
  return (root) => names.get(root ?? "") ?? "";
}

/** The column `files`, a JSON array. */
export function pathsOf(files: string | null): string[] {
  try {
    return JSON.parse(files ?? "[]") as string[];
  } catch {
    return [];
  }
}

/** A path without the folder that holds it, if it does. */
export function pathWithin(path: string, folder: string | null): string {
  const isWithin = folder && path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  return isWithin ? path.slice(folder.length + 1) : path;
}
