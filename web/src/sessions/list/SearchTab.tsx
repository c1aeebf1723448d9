import type { JSX } from "preact";
import { getJson, urlOf } from "../../api/client";
import { MINUTE_MS } from "../../base/calendar";
import type { Address } from "../../frame/address";
import type { Filter } from "../../frame/filter";
import { replaceOptions } from "../../frame/navigation";
import type { PageProps } from "../../frame/page";
import { intervalOf } from "../../frame/ranges";
import { useLoad } from "../../frame/useData";
import { formatPastMoment } from "../../text/format";
import { agentLabel, sessionLabel } from "../../text/labels";
import { Blank } from "../../ui/Blank";
import { Loaded } from "../../ui/Loaded";
import { toolLabel } from "../facts";
import { openHref } from "../links";
import { Marked } from "../Marked";
import { SearchField } from "../SearchField";
import { text } from "../text";

const MOST_SESSIONS = 50;

interface Found {
  session_id: string;
  agent_source?: string;
  title?: string;
  project?: string;
  snippets: { ts: string; message_type: string; tool_name?: string; text: string }[];
}

interface Results {
  query: string;
  sessions: Found[];
  has_more: boolean;
}

/** The route looks back from now, so what follows a range's end is dropped here. */
async function search(query: string, filter: Filter, signal: AbortSignal): Promise<Results> {
  const { from, to = Infinity } = intervalOf(filter.range);
  const url = urlOf("/api/search", {
    query,
    limit: MOST_SESSIONS,
    since_min: from === undefined ? "all" : Math.ceil((Date.now() - from) / MINUTE_MS),
    project: filter.project,
    agent_source: filter.agent,
  });
  const results = await getJson<Results>(url, signal);
  const sessions = results.sessions
    .map((found) => ({
      ...found,
      snippets: found.snippets.filter(({ ts }) => Date.parse(ts) < to),
    }))
    .filter(({ snippets }) => snippets.length > 0);
  return { ...results, sessions };
}

function authorOf({ message_type, tool_name }: Found["snippets"][number]): string {
  const authors: Record<string, string | undefined> = {
    user: text.types.prompt,
    assistant: text.types.reply,
    thinking: text.types.thinking,
    title: text.title,
  };
  return authors[message_type] ?? toolLabel(tool_name ?? text.types.tool);
}

function Hits(props: { address: Address; found: Found; term: string }): JSX.Element {
  const { address, found, term } = props;
  return (
    <li class="sessions-found">
      <p>
        <strong class="one-line">{sessionLabel(found.title)}</strong>
        <span class="muted one-line">
          {[found.project, agentLabel(found.agent_source ?? "")].filter(Boolean).join(" · ")}
        </span>
      </p>
      {found.snippets.map((snippet, index) => {
        const at = String(Date.parse(snippet.ts));
        const isOpen = address.id === found.session_id && address.options.at === at;
        return (
          <a
            key={index}
            href={openHref(address, found.session_id, { at, view: "" })}
            aria-current={isOpen ? "true" : undefined}
          >
            <small class="one-line">
              {authorOf(snippet)} · {formatPastMoment(Number(at))}
            </small>
            <bdi>
              <Marked term={term}>{snippet.text}</Marked>
            </bdi>
          </a>
        );
      })}
    </li>
  );
}

export function SearchTab({ address, filter }: PageProps): JSX.Element {
  const query = (address.options.q ?? "").trim();
  const key = query === "" ? undefined : JSON.stringify([query, filter]);
  const results = useLoad(key, (signal) => search(query, filter, signal), false);
  return (
    <>
      <div class="sessions-controls">
        <SearchField
          label={text.searchAll}
          value={address.options.q ?? ""}
          onChange={(q) => replaceOptions({ q })}
        />
      </div>
      {key === undefined ? (
        <Blank>{text.searchLead}</Blank>
      ) : (
        <Loaded data={results} isEmpty={({ sessions }) => !sessions.length} empty={text.noHits}>
          {({ sessions, has_more, query: term }) => (
            <div class="sessions-scroll">
              <ul aria-label={text.hits}>
                {sessions.map((found) => (
                  <Hits key={found.session_id} address={address} found={found} term={term} />
                ))}
              </ul>
              {has_more && <p class="sessions-note">{text.moreHits}</p>}
            </div>
          )}
        </Loaded>
      )}
    </>
  );
}
