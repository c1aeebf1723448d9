/** /api/knowledge/<operation>, kept current by the layer's own event stream. */
import { useEffect, useState } from "preact/hooks";
import { getJson, postJson, urlOf, type Parameters } from "../api/client";
import { withKey } from "../api/key";
import { useVisible } from "../frame/refresh";
import { useLoad, type Data } from "../frame/useData";

const ROOT = "/api/knowledge/";
const PAGE_ROWS = 100;
/** Gathers a burst of changes into one reload. */
const CHANGE_DELAY_MS = 250;

const listeners = new Set<() => void>();

function reloadAll(): void {
  for (const listener of listeners) listener();
}

/** Use it once, at the root of the area. */
export function useChanges(): void {
  const visible = useVisible();
  useEffect(() => {
    if (!visible) return undefined;
    let timer: number | undefined;
    const source = new EventSource(withKey(`${ROOT}stream`));
    source.onopen = source.onmessage = () => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        reloadAll();
      }, CHANGE_DELAY_MS);
    };
    return () => {
      source.close();
      clearTimeout(timer);
    };
  }, [visible]);
}

function useFollowing<T>(
  key: string | undefined,
  load: (signal: AbortSignal) => Promise<T>,
): Data<T> {
  const data = useLoad(key, load);
  const { reload } = data;
  useEffect(() => {
    listeners.add(reload);
    return () => listeners.delete(reload);
  }, [reload]);
  return data;
}

/** An undefined operation loads nothing. */
export function useOperation<T>(
  operation: string | undefined,
  parameters: Parameters = {},
): Data<T> {
  const url = operation && urlOf(ROOT + operation, parameters);
  return useFollowing(url, (signal) => getJson<T>(url ?? "", signal));
}

export interface Page<Row, Rest> {
  rows: Row[];
  /** The last reply. */
  reply: Rest & { total?: number; next?: string };
}

export interface Listing<Row, Rest = object> extends Data<Page<Row, Rest>> {
  showMore: () => void;
}

/** A listing whose rows are under the operation's own name, as far as the reader has asked. */
export function useListing<Row, Rest = object>(
  operation: string,
  parameters: Parameters,
): Listing<Row, Rest> {
  const first = urlOf(operation, parameters);
  const [asked, setAsked] = useState({ first, pages: 1 });
  const pages = asked.first === first ? asked.pages : 1;

  async function load(signal: AbortSignal): Promise<Page<Row, Rest>> {
    const rows: Row[] = [];
    for (let page = 1, cursor: string | undefined; ; page++) {
      const url = urlOf(ROOT + operation, { limit: PAGE_ROWS, ...parameters, cursor });
      const reply = await getJson<Page<Row, Rest>["reply"] & Record<string, Row[]>>(url, signal);
      rows.push(...(reply[operation] ?? []));
      cursor = reply.next;
      if (page === pages || !cursor) return { rows, reply };
    }
  }
  const data = useFollowing(`${pages} ${first}`, load);
  return { ...data, showMore: () => setAsked({ first, pages: pages + 1 }) };
}

/** Rejects with the daemon's own words for a failure. */
export async function act(operation: string, parameters: object): Promise<void> {
  await postJson(ROOT + operation, parameters);
  reloadAll();
}
