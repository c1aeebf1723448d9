/** Panels that list a named query's rows, or rank them. */
import type { ComponentChildren, JSX } from "preact";
import { common } from "../text/common";
import { formatShare } from "../text/format";
import { BarList } from "../ui/BarList";
import { Table } from "../ui/Table";
import { tableColumns, type RowColumn } from "./columns";
import { Frame, type Heading, type ViewPanel } from "./Frame";
import { shown, type Measure } from "./measures";
import { sumAt, textAt, usePanel, type Query, type Row, type Scope } from "./query";
import { text } from "./text";

const PAGE_ROWS = 20;
const MOST_BARS = 10;

interface Listing extends Heading {
  query: Query;
  columns: readonly RowColumn[];
  /** For a query that gives all of its rows. */
  sortable?: boolean;
  expand?: (row: Row) => ComponentChildren;
}

/** A query that cuts its rows short says in `total` how many there are. */
function countNote(rows: readonly Row[] = []): string | undefined {
  const total = sumAt(rows[0], "total");
  return total > rows.length ? text.shownOf(rows.length, total) : undefined;
}

export function TablePanel({ scope, spec }: { scope: Scope; spec: Listing }): JSX.Element {
  const data = usePanel(scope, spec.query);
  const note = [spec.note, countNote(data.value?.rows)].filter(Boolean).join(" · ");
  return (
    <Frame scope={scope} heading={{ wide: true, ...spec, note }} data={data}>
      {(rows) => (
        <Table
          label={spec.title}
          rows={rows}
          columns={tableColumns(spec.columns, rows, scope.address, spec.sortable)}
          pageSize={PAGE_ROWS}
          expand={spec.expand}
        />
      )}
    </Frame>
  );
}

export function table(spec: Listing): ViewPanel {
  return ({ scope }) => <TablePanel scope={scope} spec={spec} />;
}

interface Ranking extends Heading {
  query: Query;
  /** The column that names a bar. */
  by: string;
  measure: Measure;
  /** A few words beside a bar's name. */
  aside?: (row: Row) => string | undefined;
  colour?: string;
}

export function ranking(spec: Ranking): ViewPanel {
  const { by, measure, aside, colour } = spec;
  return function RankingPanel({ scope }) {
    const data = usePanel(scope, spec.query);
    const count = data.value?.rows.length ?? 0;
    const note = count > MOST_BARS ? text.top(MOST_BARS) : spec.note;
    return (
      <Frame scope={scope} heading={{ ...spec, note }} data={data}>
        {(rows) => (
          <BarList
            whole={measure.format === formatShare ? 1 : undefined}
            bars={[...rows]
              .sort((a, b) => (measure.of(b) ?? 0) - (measure.of(a) ?? 0))
              .slice(0, MOST_BARS)
              .map((row) => ({
                label: textAt(row, by) || common.notRecorded,
                value: Math.max(0, measure.of(row) ?? 0),
                amount: shown(measure, row),
                note: aside?.(row),
                colour,
              }))}
          />
        )}
      </Frame>
    );
  };
}
