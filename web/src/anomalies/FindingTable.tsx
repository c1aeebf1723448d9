import type { JSX } from "preact";
import { Moment } from "../agents/columns";
import { pageHref, sessionHref, type Address } from "../frame/address";
import { common } from "../text/common";
import { sessionLabel } from "../text/labels";
import { Badge } from "../ui/Badge";
import { Table, type Column } from "../ui/Table";
import { kindLabel, timeOf, type Finding } from "./findings";
import { SeverityBadge } from "./Severity";
import { text } from "./text";
import { adviceOf, evidenceOf } from "./wording";

const PAGE_ROWS = 20;

function Details({ finding, address }: { finding: Finding; address: Address }): JSX.Element {
  const files = finding.related_files ?? [];
  return (
    <dl class="anomalies-details">
      <dt>{text.evidence}</dt>
      <dd>{evidenceOf(finding)}</dd>
      <dt>{text.suggestion}</dt>
      <dd>{adviceOf(finding)}</dd>
      {files.length > 0 && <dt>{text.files}</dt>}
      {files.map((path) => (
        <dd key={path}>
          <a class="link" href={pageHref(address, "files", { path })}>
            <bdi>{path}</bdi>
          </a>
        </dd>
      ))}
      <dt>{text.rule}</dt>
      <dd>
        <code>{finding.kind}</code>
      </dd>
    </dl>
  );
}

function columnsOf(address: Address): Column<Finding>[] {
  return [
    { label: text.severity, cell: ({ severity }) => <SeverityBadge severity={severity} /> },
    {
      label: text.kind,
      cell: ({ kind, channel }) => (
        <>
          {kindLabel(kind)} {channel === "dashboard" && <Badge>{text.notTold}</Badge>}
        </>
      ),
    },
    {
      label: text.evidence,
      kind: "text",
      cell: (finding) => <bdi title={evidenceOf(finding)}>{evidenceOf(finding)}</bdi>,
    },
    { label: text.when, cell: (finding) => <Moment ms={timeOf(finding)} /> },
    {
      label: common.keys.session,
      cell: (finding) => (
        <a
          class="agents-link agents-name"
          href={sessionHref(address, finding.session_id, timeOf(finding))}
        >
          <bdi>{sessionLabel(finding.title)}</bdi>
        </a>
      ),
    },
  ];
}

interface FindingTableProps {
  label: string;
  findings: readonly Finding[];
  address: Address;
}

export function FindingTable({ label, findings, address }: FindingTableProps): JSX.Element {
  return (
    <Table
      label={label}
      rows={findings}
      columns={columnsOf(address)}
      pageSize={PAGE_ROWS}
      rowKey={({ session_id, kind, ts, emitted_at, evidence }) =>
        [session_id, kind, emitted_at ?? ts, evidence].join()
      }
      expand={(finding) => <Details finding={finding} address={address} />}
    />
  );
}
