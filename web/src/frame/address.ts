/** All state worth a bookmark: #<page>[/<more>]/<range>?<filters and the page's own options>. */
import { FILTER_KEYS, type Scope } from "../api/usage";
import type { Day } from "../base/calendar";
import { DEFAULT_RANGE, formatRange, parseRange, spanOf, type Range } from "./ranges";

export interface Address {
  /** Empty for the first page. */
  page: string;
  range: Range;
  /** One that is empty is left out of the address. */
  options: Readonly<Record<string, string>>;
}

export function parseAddress(hash: string): Address {
  const [path = "", ...query] = hash.replace(/^#/, "").split("?");
  const [page = "", ...rest] = path.split("/");
  return {
    page,
    range: parseRange(rest.at(-1) ?? "") ?? DEFAULT_RANGE,
    options: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

export function formatAddress({ page, range, options }: Address): string {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value !== ""));
  const readable = query.toString().replaceAll("%2C", ",");
  return `#${page}/${formatRange(range)}${readable && "?"}${readable}`;
}

export function withOptions(address: Address, changes: Address["options"]): Address {
  return { ...address, options: { ...address.options, ...changes } };
}

/** Filters follow the reader to another page. A page's own options do not. */
export function onPage(address: Address, page: string): Address {
  const filters = FILTER_KEYS.map((key) => [key, address.options[key] ?? ""] as const);
  return { page, range: address.range, options: Object.fromEntries(filters) };
}

export function isFiltered({ range, options }: Address): boolean {
  return range !== "all" || FILTER_KEYS.some((key) => options[key]);
}

export function withoutFilters(address: Address): Address {
  const cleared = Object.fromEntries(FILTER_KEYS.map((key) => [key, ""]));
  return { ...withOptions(address, cleared), range: "all" };
}

export function scopeOf({ range, options }: Address, today: Day): Scope {
  const { project, agent, model } = options;
  return { ...spanOf(range, today), project, agent, model };
}
