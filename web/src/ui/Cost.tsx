import type { JSX } from "preact";
import { common } from "../text/common";
import { formatCost } from "../text/format";

interface CostProps {
  /** Null when it is unknown. */
  dollars: number | null;
  /** The calls that it leaves out for want of a price. It is then a lower bound, and ends in +. */
  unpriced?: number;
}

export function Cost({ dollars, unpriced = 0 }: CostProps): JSX.Element {
  const amount = formatCost(dollars);
  if (dollars === null) return <span class="unknown">{amount}</span>;
  if (unpriced === 0) return <>{amount}</>;
  return (
    <span title={common.cost.leavesOut(unpriced)}>
      {amount}
      <span class="partial">+</span>
    </span>
  );
}
