import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { sessionHref, type Address } from "../../frame/address";
import { useData } from "../../frame/useData";
import { formatPastMoment } from "../../text/format";
import { agentLabel, sessionLabel } from "../../text/labels";
import { Loaded } from "../../ui/Loaded";
import { Patch } from "../Patch";
import { text as filesText } from "../text";
import "./blame.css";
import { blocksOf, shortId, type BlameReply, type Block } from "./replies";
import { text } from "./text";

const PAGE_LINES = 1000;

interface BlockProps {
  block: Block;
  reply: BlameReply;
  address: Address;
}

function Evidence({ block: { first, lines }, reply, address }: BlockProps): JSX.Element {
  const edit = reply.edits[first.edit ?? -1];
  const ids = new Set(lines.map(({ commit }) => commit));
  const commits = reply.commits.filter(({ commit }) => ids.has(commit));
  return (
    <div class="blame-evidence">
      {edit ? (
        <>
          <a
            href={sessionHref(address, edit.session, Date.parse(edit.at))}
            title={filesText.openAt}
          >
            <bdi>{sessionLabel(edit.title)}</bdi>
          </a>
          <blockquote>{edit.prompt ?? filesText.noPrompt}</blockquote>
          <p class="muted">
            {edit.tool} · {formatPastMoment(Date.parse(edit.at))}
          </p>
          <Patch lines={edit.hunk.trimEnd().split("\n")} />
        </>
      ) : (
        <p>{text.doubts[first.reason ?? "no_edit"]}</p>
      )}
      {commits.map(({ commit, subject, author, authored_at }) => (
        <p key={commit} class="muted">
          <code>{shortId(commit)}</code> <bdi>{subject}</bdi> · <bdi>{author}</bdi> ·{" "}
          {formatPastMoment(Date.parse(authored_at))}
        </p>
      ))}
      {ids.has(null) && first.reason !== "no_history" && <p class="muted">{text.uncommitted}</p>}
    </div>
  );
}

function Lines(props: BlockProps): JSX.Element {
  const { first, lines } = props.block;
  const edit = props.reply.edits[first.edit ?? -1];
  const [open, setOpen] = useState(false);
  return (
    <li class="blame-block" data-known={edit !== undefined}>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span>{edit ? agentLabel(edit.agent) : text.notKnown}</span>{" "}
        <bdi class="muted one-line">{edit?.prompt?.slice(0, 200)}</bdi>
      </button>
      <pre>
        {lines.map(({ line, text: code }) => (
          <span key={line} data-line={line}>
            {code}
          </span>
        ))}
      </pre>
      {open && <Evidence {...props} />}
    </li>
  );
}

function Summary({ reply }: { reply: BlameReply }): JSX.Element {
  const known = reply.lines.filter(({ edit }) => edit !== null).length;
  const sentences = [
    text.known(known, reply.lines.length),
    reply.git_error && text.gitError(reply.git_error),
    reply.text_withheld && text.withheld,
    reply.partial_edits > 0 && text.partial,
    reply.older_edits_left_out && text.olderLeftOut,
  ];
  return <p class="files-note">{sentences.filter(Boolean).join(" ")}</p>;
}

/** The file as it is on disk now, whatever the filters. */
export function Blame({ path, address }: { path: string; address: Address }): JSX.Element {
  const data = useData<BlameReply>("/api/blame", { parameters: { path } });
  const [shown, setShown] = useState(PAGE_LINES);
  return (
    <div class="files-scroll panel-body">
      <Loaded data={data} isEmpty={({ lines }) => lines.length === 0} empty={text.emptyFile}>
        {(reply) => (
          <>
            <Summary reply={reply} />
            <ul>
              {blocksOf(reply.lines.slice(0, shown)).map((block) => (
                <Lines key={block.first.line} {...{ block, reply, address }} />
              ))}
            </ul>
            {reply.lines.length > shown && (
              <p class="files-note">
                <button type="button" class="button" onClick={() => setShown(shown + PAGE_LINES)}>
                  {filesText.more}
                </button>
              </p>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
