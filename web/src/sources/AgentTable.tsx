import type { JSX } from "preact";
import { common } from "../text/common";
import { formatAgo } from "../text/format";
import { Badge, type Tone } from "../ui/Badge";
import { Table, type Column } from "../ui/Table";
import { CONNECTIONS, type AgentReport, type Connection, type Files, type Status } from "./report";
import { text } from "./text";

export const STATUS_TONES = { ok: "good", warn: "warning", fail: "error" } as const;

const STATE_TONES: Record<Connection["state"], Tone> = {
  ok: "good",
  absent: "neutral",
  stale: "warning",
  foreign: "warning",
  unreadable: "error",
  unsupported: "neutral",
};

function When({ time }: { time?: string }): JSX.Element | null {
  return time ? <small class="muted">{formatAgo(Date.parse(time))}</small> : null;
}

/** What is heard works, wherever it was switched on. */
function ConnectionCell({ state, last_heard, untrusted }: Connection): JSX.Element {
  let badge = <Badge tone={STATE_TONES[state]}>{text.states[state]}</Badge>;
  if (untrusted) badge = <Badge tone="warning">{text.untrusted}</Badge>;
  else if (last_heard && STATE_TONES[state] === "neutral")
    badge = <Badge tone="good">{text.heard}</Badge>;
  else if (state === "unsupported") badge = <span class="unknown">–</span>;
  return (
    <>
      {badge} <When time={last_heard} />
    </>
  );
}

function FilesCell({ files }: { files?: Files }): JSX.Element {
  if (!files) return <span class="unknown">–</span>;
  return (
    <>
      {text.fileCount(files.found)}{" "}
      {files.pending ? <Badge tone="accent">{text.pending(files.pending)}</Badge> : null}{" "}
      {files.unreadable ? <Badge tone="warning">{text.unreadable(files.unreadable)}</Badge> : null}{" "}
      <When time={files.last_written} />
    </>
  );
}

function Details({ agent }: { agent: AgentReport }): JSX.Element {
  const { files } = agent;
  const lines: [string, (string | undefined)[]][] = [
    [text.history, files?.folders ?? []],
    [text.intake.skipped_lines, [files?.skipped_lines ? String(files.skipped_lines) : undefined]],
    ...CONNECTIONS.map((name): [string, (string | undefined)[]] => {
      const { path, target, detail } = agent[name];
      return [text.connections[name], [path, target, detail]];
    }),
  ];
  const known = lines.filter(([, values]) => values.some(Boolean));
  if (known.length === 0) return <p class="muted">{text.nothingToSet}</p>;
  return (
    <dl class="sources-details">
      {known.map(([label, values]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{values.filter(Boolean).join("\n")}</dd>
        </div>
      ))}
    </dl>
  );
}

function Mark({ status }: { status: Status }): JSX.Element {
  const label = text.statuses[status];
  const names = `sources-mark tone-${STATUS_TONES[status]}`;
  return <span class={names} role="img" aria-label={label} title={label} />;
}

const FOUND_COLUMNS: Column<AgentReport>[] = [
  {
    label: common.keys.agent,
    cell: ({ title, status }) => (
      <>
        <Mark status={status} />
        {title}
      </>
    ),
  },
  { label: text.history, cell: ({ files }) => <FilesCell files={files} /> },
  ...CONNECTIONS.map((name) => ({
    label: text.connections[name],
    cell: (agent: AgentReport) => <ConnectionCell {...agent[name]} />,
  })),
];

const ABSENT_COLUMNS: Column<AgentReport>[] = [
  { label: common.keys.agent, cell: ({ title }) => title },
  {
    label: text.lookedIn,
    kind: "text",
    cell: ({ files }) => <bdi class="muted">{files?.folders.join(", ") ?? text.onlyOtlp}</bdi>,
  },
];

export function AgentTable(props: { agents: AgentReport[]; found: boolean }): JSX.Element {
  return (
    <Table
      label={props.found ? text.found : text.notFound}
      columns={props.found ? FOUND_COLUMNS : ABSENT_COLUMNS}
      rows={props.agents}
      rowKey={({ agent }) => agent}
      expand={(agent) => <Details agent={agent} />}
    />
  );
}
