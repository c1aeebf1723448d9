/** Whether the rules speak rarely enough, and whether agents act on what they say. */
import type { JSX } from "preact";
import { useData } from "../frame/useData";
import { formatCount, formatShare } from "../text/format";
import { Badge } from "../ui/Badge";
import { Panel } from "../ui/Panel";
import { Table, type Column } from "../ui/Table";
import { kindLabel } from "./findings";
import { text } from "./text";

const FOLLOW_TARGET = 0.3;

interface BudgetReport {
  budget: number;
  days: number;
  rows: { date: string; kind: string; count: number; over_budget: boolean }[];
  totals_by_kind: Record<string, number>;
}

interface Following {
  emits: number;
  followed: number;
  rate: number;
  /** `no-signal` for a kind that names no file to read. */
  status: string;
}

interface FollowReport {
  days: number;
  window: number;
  by_kind: Record<string, Following>;
}

function budgetColumns({ rows }: BudgetReport): Column<[string, number]>[] {
  const daysOf = (kind: string): BudgetReport["rows"] => rows.filter((row) => row.kind === kind);
  function verdict(kind: string): JSX.Element {
    const over = daysOf(kind).filter((day) => day.over_budget);
    if (over.length === 0) return <Badge tone="good">{text.budget.within}</Badge>;
    return (
      <span title={over.map(({ date, count }) => `${date}: ${count}`).join("\n")}>
        <Badge tone="warning">{text.budget.over(over.length)}</Badge>
      </span>
    );
  }
  return [
    { label: text.kind, cell: ([kind]) => kindLabel(kind) },
    { label: text.told, kind: "figure", cell: ([, count]) => formatCount(count) },
    {
      label: text.budget.busiest,
      kind: "figure",
      cell: ([kind]) => formatCount(Math.max(0, ...daysOf(kind).map((day) => day.count))),
    },
    { label: text.budget.title, kind: "figure", cell: ([kind]) => verdict(kind) },
  ];
}

export function Budget({ days }: { days: number }): JSX.Element {
  const data = useData<BudgetReport>("/api/anomalies/budget", { parameters: { days } });
  return (
    <Panel
      title={text.budget.title}
      note={data.value && text.budget.note(data.value.budget, data.value.days)}
      data={data}
      isEmpty={({ rows }) => rows.length === 0}
      empty={text.nothingTold}
    >
      {(report) => (
        <Table
          label={text.budget.title}
          rows={Object.entries(report.totals_by_kind).sort(([, a], [, b]) => b - a)}
          columns={budgetColumns(report)}
        />
      )}
    </Panel>
  );
}

function Rate({ rate, status }: Following): JSX.Element {
  if (status === "no-signal") return <span class="muted">{text.follow.noSignal}</span>;
  return <Badge tone={rate >= FOLLOW_TARGET ? "good" : "warning"}>{formatShare(rate)}</Badge>;
}

const FOLLOW_COLUMNS: Column<[string, Following]>[] = [
  { label: text.kind, cell: ([kind]) => kindLabel(kind) },
  { label: text.told, kind: "figure", cell: ([, { emits }]) => formatCount(emits) },
  {
    label: text.follow.followed,
    kind: "figure",
    cell: ([, { followed, status }]) => (status === "no-signal" ? "–" : formatCount(followed)),
  },
  { label: text.follow.rate, kind: "figure", cell: ([, following]) => <Rate {...following} /> },
];

export function FollowRate({ days }: { days: number }): JSX.Element {
  const data = useData<FollowReport>("/api/anomalies/follow-rate", { parameters: { days } });
  return (
    <Panel
      title={text.follow.title}
      note={data.value && text.follow.note(data.value.window, formatShare(FOLLOW_TARGET))}
      data={data}
      isEmpty={({ by_kind }) => Object.keys(by_kind).length === 0}
      empty={text.nothingTold}
    >
      {({ by_kind }) => (
        <Table
          label={text.follow.title}
          rows={Object.entries(by_kind).sort(([, a], [, b]) => b.emits - a.emits)}
          columns={FOLLOW_COLUMNS}
        />
      )}
    </Panel>
  );
}
