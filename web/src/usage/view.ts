/** The Usage page's own options in the address. Anything unknown falls back to its default. */
import { KEYS, TIME_KEYS, type Key } from "../api/usage";
import { oneOf } from "../base/choices";
import type { Address } from "../frame/address";
import type { FilterKey } from "../frame/filter";
import { FIGURE_NAMES, type FigureName } from "./figures";

export const METRICS = ["cost", "tokens"] as const;
export const STACKS = ["model", "agent", "project"] as const;

export type Metric = (typeof METRICS)[number];
export type Column = Key | FigureName;
export type Grouping = readonly [Key] | readonly [Key, Key];

export interface Sort {
  column: Column;
  descending: boolean;
}

export interface View {
  metric: Metric;
  stack: FilterKey;
  by: Grouping;
  sort: Sort;
}

function parseGrouping(written: string): Grouping {
  const [first = "project", second] = written.split(",").map((name) => oneOf(KEYS, name));
  return second && second !== first ? [first, second] : [first];
}

/** Names begin at A; dates and figures at the newest and the largest. */
function firstSort(column: Column): Sort {
  return { column, descending: Boolean(oneOf([...TIME_KEYS, ...FIGURE_NAMES], column)) };
}

function parseSort(written: string, by: Grouping): Sort {
  const column = oneOf([...by, ...FIGURE_NAMES], written.replace(/^-/, ""));
  if (column) return { column, descending: written.startsWith("-") };
  return firstSort(oneOf(TIME_KEYS, by[0]) ?? "cost");
}

export function formatSort({ column, descending }: Sort): string {
  return descending ? `-${column}` : column;
}

/** The order after a click on a column's heading. */
export function nextSort(current: Sort, column: Column): Sort {
  if (column !== current.column) return firstSort(column);
  return { column, descending: !current.descending };
}

export function viewOf(options: Address["options"]): View {
  const by = parseGrouping(options.by ?? "");
  return {
    metric: oneOf(METRICS, options.chart) ?? "cost",
    stack: oneOf(STACKS, options.stack) ?? "model",
    by,
    sort: parseSort(options.sort ?? "", by),
  };
}
