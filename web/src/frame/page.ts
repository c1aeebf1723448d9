import type { FunctionComponent } from "preact";
import type { Health } from "../api/status";
import type { Address } from "./address";
import type { Filter, FilterKey } from "./filter";
import type { text } from "./text";

/** What the frame gives a page. */
export interface PageProps {
  address: Address;
  /** The filter bar's choices, for useData. Those that the page does not show are left out. */
  filter: Filter;
  health: Health;
  /** Whether any call is stored, whatever the filters. Undefined until that is known. */
  hasHistory: boolean | undefined;
}

export interface Page {
  /** Its name in the address and in the frame's texts. */
  id: keyof typeof text.pages;
  /** Other names that lead here. The address keeps the name it was given. */
  aliases?: readonly string[];
  /** The parts of the filter bar that apply. By default, all. */
  filters?: readonly ("range" | FilterKey)[];
  /** Fills the window's width, and its height under the filter bar, and scrolls its own parts. */
  fillsWindow?: boolean;
  /** A rule sets it, and the pages after it, apart in the navigation. */
  opensGroup?: boolean;
  /** Stands beside its name in the navigation, on every page, once the store has answered. */
  Badge?: FunctionComponent;
  Content: FunctionComponent<PageProps>;
}

/** In the order of the navigation. The first is the home page. */
export type Pages = readonly [Page, ...Page[]];

export function pageNamed(pages: Pages, name: string): Page | undefined {
  return pages.find(({ id, aliases }) => id === name || aliases?.includes(name));
}
