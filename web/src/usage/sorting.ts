import { TIME_KEYS, type Key, type Row } from "../api/usage";
import { oneOf } from "../base/choices";
import { rowLabel } from "../text/labels";
import { valueOrder } from "../ui/Table";
import { FIGURE_NAMES, figureOf } from "./figures";
import type { Column, Sort } from "./view";

/** Null for what is unknown. */
function sortValue(column: Column, row: Row): string | number | null {
  const figure = oneOf(FIGURE_NAMES, column);
  if (figure) return figureOf(figure, row);
  const key = column as Key;
  const value = row[key];
  if (!value) return null;
  return oneOf(TIME_KEYS, key) ? value : rowLabel(key, row);
}

/** Unknown values come last in both directions. Among equals, the dearest row comes first. */
export function sortRows(rows: readonly Row[], { column, descending }: Sort): Row[] {
  const compare = valueOrder(descending);
  return rows
    .map((row) => ({ row, value: sortValue(column, row), cost: row.cost_usd ?? -1 }))
    .sort((a, b) => compare(a.value, b.value) || b.cost - a.cost)
    .map(({ row }) => row);
}
