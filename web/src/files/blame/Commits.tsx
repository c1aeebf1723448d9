import type { JSX } from "preact";
import { sessionHref, type Address } from "../../frame/address";
import type { PageProps } from "../../frame/page";
import { useData } from "../../frame/useData";
import { formatCount, formatPastMoment } from "../../text/format";
import { agentLabel, sessionLabel } from "../../text/labels";
import { Cost } from "../../ui/Cost";
import { Loaded } from "../../ui/Loaded";
import { Notice } from "../../ui/Notice";
import { Card } from "../../ui/Panel";
import { Stat, Stats } from "../../ui/Stat";
import { Table, type Column } from "../../ui/Table";
import "./blame.css";
import { shortId, type CommitsReply, type Share, type Spend } from "./replies";
import { text } from "./text";

const SESSIONS_SHOWN = 20;

function Spent({ spend }: { spend: Spend }): JSX.Element {
  return <Cost dollars={spend.cost_usd} unpriced={spend.unpriced_calls} />;
}

/** The cost comes first, where a narrow window still shows it. */
const SPEND_COLUMNS: Column<Share>[] = [
  {
    label: text.cost,
    kind: "figure",
    cell: (share) => <Spent spend={share} />,
    sortBy: ({ cost_usd }) => cost_usd,
  },
  {
    label: text.sessions,
    kind: "figure",
    cell: ({ sessions }) => formatCount(sessions.length),
    sortBy: ({ sessions }) => sessions.length,
  },
  {
    label: text.calls,
    kind: "figure",
    cell: ({ calls }) => formatCount(calls),
    sortBy: ({ calls }) => calls,
  },
];

const COMMIT_COLUMNS: Column<CommitsReply["commits"][number]>[] = [
  { label: text.subject, kind: "text", cell: ({ subject }) => <bdi>{subject}</bdi> },
  ...SPEND_COLUMNS,
  { label: text.project, cell: ({ project }) => <bdi>{project}</bdi> },
  {
    label: text.authored,
    cell: ({ authored_at }) => formatPastMoment(Date.parse(authored_at)),
    sortBy: ({ authored_at }) => Date.parse(authored_at),
  },
  { label: text.commit, cell: ({ commit }) => <code>{shortId(commit)}</code> },
];

const SHORTFALL_COLUMNS: Column<CommitsReply["no_commit"][number]>[] = [
  { label: text.why, kind: "text", cell: ({ reason }) => text.shortfalls[reason] },
  ...SPEND_COLUMNS,
];

function Sessions({ share, address }: { share: Share; address: Address }): JSX.Element {
  const others = share.sessions.length - SESSIONS_SHOWN;
  return (
    <ul class="blame-sessions">
      {share.sessions.slice(0, SESSIONS_SHOWN).map((row) => (
        <li key={row.session}>
          <a class="one-line" href={sessionHref(address, row.session)}>
            <bdi>{sessionLabel(row.title)}</bdi>
          </a>
          <span class="muted">{agentLabel(row.agent)}</span>
          <span class="figure">
            <Spent spend={row} />
          </span>
        </li>
      ))}
      {others > 0 && <li class="muted">{text.cheaperSessions(others)}</li>}
    </ul>
  );
}

function Report({ reply, address }: { reply: CommitsReply; address: Address }): JSX.Element {
  const expand = (share: Share): JSX.Element => <Sessions {...{ share, address }} />;
  return (
    <>
      <div class="panel">
        <Stats>
          <Stat label={text.committed}>
            <Spent spend={reply.committed} />
          </Stat>
          <Stat label={text.notCommitted}>
            <Spent spend={reply.not_committed} />
          </Stat>
          <Stat label={text.total}>
            <Spent spend={reply.total} />
          </Stat>
        </Stats>
      </div>
      {reply.unreadable.map(({ project_root, error }) => (
        <Notice key={project_root} tone="warning" title={project_root}>
          {text.gitError(error)}
        </Notice>
      ))}
      {reply.older_edits_left_out && <Notice tone="info">{text.olderLeftOut}</Notice>}
      {reply.commits.length > 0 && (
        <Card title={text.commits} note={text.method}>
          <Table
            label={text.commits}
            columns={COMMIT_COLUMNS}
            rows={reply.commits}
            rowKey={({ commit, project_root }) => commit + project_root}
            pageSize={15}
            expand={expand}
          />
        </Card>
      )}
      {reply.no_commit.length > 0 && (
        <Card title={text.notCommitted}>
          <Table
            label={text.notCommitted}
            columns={SHORTFALL_COLUMNS}
            rows={reply.no_commit}
            rowKey={({ reason }) => reason}
            expand={expand}
          />
        </Card>
      )}
    </>
  );
}

/** It reads every repository's history, so it does not follow each refresh. */
export function Commits({ address, filter }: PageProps): JSX.Element {
  const data = useData<CommitsReply>("/api/commits", { filter, live: false });
  const isEmpty = (reply: CommitsReply): boolean =>
    reply.commits.length + reply.no_commit.length === 0;
  return (
    <div class="blame-commits" aria-busy={data.loading}>
      <Loaded data={data} isEmpty={isEmpty} empty={text.noCalls}>
        {(reply) => <Report {...{ reply, address }} />}
      </Loaded>
    </div>
  );
}
