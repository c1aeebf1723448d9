import { useEffect, useRef } from "preact/hooks";
import { getJson, urlOf } from "../../api/client";
import { useEvents } from "../../frame/events";
import { onRefresh, refreshSeconds } from "../../frame/refresh";
import { useLoad, type Data } from "../../frame/useData";
import type { Story } from "../api";
import { isRecent } from "../facts";

/** Lets an event's rows reach the store. A long session waits longer, to be asked for less. */
const EVENT_DELAY_MS = 600;
const DELAY_MS_PER_STEP = 0.2;
/** A longer session that has gone quiet is asked for again only when it acts. */
const CHEAP_STEPS = 1000;
const NO_ANALYSIS = { models: [], turns: [], threads: [], calls: [] };

/** A session, kept current. With `wantsPreview`, a long one first comes as its newest steps. */
export function useStory(id: string, wantsPreview: boolean): Data<Story> {
  const isFirst = useRef(true);
  const askedAhead = useRef<Promise<Story>>();
  async function load(signal: AbortSignal): Promise<Story> {
    const ask = <T>(preview?: string): Promise<T> =>
      getJson(urlOf("/api/session", { id, preview }), signal);
    // The daemon works on the whole while the preview is drawn. Only the whole reports a failure.
    const preview = wantsPreview && isFirst.current ? ask<Story | null>("only") : undefined;
    const whole = askedAhead.current ?? ask<Story>();
    isFirst.current = false;
    askedAhead.current = undefined;
    const told = (await Promise.race([whole, preview?.catch(() => null)])) ?? (await whole);
    if (told.preview) askedAhead.current = whole;
    return { ...NO_ANALYSIS, ...told };
  }
  const story = useLoad(id, load, false);
  const { value, reload } = story;
  useEffect(() => (value?.preview ? reload() : undefined), [value?.preview, reload]);

  const isCheap = !value || (!value.preview && value.steps.length < CHEAP_STEPS);
  const follows = isCheap || isRecent(value.session);
  useEffect(() => (follows ? onRefresh(reload) : undefined), [follows, reload]);

  const timer = useRef<number>();
  useEffect(() => () => clearTimeout(timer.current), []);
  useEvents(({ session_id }) => {
    if (!value || session_id !== value.session.session_id || refreshSeconds() === 0) return;
    const delay = EVENT_DELAY_MS + DELAY_MS_PER_STEP * value.steps.length;
    timer.current ??= window.setTimeout(() => {
      timer.current = undefined;
      reload();
    }, delay);
  });
  return story;
}
