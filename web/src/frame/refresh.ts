/** When the page asks the daemon for news. A hidden page asks for nothing. */
import { useEffect, useState } from "preact/hooks";
import { fetchHealth, isImporting, type Health } from "../api/status";
import { readPreference, writePreference } from "../base/storage";
import { onEvent, openStream } from "./events";

/** The choices for the time between refreshes. 0 is never, not even when an agent acts. */
export const REFRESH_SECONDS = [0, 15, 30, 60, 300] as const;
const DEFAULT_SECONDS = 30;
const PREFERENCE = "tma1-refresh";

const STATUS_MS = 10_000;
const BUSY_STATUS_MS = 1_000;
/** Lets the calls behind a burst of events reach the store, and bounds the rate of queries. */
const ACTIVITY_DELAY_MS = 3_000;

/** About as many files as agents write to at one moment. */
const LIVE_FILES = 8;

const listeners = new Set<() => void>();

/** Returns a function that ends the subscription. */
export function onRefresh(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function refresh(): void {
  for (const listener of listeners) listener();
}

let seconds: number =
  REFRESH_SECONDS.find((choice) => String(choice) === readPreference(PREFERENCE)) ??
  DEFAULT_SECONDS;
let restartInterval: (() => void) | undefined;

export function refreshSeconds(): number {
  return seconds;
}

export function setRefreshSeconds(chosen: number): void {
  seconds = chosen;
  writePreference(PREFERENCE, String(chosen));
  restartInterval?.();
}

export function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const follow = (): void => setVisible(!document.hidden);
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => document.removeEventListener("visibilitychange", follow);
  }, []);
  return visible;
}

/** Whether the stored figures are all that the daemon has. */
function isSettled(health: Health): boolean {
  return health.state === "ready" && !isImporting(health) && health.status.ingest.queued_rows === 0;
}

/** A few files that wait for a moment are agents at work, and no import to tell of. */
function withoutLiveFiles(health: Health): Health {
  if (health.state !== "ready" || health.status.ingest.files_pending > LIVE_FILES) return health;
  const ingest = { ...health.status.ingest, files_pending: 0, numbers_pending: 0 };
  return { ...health, status: { ...health.status, ingest } };
}

/** Polls the status until stopped, and refreshes the figures whenever they may have moved. */
function watchHealth(report: (health: Health) => void): () => void {
  let stopped = false;
  let timer: number | undefined;
  let outdated = true;
  let hadBacklog = false;

  async function poll(): Promise<void> {
    const health = await fetchHealth();
    if (stopped) return;
    report(hadBacklog ? health : withoutLiveFiles(health));
    hadBacklog = (health.status?.ingest.files_pending ?? 0) > 0;
    if (outdated && health.state === "ready") refresh();
    outdated = !isSettled(health);
    const busy = outdated || hadBacklog;
    timer = window.setTimeout(() => void poll(), busy ? BUSY_STATUS_MS : STATUS_MS);
  }

  void poll();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

/** Refreshes soon after an agent does something, and at intervals for sources without events. */
function watchActivity(): () => void {
  let interval: number | undefined;
  let timer: number | undefined;
  restartInterval = () => {
    clearInterval(interval);
    if (seconds > 0) interval = window.setInterval(refresh, seconds * 1000);
  };
  restartInterval();

  const closeStream = openStream();
  const unsubscribe = onEvent(() => {
    timer ??= window.setTimeout(() => {
      timer = undefined;
      if (seconds > 0) refresh();
    }, ACTIVITY_DELAY_MS);
  });
  return () => {
    restartInterval = undefined;
    closeStream();
    unsubscribe();
    clearInterval(interval);
    clearTimeout(timer);
  };
}

/** Keeps the health and every query on the page current. Use it once, at the root. */
export function useLiveHealth(): Health {
  const visible = useVisible();
  const [health, setHealth] = useState<Health>({ state: "connecting" });
  const ready = health.state === "ready";

  useEffect(() => (visible ? watchHealth(setHealth) : undefined), [visible]);
  useEffect(() => (visible && ready ? watchActivity() : undefined), [visible, ready]);
  return health;
}
