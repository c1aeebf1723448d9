import type { JSX } from "preact";
import type { Figures, Report } from "../api/usage";
import { formatCompact, formatCount, formatKnown, formatShare } from "../text/format";
import { valueLabel } from "../text/labels";
import { common } from "../text/common";
import { Notice } from "../ui/Notice";
import { Stat, Stats } from "../ui/Stat";
import { Figure } from "./Figure";
import { allTokens, cacheHitShare } from "./figures";
import { text } from "./text";

function costNote({ cost_usd, unpriced_calls }: Figures): string {
  if (cost_usd === null) return text.totals.noPrices;
  return unpriced_calls > 0 ? common.cost.leavesOut(unpriced_calls) : text.totals.costNote;
}

/** `report` is grouped by model. */
export function Totals({ report, loading }: { report: Report; loading: boolean }): JSX.Element {
  const { total, rows } = report;
  const tokens = allTokens(total);
  const hitShare = cacheHitShare(total);

  return (
    <section class="panel totals" aria-label={text.totals.label} aria-busy={loading}>
      <Stats>
        <Stat label={common.figures.cost} note={costNote(total)}>
          <Figure name="cost" figures={total} />
        </Stat>
        <Stat label={common.figures.calls} note={text.totals.models(rows.length)}>
          {formatCount(total.calls)}
        </Stat>
        <Stat
          label={common.figures.tokens}
          note={tokens === null ? undefined : text.totals.tokensNote(formatCount(tokens))}
        >
          {formatKnown(tokens, formatCompact)}
        </Stat>
        <Stat label={text.totals.cacheHit} note={text.totals.cacheHitNote}>
          {hitShare === null ? "–" : formatShare(hitShare)}
        </Stat>
      </Stats>
    </section>
  );
}

interface UnpricedProps {
  /** Grouped by model. */
  report: Report;
  dataDir: string | undefined;
}

export function UnpricedNote({ report, dataDir }: UnpricedProps): JSX.Element | null {
  const { unpriced_calls, uncounted_calls = 0 } = report.total;
  const lacksPrice = (row: Figures): boolean => row.unpriced_calls > (row.uncounted_calls ?? 0);
  const models = report.rows.filter(lacksPrice).map((row) => row.model ?? "");
  const uncounted = uncounted_calls > 0 && text.unpriced.uncounted(uncounted_calls);
  if (models.length === 0) return uncounted ? <Notice tone="info">{uncounted}</Notice> : null;
  return (
    <Notice tone="info" title={text.unpriced.title(unpriced_calls - uncounted_calls)}>
      {text.unpriced.models}{" "}
      {models.map((model, index) => (
        <span key={model}>
          <code>{valueLabel("model", model)}</code>
          {index < models.length - 1 ? ", " : ". "}
        </span>
      ))}
      <a class="link" href="#settings/prices">
        {text.unpriced.setThem}
      </a>
      {text.unpriced.remedy}{" "}
      {dataDir ? <code>{dataDir}/prices.json</code> : text.unpriced.fallbackPath}. {uncounted}
    </Notice>
  );
}
