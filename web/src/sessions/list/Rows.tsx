/** The list as a table across the page, and as cards beside an open session. */
import type { JSX } from "preact";
import type { Address } from "../../frame/address";
import { common } from "../../text/common";
import { formatAgo, formatCount, formatDateTime } from "../../text/format";
import { formatDuration, formatPastMoment } from "../../text/format";
import { agentLabel, sessionLabel } from "../../text/labels";
import { Cost } from "../../ui/Cost";
import { Icon } from "../../ui/Icon";
import type { Session, SessionList } from "../api";
import { failures } from "../facts";
import { openHref } from "../links";
import { text } from "../text";
import { StateDot } from "./State";

interface RowsProps {
  address: Address;
  sessions: SessionList["sessions"];
}

interface Entry {
  session: Session;
  isFork: boolean;
  key: string;
}

function entriesOf(sessions: SessionList["sessions"]): Entry[] {
  return sessions.flatMap((head) =>
    [head, ...head.children].map((session) => ({
      session,
      isFork: session !== head,
      key: `${session.agent} ${session.session_id}`,
    })),
  );
}

function Title({ session, isFork }: Omit<Entry, "key">): JSX.Element {
  return (
    <>
      {isFork ? <Icon name="branch" /> : <StateDot session={session} />}
      {isFork && session.live && <StateDot session={session} />}
      {isFork && <span class="visually-hidden">{text.fork}</span>}
      <bdi class="one-line" title={session.title}>
        {sessionLabel(session.title)}
      </bdi>
    </>
  );
}

function Place({ session, otherwise }: { session: Session; otherwise?: string }): JSX.Element {
  return (
    <span class="one-line" title={session.cwd}>
      <bdi>{session.project || otherwise}</bdi>
      {session.branch && <bdi class="muted"> · {session.branch}</bdi>}
    </span>
  );
}

function Count({ count, tone }: { count: number; tone?: string }): JSX.Element {
  return <span class={count > 0 ? tone : "muted"}>{count > 0 ? formatCount(count) : "–"}</span>;
}

export function SessionTable({ address, sessions }: RowsProps): JSX.Element {
  const columns = [
    [common.keys.session, "title"],
    [common.keys.project, "place minor"],
    [common.keys.agent, "minor"],
    [text.started, "least"],
    [text.lastActive, "minor"],
    [text.duration, "figure least"],
    [text.tools, "figure minor"],
    [text.subagents, "figure least"],
    [text.failures, "figure minor"],
    [common.figures.cost, "figure"],
  ] as const;
  const cellsOf = ({ session, isFork }: Entry): (JSX.Element | string)[] => [
    <a
      key="title"
      href={openHref(address, session.session_id)}
      data-fork={isFork}
      data-session={session.session_id}
    >
      <Title session={session} isFork={isFork} />
      <small>
        {[session.project, agentLabel(session.agent), formatAgo(session.last_ms)]
          .filter(Boolean)
          .join(" · ")}
      </small>
    </a>,
    <Place key="place" session={session} />,
    agentLabel(session.agent),
    formatPastMoment(session.start_ms),
    formatAgo(session.last_ms),
    formatDuration(session.last_ms - session.start_ms),
    <Count key="tools" count={session.tool_calls} />,
    <Count key="subagents" count={session.subagents} />,
    <Count key="failures" count={failures(session)} tone="tone-error" />,
    <Cost key="cost" dollars={session.cost_usd} unpriced={session.unpriced_calls} />,
  ];
  return (
    <table class="sessions-table" aria-label={text.sessions}>
      <thead>
        <tr>
          {columns.map(([label, kind]) => (
            <th key={label} scope="col" class={kind}>
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {entriesOf(sessions).map((entry) => (
          <tr key={entry.key}>
            {cellsOf(entry).map((cell, index) => (
              <td key={index} class={columns[index]?.[1]}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function SessionCards({ address, sessions }: RowsProps): JSX.Element {
  return (
    <ul class="sessions-cards">
      {entriesOf(sessions).map(({ session, isFork, key }) => (
        <li key={key}>
          <a
            href={openHref(address, session.session_id)}
            data-fork={isFork}
            aria-current={session.session_id === address.id ? "true" : undefined}
          >
            <span class="sessions-card-title">
              <Title session={session} isFork={isFork} />
              <span class="amount">
                <Cost dollars={session.cost_usd} unpriced={session.unpriced_calls} />
              </span>
            </span>
            <span class="sessions-card-facts">
              <Place session={session} otherwise={agentLabel(session.agent)} />
              {failures(session) > 0 && (
                <span class="tone-error">{text.failed(failures(session))}</span>
              )}
              <span title={`${agentLabel(session.agent)}, ${formatDateTime(session.last_ms)}`}>
                {formatAgo(session.last_ms)}
              </span>
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}
