import { HOUR_MS, DAY_MS } from "../base/calendar";
import { formatAddress, onPage, withOptions, type Address } from "../frame/address";
import { intervalOf, type Interval, type Range } from "../frame/ranges";
import type { Report } from "./report";
import type { Reviewer } from "./reviews";

export const TABS = ["pr-overview", "pr-prompts", "pr-patterns"] as const;
export type Tab = (typeof TABS)[number];

export interface TabProps {
  address: Address;
  report: Report;
  /** Undefined until it is known. */
  reviewer: Reviewer | undefined;
}

export function tabHref(address: Address, tab: Tab, options: Address["options"] = {}): string {
  return formatAddress(withOptions(onPage(address, "prompts", tab), options));
}

/** The trend goes by day, unless the range is a day or two. Prompts are too few for less. */
export function trendInterval(range: Range): Interval {
  const interval = intervalOf(range);
  const length = (interval.to ?? Date.now()) - (interval.from ?? 0);
  if (length <= 2 * HOUR_MS) return interval;
  return { ...interval, bucket: length <= 2 * DAY_MS ? HOUR_MS : DAY_MS };
}
