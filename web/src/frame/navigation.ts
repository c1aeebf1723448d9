/** The browser's address bar as the one home of an Address. */
import { useEffect, useMemo, useState } from "preact/hooks";
import { formatAddress, parseAddress, withOptions, type Address } from "./address";

export function useAddress(): Address {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return useMemo(() => parseAddress(hash), [hash]);
}

/** Adds a step to the history. `change` gets the address as it is now, which a render may lag. */
export function navigate(change: (address: Address) => Address): void {
  location.hash = formatAddress(change(parseAddress(location.hash)));
}

export function setOptions(changes: Address["options"]): void {
  navigate((address) => withOptions(address, changes));
}

/** As setOptions, without a step in the history: for what changes with every key typed. */
export function replaceOptions(changes: Address["options"]): void {
  location.replace(formatAddress(withOptions(parseAddress(location.hash), changes)));
}
