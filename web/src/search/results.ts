/** Everything that a query finds: pages, projects, files, and sessions by title or by text. */
import { filesOf, type FilesReply } from "../files/edits";
import { pageHref, sessionHref, withoutFilters, type Address } from "../frame/address";
import type { Pages } from "../frame/page";
import { text as frame } from "../frame/text";
import { useData } from "../frame/useData";
import { formatAgo } from "../text/format";
import { sessionLabel } from "../text/labels";
import { text } from "./text";

const MOST_SESSIONS = 50;
const MOST_OF_A_KIND = 4;
const MOST_TITLES = 8;

interface SearchReply {
  has_more: boolean;
  sessions: {
    session_id: string;
    title?: string;
    project?: string;
    last_activity_at: string;
    hit_count: number;
    snippets: { ts: string; text: string }[];
  }[];
}

interface TitlesReply {
  sessions: { session_id: string; title: string | null; project: string | null; last_ms: number }[];
}

export interface Result {
  group: "pages" | "projects" | "files" | "sessions";
  label: string;
  note?: string;
  snippet?: string;
  href: string;
}

export interface Results {
  results: Result[];
  loading: boolean;
  hasMore: boolean;
  error?: string;
}

function noteOf(...parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

function sessionResults(address: Address, found?: SearchReply, titled?: TitlesReply): Result[] {
  const byText = (found?.sessions ?? []).map((session) => {
    const [hit] = session.snippets;
    const age = formatAgo(Date.parse(session.last_activity_at));
    return {
      id: session.session_id,
      label: sessionLabel(session.title),
      note: noteOf(session.project, text.hits(session.hit_count), age),
      snippet: hit?.text,
      href: sessionHref(address, session.session_id, hit && Date.parse(hit.ts)),
    };
  });
  const byTitle = (titled?.sessions ?? [])
    .filter(({ session_id }) => !byText.some(({ id }) => id === session_id))
    .map(({ session_id, title, project, last_ms }) => ({
      label: sessionLabel(title),
      note: noteOf(project, formatAgo(last_ms)),
      href: sessionHref(address, session_id),
    }));
  return [...byText, ...byTitle].map((result) => ({ ...result, group: "sessions" }));
}

/** It looks through all time and all projects, whatever the filter bar says. */
export function useResults(query: string, pages: Pages, here: Address): Results {
  const address = withoutFilters(here);
  const ask = (path: string): string | undefined => (query === "" ? undefined : path);
  const found = useData<SearchReply>(ask("/api/search"), {
    parameters: { query, since_min: "all", limit: MOST_SESSIONS, snippet_limit: 1 },
    live: false,
  });
  const titled = useData<TitlesReply>(ask("/api/sessions"), {
    parameters: { q: query, limit: MOST_TITLES, flat: 1 },
    live: false,
  });
  const edited = useData<FilesReply>(ask("/api/overview/files"), {
    parameters: { q: query },
    live: false,
  });
  const current = <T>(data: { value?: T; loading: boolean }): T | undefined =>
    data.loading ? undefined : data.value;
  const files = current(edited);
  const matches = ({ label }: Result): boolean => label.toLowerCase().includes(query.toLowerCase());

  const pageResults = pages.map(({ id }): Result => ({
    group: "pages",
    label: frame.pages[id],
    href: pageHref(here, id),
  }));
  const projectResults = (files?.projects ?? []).map(([, project]): Result => ({
    group: "projects",
    label: project,
    href: pageHref(address, "sessions", { project }),
  }));
  const fileResults = (files ? filesOf(files, query) : []).map(
    ({ path, name, project, last_ms }): Result => ({
      group: "files",
      label: name,
      note: noteOf(project, formatAgo(last_ms)),
      href: pageHref(address, "files", { path, q: query }),
    }),
  );
  const isPath = query.includes("/");
  return {
    results: [
      ...pageResults.filter(matches),
      ...projectResults.filter(matches).slice(0, MOST_OF_A_KIND),
      ...fileResults.filter((file) => isPath || matches(file)).slice(0, MOST_OF_A_KIND),
      ...sessionResults(address, current(found), current(titled)),
    ],
    loading: found.loading || titled.loading || edited.loading,
    hasMore: current(found)?.has_more ?? false,
    error: found.error ?? titled.error ?? edited.error,
  };
}
