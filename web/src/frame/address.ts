/** All state worth a bookmark: #<page>[/<tab>[/<id>]]/<range>?<filters and the page's options>. */
import { FILTER_KEYS, type Filter } from "./filter";
import { defaultRange, formatRange, parseRange, type Range } from "./ranges";

export interface Address {
  /** A page's id or one of its aliases. */
  page: string;
  /** Empty for the page's first tab. */
  tab: string;
  /** What is open in the tab, such as a session. It needs a tab. */
  id: string;
  range: Range;
  /** One that is empty is left out of the address. */
  options: Readonly<Record<string, string>>;
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function parseAddress(hash: string): Address {
  const [path = "", ...query] = hash.replace(/^#/, "").split("?");
  const [page = "", ...rest] = path.split("/").map(decode);
  const range = parseRange(rest.at(-1) ?? "");
  const [tab = "", id = ""] = range ? rest.slice(0, -1) : rest;
  const options = Object.fromEntries(new URLSearchParams(query.join("?")));
  return { page, tab, id, range: range ?? defaultRange(), options };
}

export function formatAddress({ page, tab, id, range, options }: Address): string {
  const parts = [page, tab, tab && id].filter((part) => part !== "").map(encodeURIComponent);
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value !== ""));
  const readable = query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/");
  return `#${parts.join("/")}/${formatRange(range)}${readable && "?"}${readable}`;
}

export function withOptions(address: Address, changes: Address["options"]): Address {
  return { ...address, options: { ...address.options, ...changes } };
}

/** Filters follow the reader to another page or tab. A page's own options do not. */
export function onPage(address: Address, page: string, tab = ""): Address {
  const filters = FILTER_KEYS.map((key) => [key, address.options[key] ?? ""] as const);
  return { page, tab, id: "", range: address.range, options: Object.fromEntries(filters) };
}

/** The link to a page, with the reader's filters and these options. */
export function pageHref(address: Address, page: string, options: Address["options"] = {}): string {
  return formatAddress(withOptions(onPage(address, page), options));
}

/** The link to a session. With `at`, in milliseconds, it opens at that moment. */
export function sessionHref(address: Address, id: string, at?: number): string {
  const list = { ...onPage(address, "sessions", "sess-list"), id };
  return formatAddress(withOptions(list, { at: at === undefined ? "" : String(at) }));
}

export function isFiltered({ range, options }: Address): boolean {
  return range !== "all" || FILTER_KEYS.some((key) => options[key]);
}

export function withoutFilters(address: Address): Address {
  const cleared = Object.fromEntries(FILTER_KEYS.map((key) => [key, ""]));
  return { ...withOptions(address, cleared), range: "all" };
}

export function filterOf({ range, options }: Address): Filter {
  const { project, agent, model } = options;
  return { range, project, agent, model };
}
