import type { JSX } from "preact";
import type { Figures } from "../api/usage";
import { formatKnown } from "../text/format";
import { Cost } from "../ui/Cost";
import { figureOf, type FigureName } from "./figures";

export function Figure({ name, figures }: { name: FigureName; figures: Figures }): JSX.Element {
  if (name === "cost") return <Cost dollars={figures.cost_usd} unpriced={figures.unpriced_calls} />;
  const count = figureOf(name, figures);
  return count === null ? (
    <span class="unknown">{formatKnown(count)}</span>
  ) : (
    <>{formatKnown(count)}</>
  );
}
