import type { JSX } from "preact";
import type { Figures } from "../api/usage";
import type { Filter } from "../frame/filter";
import { useData } from "../frame/useData";
import { common } from "../text/common";
import { formatCost, formatKnown, formatShare } from "../text/format";
import { seriesColour } from "../ui/Chart";
import { Panel } from "../ui/Panel";
import { Table, type Column } from "../ui/Table";
import { text } from "./text";

const KINDS = ["input", "cache_read", "cache_write", "output", "other"] as const;
type Kind = (typeof KINDS)[number];

function columnsOf(total: Figures, costs: Record<Kind, number>): Column<Kind>[] {
  const whole = KINDS.reduce((sum, kind) => sum + costs[kind], 0);
  const notes = {
    input: text.totals.inputNote,
    output: total.reasoning !== null && text.totals.outputNote(formatKnown(total.reasoning)),
    cache_read: text.totals.cacheReadNote,
    cache_write: text.totals.cacheWriteNote,
    other: text.kinds.otherNote,
  };
  const name = (kind: Kind): JSX.Element => (
    <div class="usage-kind">
      <span class="swatch" style={{ background: `var(${seriesColour(KINDS.indexOf(kind))})` }} />
      <bdi>{kind === "other" ? text.kinds.other : common.figures[kind]}</bdi>
      <small class="one-line">{notes[kind]}</small>
    </div>
  );
  return [
    { label: text.kinds.kind, kind: "text", cell: name },
    {
      label: common.figures.tokens,
      kind: "figure",
      cell: (kind) => kind !== "other" && formatKnown(total[kind]),
    },
    {
      label: common.figures.cost,
      kind: "figure",
      cell: (kind) => <strong>{formatCost(total.cost_usd === null ? null : costs[kind])}</strong>,
    },
    { label: "%", kind: "figure", cell: (kind) => whole > 0 && formatShare(costs[kind] / whole) },
  ];
}

/** Tokens and dollars by kind of token. */
export function Kinds({ filter, total }: { filter: Filter; total: Figures }): JSX.Element {
  const data = useData<Record<Kind, number>>("/api/overview/token-costs", { filter });
  return (
    <Panel title={text.kinds.title} data={data}>
      {(costs) => (
        <>
          <div class="usage-shares" aria-hidden="true">
            {KINDS.map(
              (kind, index) =>
                costs[kind] > 0 && (
                  <span
                    key={kind}
                    style={{
                      flexGrow: 1e6 * costs[kind],
                      background: `var(${seriesColour(index)})`,
                    }}
                  />
                ),
            )}
          </div>
          <Table
            label={text.kinds.title}
            columns={columnsOf(total, costs)}
            rows={KINDS.filter((kind) => kind !== "other" || costs.other > 0)}
          />
        </>
      )}
    </Panel>
  );
}
