/** Data from the daemon, kept current. Give the result to <Panel> or <Loaded>. */
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { getJson, messageOf, urlOf, type Parameters } from "../api/client";
import { serial } from "../base/serial";
import { filterParameters, type Filter } from "./filter";
import { onRefresh } from "./refresh";

/** A refresh waits until this many times the last load's duration have passed, up to a limit. */
const REST_FACTOR = 10;
const LONGEST_REST_MS = 10_000;

export interface Data<T> {
  /** While `loading`, the answer to an earlier request, if there was one. */
  value?: T;
  /** With a value, its latest refresh failed. */
  error?: string;
  loading: boolean;
  reload: () => void;
}

interface Answer<T> {
  key?: string;
  value?: T;
  error?: string;
}

/**
 * Runs `load` now, whenever `key` changes and, if `live`, on every refresh of the dashboard.
 * An undefined key loads nothing.
 */
export function useLoad<T>(
  key: string | undefined,
  load: (signal: AbortSignal) => Promise<T>,
  live = true,
): Data<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  const latest = useRef(load);
  latest.current = load;
  const again = useRef<() => void>();
  const restsUntil = useRef(0);

  // A plain effect would ask only once the page has been painted.
  useLayoutEffect(() => {
    if (key === undefined) return undefined;
    const requests = new AbortController();
    let value: T | undefined;
    again.current = serial(async () => {
      const began = performance.now();
      let error: string | undefined;
      try {
        value = await latest.current(requests.signal);
      } catch (failure) {
        error = messageOf(failure);
      }
      if (requests.signal.aborted) return;
      const rest = Math.min(REST_FACTOR * (performance.now() - began), LONGEST_REST_MS);
      restsUntil.current = began + rest;
      setAnswer({ key, value, error });
    });
    again.current();
    return () => {
      again.current = undefined;
      requests.abort();
    };
  }, [key]);

  const reload = useCallback(() => again.current?.(), []);
  useEffect(() => {
    if (!live) return undefined;
    let timer: number | undefined;
    const unsubscribe = onRefresh(() => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        if (!document.hidden) reload();
      }, restsUntil.current - performance.now());
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [live, reload]);

  if (key === undefined) return { loading: false, reload };
  const loading = answer.key !== key;
  return { value: answer.value, error: loading ? undefined : answer.error, loading, reload };
}

export interface Request {
  filter?: Filter;
  /** These win over the filter's. */
  parameters?: Parameters;
  /** False for what need not be asked again on every refresh. */
  live?: boolean;
}

/** GETs a route's JSON. An undefined path loads nothing. */
export function useData<T>(path: string | undefined, request: Request = {}): Data<T> {
  const { filter, parameters, live } = request;
  const key = path && JSON.stringify([path, filter, parameters]);
  const url = (): string =>
    urlOf(path ?? "", { ...(filter && filterParameters(filter)), ...parameters });
  return useLoad(key, (signal) => getJson<T>(url(), signal), live);
}
