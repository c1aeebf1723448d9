import type { ComponentChildren, JSX } from "preact";
import type { Figures, Report } from "../api/usage";
import { formatCompact, formatCount, formatShare } from "../text/format";
import { valueLabel } from "../text/labels";
import { text } from "../text/messages";
import { Notice } from "../ui/Notice";
import { Figure } from "./Figure";
import { allTokens, cacheHitShare } from "./figures";

interface StatProps {
  label: string;
  note: string;
  children: ComponentChildren;
}

function Stat({ label, note, children }: StatProps): JSX.Element {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd class="stat-value">{children}</dd>
      <dd class="stat-note">{note}</dd>
    </div>
  );
}

function costNote({ cost_usd, unpriced_calls }: Figures): string {
  if (cost_usd === null) return text.totals.noPrices;
  return unpriced_calls > 0 ? text.cost.leavesOut(unpriced_calls) : text.totals.costNote;
}

/** `report` is grouped by model. */
export function Totals({ report, loading }: { report: Report; loading: boolean }): JSX.Element {
  const { total, rows } = report;
  const tokens = allTokens(total);
  const hitShare = cacheHitShare(total);
  const buckets = [
    ["input", text.totals.inputNote],
    ["output", text.totals.outputNote(formatCount(total.reasoning))],
    ["cache_read", text.totals.cacheReadNote],
    ["cache_write", text.totals.cacheWriteNote],
  ] as const;

  return (
    <section class="panel totals" aria-label={text.totals.label} aria-busy={loading}>
      <dl class="stats panel-body">
        <Stat label={text.figures.cost} note={costNote(total)}>
          <Figure name="cost" figures={total} />
        </Stat>
        <Stat label={text.figures.calls} note={text.totals.models(rows.length)}>
          {formatCount(total.calls)}
        </Stat>
        <Stat label={text.figures.tokens} note={text.totals.tokensNote(formatCount(tokens))}>
          {formatCompact(tokens)}
        </Stat>
        <Stat label={text.totals.cacheHit} note={text.totals.cacheHitNote}>
          {hitShare === null ? "–" : formatShare(hitShare)}
        </Stat>
      </dl>
      <dl class="stats buckets panel-body">
        {buckets.map(([name, note]) => (
          <Stat key={name} label={text.figures[name]} note={note}>
            {formatCount(total[name])}
          </Stat>
        ))}
      </dl>
    </section>
  );
}

interface UnpricedProps {
  /** Grouped by model. */
  report: Report;
  dataDir: string | undefined;
}

export function UnpricedNote({ report, dataDir }: UnpricedProps): JSX.Element | null {
  const models = report.rows.filter((row) => row.unpriced_calls > 0).map((row) => row.model ?? "");
  if (models.length === 0) return null;
  return (
    <Notice tone="info" title={text.unpriced.title(report.total.unpriced_calls)}>
      {text.unpriced.models}{" "}
      {models.map((model, index) => (
        <span key={model}>
          <code>{valueLabel("model", model)}</code>
          {index < models.length - 1 ? ", " : ". "}
        </span>
      ))}
      {text.unpriced.remedy}{" "}
      {dataDir ? <code>{dataDir}/prices.json</code> : text.unpriced.fallbackPath}.
    </Notice>
  );
}
