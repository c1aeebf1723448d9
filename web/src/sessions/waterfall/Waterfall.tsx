/** Where the time went. Each turn has its own axis, since hours can pass between two. */
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { HOUR_MS, MINUTE_MS } from "../../base/calendar";
import { useData } from "../../frame/useData";
import { common } from "../../text/common";
import { formatCount, formatDateTime, formatDuration, formatFineCost } from "../../text/format";
import { Blank } from "../../ui/Blank";
import { Icon } from "../../ui/Icon";
import { Segmented } from "../../ui/Segmented";
import { named, type Spans, type Step, type Story } from "../api";
import { Blocks } from "../Blocks";
import { stepAt, toggled } from "../facts";
import { text } from "../text";
import { StepDetails } from "../transcript/StepDetails";
import { barsOfEvents, barsOfSpans, flatten, type Bar, type BarRow } from "./bars";

const ROW_PX = 22;
const MOST_TICKS = 5;
/** Round lengths of time, in milliseconds. */
const TICK_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * 1000, count * MINUTE_MS]),
  ...[1, 2, 6, 12, 24].map((count) => count * HOUR_MS),
].sort((a, b) => a - b);
const LEGEND = ["model", "tool", "subagent", "wait", "failed"] as const;

interface WaterfallProps {
  story: Story;
  jump: (step?: Step) => void;
}

const guessHeight = ({ depth }: BarRow): number => (depth === 0 ? ROW_PX + 8 : ROW_PX);

function toneOf({ failed, kind }: Bar): string {
  return failed ? "failed" : kind;
}

function Track({ bar, root, depth }: BarRow): JSX.Element {
  const length = Math.max(root.end - root.start, 1);
  const share = (ms: number): string => `${(100 * ms) / length}%`;
  const step = TICK_STEPS.find((each) => each * MOST_TICKS >= length) ?? length / MOST_TICKS;
  const ticks = Array.from(
    { length: Math.floor((0.96 * length) / step) },
    (_, at) => (at + 1) * step,
  );
  return (
    <span
      class="sessions-track"
      style={{ backgroundSize: `${share(step)} 100%` }}
      aria-hidden="true"
    >
      {depth === 0 ? (
        ticks.map((tick) => (
          <small key={tick} style={{ left: share(tick) }}>
            {formatDuration(tick)}
          </small>
        ))
      ) : (
        <i
          data-tone={toneOf(bar)}
          style={{
            left: share(Math.max(0, bar.start - root.start)),
            width: share(bar.end - bar.start),
          }}
        />
      )}
    </span>
  );
}

function BarDetails({ bar, story, jump }: WaterfallProps & { bar: Bar }): JSX.Element {
  const { call, step, span } = bar;
  const tokens = (["input", "cache_read", "cache_write", "output"] as const).map(
    (kind) => call?.[kind] && `${common.figures[kind]} ${formatCount(call[kind])}`,
  );
  const cost = call?.cost_usd && formatFineCost(call.cost_usd);
  const facts = [formatDateTime(bar.start), ...tokens, cost, span?.operation, span?.span_id];
  const show = (): void => jump(step ?? stepAt(story.steps, call?.ts ?? bar.start));
  return (
    <div class="sessions-bar-details">
      <p>
        <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
        <button type="button" class="link" onClick={show}>
          {text.showInTranscript}
        </button>
      </p>
      {step && <StepDetails session={story.session} step={step} term="" />}
    </div>
  );
}

export function Waterfall({ story, jump }: WaterfallProps): JSX.Element {
  const { session } = story;
  const loaded = useData<Spans>("/api/session/spans", {
    parameters: named(session),
    live: session.live,
  });
  const { spans, limit } = loaded.value ?? {};
  const [source, setSource] = useState<"spans" | "events">("spans");
  const [flipped, setFlipped] = useState<ReadonlySet<string>>(new Set());
  const scroller = useRef<HTMLDivElement>(null);
  const roots = useMemo(
    () => (spans?.length && source === "spans" ? barsOfSpans(spans, story) : barsOfEvents(story)),
    [spans, source, story],
  );
  const rows = useMemo(() => flatten(roots, ({ key }) => !flipped.has(key)), [roots, flipped]);

  function draw(row: BarRow): JSX.Element {
    const { bar, depth } = row;
    const isOpen = flipped.has(bar.key) !== (depth === 0);
    return (
      <div key={bar.key} class="sessions-bar" data-root={depth === 0}>
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setFlipped(toggled(flipped, bar.key))}
        >
          <span
            class="one-line"
            style={{ paddingLeft: `${Math.min(depth, 8) * 14}px` }}
            title={bar.summary}
          >
            {depth === 0 && <Icon name={isOpen ? "down" : "right"} />}
            <b class={bar.failed ? "tone-error" : undefined}>{bar.name}</b> <bdi>{bar.summary}</bdi>
          </span>
          <Track {...row} />
          <span class="sessions-took">
            {bar.isInferred && "~"}
            {formatDuration(bar.end - bar.start)}
          </span>
        </button>
        {depth > 0 && isOpen && <BarDetails {...{ bar, story, jump }} />}
      </div>
    );
  }

  if (loaded.loading)
    return (
      <div class="blank waiting" aria-busy="true">
        {common.loading}
      </div>
    );
  const isAllClosed = roots.every(({ key }) => flipped.has(key));
  const sources = (["spans", "events"] as const).map((value) => ({
    value,
    label: text.barSources[value],
  }));
  return (
    <>
      <div class="sessions-toolbar">
        {Boolean(spans?.length) && (
          <Segmented
            label={text.barSources.label}
            value={source}
            choices={sources}
            onChange={setSource}
          />
        )}
        <button
          type="button"
          class="button"
          onClick={() => setFlipped(new Set(isAllClosed ? [] : roots.map(({ key }) => key)))}
        >
          {isAllClosed ? text.expandAll : text.collapseAll}
        </button>
        <p class="sessions-legend">
          {LEGEND.filter((tone) => rows.some(({ bar }) => toneOf(bar) === tone)).map((tone) => (
            <span key={tone} data-tone={tone}>
              {text.tones[tone]}
            </span>
          ))}
        </p>
      </div>
      {loaded.error !== undefined && <p class="stale">{common.stale(loaded.error)}</p>}
      {limit && spans?.length === limit && <p class="stale">{text.spansCut(formatCount(limit))}</p>}
      <div
        ref={scroller}
        class="sessions-scroll sessions-waterfall"
        role="region"
        aria-label={text.views.waterfall}
      >
        <Blocks {...{ rows, scroller, guessHeight, draw }} pinned={0} />
        {rows.length === 0 && <Blank>{text.noCalls}</Blank>}
      </div>
    </>
  );
}
