import type { JSX } from "preact";
import type { Figures } from "../api/usage";
import { formatCount } from "../text/format";
import { Cost } from "../ui/Cost";
import { figureOf, type FigureName } from "./figures";

export function Figure({ name, figures }: { name: FigureName; figures: Figures }): JSX.Element {
  if (name === "cost") return <Cost dollars={figures.cost_usd} unpriced={figures.unpriced_calls} />;
  return <>{formatCount(figureOf(name, figures) ?? 0)}</>;
}
