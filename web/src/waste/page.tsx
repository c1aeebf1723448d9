import type { JSX } from "preact";
import { sessionHref, type Address } from "../frame/address";
import { NoData } from "../frame/NoData";
import type { Page, PageProps } from "../frame/page";
import { useData } from "../frame/useData";
import { common } from "../text/common";
import {
  formatCompact,
  formatCost,
  formatCount,
  formatEstimate,
  formatShare,
} from "../text/format";
import { sessionLabel } from "../text/labels";
import { Blank } from "../ui/Blank";
import { Loaded } from "../ui/Loaded";
import { Card } from "../ui/Panel";
import { Stat, Stats } from "../ui/Stat";
import { Table, type Column } from "../ui/Table";
import { Amount, FindingItem, growthLabel } from "./Finding";
import type { Finding, Growth, WasteReport } from "./report";
import { text } from "./text";

const LISTED_FINDINGS = 30;
const LISTED_SESSIONS = 3;
const GROWTH_PAGE_ROWS = 20;

function Totals({ report }: { report: WasteReport }): JSX.Element {
  const { total, spent, kinds } = report;
  const share = spent.cost_usd && formatShare((total.cost_usd ?? 0) / spent.cost_usd);
  return (
    <div class="panel">
      <Stats>
        <Stat
          label={text.summary}
          note={share ? text.share(share, formatCost(spent.cost_usd)) : undefined}
        >
          <Amount of={total} />
        </Stat>
        {kinds
          .filter(({ cases }) => cases > 0)
          .map((kind) => (
            <Stat key={kind.kind} label={text.shortKinds[kind.kind]} note={text.cases(kind.cases)}>
              <Amount of={kind} />
            </Stat>
          ))}
      </Stats>
    </div>
  );
}

function Sessions({ finding, address }: { finding: Finding; address: Address }): JSX.Element {
  const sessions = finding.sessions.slice(0, LISTED_SESSIONS);
  const others = finding.session_count - sessions.length;
  return (
    <>
      {sessions.map((session, index) => (
        <li key={index}>
          <a class="one-line" href={sessionHref(address, session.session_id, session.at_ms)}>
            <bdi>{sessionLabel(session.title)}</bdi>
          </a>
          <span class="amount">
            <Amount of={session} />
          </span>
        </li>
      ))}
      {others > 0 && <li class="muted">{text.moreSessions(others)}</li>}
    </>
  );
}

function Findings({ report, address }: { report: WasteReport; address: Address }): JSX.Element {
  const { findings, total } = report;
  if (findings.length === 0) return <Blank>{text.none}</Blank>;
  return (
    <ol class="waste-findings">
      {findings.map((finding, index) => (
        <FindingItem key={index} finding={finding}>
          <Sessions finding={finding} address={address} />
        </FindingItem>
      ))}
      {total.findings > findings.length && (
        <li class="muted">{text.smaller(total.findings - findings.length)}</li>
      )}
    </ol>
  );
}

function GrowthTable({ rows }: { rows: Growth[] }): JSX.Element {
  if (rows.length === 0) return <Blank>{text.growth.none}</Blank>;
  const whole = rows.reduce((sum, { tokens }) => sum + tokens, 0);
  const columns: Column<Growth>[] = [
    { label: text.growth.source, kind: "text", cell: (row) => <bdi>{growthLabel(row)}</bdi> },
    {
      label: text.growth.times,
      kind: "figure",
      cell: ({ times }) => formatCount(times),
      sortBy: ({ times }) => times,
    },
    {
      label: common.figures.tokens,
      kind: "figure",
      cell: ({ tokens }) => `~${formatCompact(tokens)}`,
      sortBy: ({ tokens }) => tokens,
    },
    { label: "%", kind: "figure", cell: ({ tokens }) => whole > 0 && formatShare(tokens / whole) },
    {
      label: common.figures.cost,
      kind: "figure",
      cell: ({ cost_usd, lacks_prices }) =>
        formatEstimate(cost_usd) + (cost_usd !== null && lacks_prices ? "+" : ""),
      sortBy: ({ cost_usd }) => cost_usd,
    },
  ];
  return <Table label={text.growth.title} {...{ columns, rows }} pageSize={GROWTH_PAGE_ROWS} />;
}

function WastePage(props: PageProps): JSX.Element {
  const { address, filter } = props;
  const data = useData<WasteReport>("/api/waste", {
    filter,
    parameters: { limit: LISTED_FINDINGS },
  });
  if (!data.value || data.value.spent.sessions === 0) {
    return (
      <div class="panel" aria-busy={data.loading}>
        <Loaded data={data}>{() => <NoData {...props} />}</Loaded>
      </div>
    );
  }
  return (
    <Loaded data={data}>
      {(report) => (
        <>
          <Totals report={report} />
          <div class="grid waste-grid">
            <Card title={text.findings} note={text.findingsNote} busy={data.loading} padded>
              <Findings report={report} address={address} />
            </Card>
            <Card title={text.growth.title} note={text.growth.note} busy={data.loading}>
              <GrowthTable rows={report.growth.rows} />
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}

export const page: Page = { id: "waste", Content: WastePage };
