/** Keeps the situation current on every page, and in a hidden tab, for the count in its title. */
import { useEffect, useState } from "preact/hooks";
import { getJson } from "../api/client";
import { onEvent, onStreamOpen, openStream } from "../frame/events";
import { useVisible } from "../frame/refresh";
import { useLoad, type Data } from "../frame/useData";
import { BUDGETS_PATH, type Budget } from "../limits/budget";
import { situationOf, type Finding, type NowReply, type Situation } from "./situation";

/** After an event, once soon and once more for what reached the store late. */
const EVENT_DELAY_MS = 400;
const SETTLE_DELAY_MS = 2_500;
const POLL_MS = 30_000;
const STREAM_LOCK = "tma1-stream";

export interface Watched extends Situation {
  /** Those that have reached 80%. */
  budgets: Budget[];
}

/** A failure is shown by the Budgets panel, and must not hide what else needs the reader. */
async function reachedBudgets(signal: AbortSignal): Promise<Budget[]> {
  const reply = await getJson<{ budgets: Budget[] }>(BUDGETS_PATH, signal).catch(() => undefined);
  return reply?.budgets.filter(({ state }) => state !== "ok") ?? [];
}

async function load(signal: AbortSignal): Promise<Watched> {
  const [reply, { findings }, budgets] = await Promise.all([
    getJson<NowReply>("/api/overview/now", signal),
    getJson<{ findings: Finding[] }>("/api/context/findings", signal),
    reachedBudgets(signal),
  ]);
  return { ...situationOf(reply, findings), budgets };
}

/** A browser allows few connections to one address, so only one hidden tab keeps the stream. */
function streamWhileHidden(): () => void {
  const request = new AbortController();
  const { signal } = request;
  const hold = (): Promise<void> =>
    new Promise((release) => {
      if (signal.aborted) {
        release();
        return;
      }
      const close = openStream();
      signal.addEventListener("abort", () => {
        close();
        release();
      });
    });
  if (isSecureContext)
    navigator.locks.request(STREAM_LOCK, { signal }, hold).catch(() => undefined);
  return () => request.abort();
}

function reloadOnEvents(reload: () => void): () => void {
  let soon: number | undefined;
  let settled: number | undefined;
  const poll = setInterval(reload, POLL_MS);
  const reloadTwice = (): void => {
    soon ??= window.setTimeout(() => {
      soon = undefined;
      reload();
    }, EVENT_DELAY_MS);
    clearTimeout(settled);
    settled = window.setTimeout(reload, SETTLE_DELAY_MS);
  };
  const subscriptions = [onEvent(reloadTwice), onStreamOpen(reloadTwice)];
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    clearInterval(poll);
    clearTimeout(soon);
    clearTimeout(settled);
  };
}

let latest: Data<Watched> = { loading: true, reload: () => undefined };
const readers = new Set<(data: Data<Watched>) => void>();

/** Use it once. */
export function useWatch(): Watched | undefined {
  const visible = useVisible();
  const { value, error, loading, reload } = useLoad("now", load);
  useEffect(() => reloadOnEvents(reload), [reload]);
  useEffect(() => (visible ? undefined : streamWhileHidden()), [visible]);
  useEffect(() => {
    latest = { value, error, loading, reload };
    for (const reader of readers) reader(latest);
  }, [value, error, loading, reload]);
  return value;
}

/** What useWatch last found. */
export function useSituation(): Data<Watched> {
  const [data, setData] = useState(latest);
  useEffect(() => {
    setData(latest);
    readers.add(setData);
    return () => void readers.delete(setData);
  }, []);
  return data;
}
