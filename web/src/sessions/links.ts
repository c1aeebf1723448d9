/** Addresses within the page. The list's options stay while sessions are opened and closed. */
import { formatAddress, withOptions, type Address } from "../frame/address";

export const LIST_TAB = "sess-list";
export const SEARCH_TAB = "sess-search";

const OF_ONE_SESSION = { at: "", canvas: "" };

export function listAddress(address: Address): Address {
  return withOptions({ ...address, id: "" }, { ...OF_ONE_SESSION, view: "", wide: "" });
}

export function openHref(address: Address, id: string, options: Address["options"] = {}): string {
  const tab = address.tab === SEARCH_TAB ? SEARCH_TAB : LIST_TAB;
  return formatAddress(withOptions({ ...address, tab, id }, { ...OF_ONE_SESSION, ...options }));
}
