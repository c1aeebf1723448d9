import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { getJson, urlOf } from "../api/client";
import { projectNames } from "../api/overview";
import { useGrowing } from "../base/useGrowing";
import { sessionHref, type Address } from "../frame/address";
import { filterParameters } from "../frame/filter";
import type { PageProps } from "../frame/page";
import { useLoad } from "../frame/useData";
import { formatAgo, formatCount, formatPastMoment } from "../text/format";
import { sessionLabel } from "../text/labels";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { SessionFacts } from "../ui/SessionFacts";
import { historyOf, type Authorship, type Edit, type FileReply } from "./edits";
import { Patch } from "./Patch";
import { text } from "./text";

const SCREEN_AUTHORS = 8;

function Change(props: { edit: Edit; address: Address; startsOpen: boolean }): JSX.Element {
  const { edit, address } = props;
  const [open, setOpen] = useState(props.startsOpen);
  return (
    <li>
      <div class="files-edit">
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? "down" : "right"} />
          {edit.tool_name}
          {edit.lines_added !== null && (
            <code>
              <span class="tone-good">+{formatCount(edit.lines_added)}</span>{" "}
              <span class="tone-error">-{formatCount(edit.lines_removed ?? 0)}</span>
            </code>
          )}
        </button>
        <a href={sessionHref(address, edit.session_id, edit.at_ms)} title={text.openAt}>
          {formatPastMoment(edit.at_ms)}
        </a>
      </div>
      {open && <Patch lines={edit.lines} />}
    </li>
  );
}

interface AuthorProps {
  author: Authorship;
  project: string;
  address: Address;
  isLatest: boolean;
}

function Author({ author, project, address, isLatest }: AuthorProps): JSX.Element {
  const { id, session, last_ms, turns } = author;
  return (
    <li class="files-author">
      <div class="files-author-head">
        <a class="one-line" href={sessionHref(address, id, last_ms)}>
          <bdi>{sessionLabel(session?.title)}</bdi>
        </a>
        <span class="muted">{formatAgo(last_ms)}</span>
      </div>
      {session && (
        <SessionFacts project={project} branch={session.branch} agent={session.agent_source} />
      )}
      {turns.map(({ prompt, edits }, index) => (
        <div key={index} class="files-turn">
          <blockquote class={prompt ? undefined : "muted"}>{prompt ?? text.noPrompt}</blockquote>
          <ul>
            {edits.map((edit) => (
              <Change
                key={edit.tool_use_id}
                {...{ edit, address }}
                startsOpen={isLatest && edit.at_ms === last_ms}
              />
            ))}
          </ul>
        </div>
      ))}
    </li>
  );
}

export function History({ path, address, filter }: PageProps & { path: string }): JSX.Element {
  const data = useLoad(JSON.stringify([path, filter]), async (signal) => {
    const url = urlOf("/api/overview/file", { ...filterParameters(filter), path });
    const reply = await getJson<FileReply>(url, signal);
    return { reply, authors: historyOf(reply, path) };
  });
  const count = data.value?.authors.length ?? 0;
  const [drawn, list] = useGrowing<HTMLUListElement>(count, SCREEN_AUTHORS);
  return (
    <div class="files-scroll panel-body">
      <Loaded data={data} isEmpty={({ authors }) => authors.length === 0} empty={text.noEdits}>
        {({ reply, authors }) => (
          <>
            <ul ref={list}>
              {authors.slice(0, drawn).map((author, index) => (
                <Author
                  key={author.id}
                  {...{ author, address }}
                  project={projectNames(reply)(author.session?.project_root ?? null)}
                  isLatest={index === 0}
                />
              ))}
            </ul>
            {reply.edits.length === reply.limit && drawn >= count && (
              <p class="files-note">{text.latestOnly(reply.limit)}</p>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
