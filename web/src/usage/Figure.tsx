import type { JSX } from "preact";
import type { Figures } from "../api/usage";
import { formatCost, formatCount } from "../text/format";
import { text } from "../text/messages";
import { figureOf, type FigureName } from "./figures";

/** A cost that leaves out calls with no price is a lower bound, and ends in a plus. */
function Cost({ figures }: { figures: Figures }): JSX.Element {
  const amount = formatCost(figures.cost_usd);
  if (figures.cost_usd === null) return <span class="unknown">{amount}</span>;
  if (figures.unpriced_calls === 0) return <>{amount}</>;
  return (
    <span title={text.cost.leavesOut(figures.unpriced_calls)}>
      {amount}
      <span class="partial">+</span>
    </span>
  );
}

export function Figure({ name, figures }: { name: FigureName; figures: Figures }): JSX.Element {
  if (name === "cost") return <Cost figures={figures} />;
  return <>{formatCount(figureOf(name, figures) ?? 0)}</>;
}
