import type { FunctionComponent } from "preact";
import type { Health } from "../api/status";
import type { Scope } from "../api/usage";
import type { Day } from "../base/calendar";
import type { Messages } from "../text/messages";
import type { Address } from "./address";

/** What the frame gives a page. */
export interface PageProps {
  address: Address;
  /** The filter bar's choices, as a query takes them. */
  scope: Scope;
  today: Day;
  health: Health;
  /** Whether any call is stored, whatever the filters. Undefined until that is known. */
  hasHistory: boolean | undefined;
}

export interface Page {
  /** Its name in the address and in the message table. */
  id: keyof Messages["pages"];
  Content: FunctionComponent<PageProps>;
}

/** In the order of the navigation. The first is the home page. */
export type Pages = readonly [Page, ...Page[]];
