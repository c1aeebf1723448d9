/** Why the session cost what it did. */
import type { JSX } from "preact";
import { MINUTE_MS } from "../../base/calendar";
import { common } from "../../text/common";
import { formatClock, formatCompact, formatCost, formatDuration } from "../../text/format";
import { formatShare } from "../../text/format";
import { BarList, type Bar } from "../../ui/BarList";
import { Cost } from "../../ui/Cost";
import { COST_KINDS, type Call, type Story } from "../api";
import { promptTokens, stepAt, toolLabel, turnLabel } from "../facts";
import { text } from "../text";
import { Section, Shares, type InsightProps } from "./Section";

const RANKED = 5;
const HALF_CENT = 0.005;
/** The shortest time for which providers keep a cache. */
const CACHE_LIFE_MS = 5 * MINUTE_MS;
/** A cause is named once it explains this share of the cost. */
const NOTABLE_SHARE = 0.15;

const KIND_COLOURS = {
  cache_read: "--series-2",
  cache_write: "--series-3",
  input: "--series-1",
  output: "--series-4",
  other: "--series-rest",
};

type Miss = NonNullable<Call["cache_miss"]> & { ts: number };

function missesOf({ calls }: Story): Miss[] {
  return calls.flatMap(({ ts, cache_miss }) => (cache_miss ? [{ ts, ...cache_miss }] : []));
}

/** A few sentences, the first about the kind of token that took most. */
function explain(story: Story, cost: number): string[] {
  const { session, cost_by_kind: costs, threads } = story;
  const share = (part: number): string => formatShare(part / cost);
  const dearest = COST_KINDS.reduce((most, kind) => (costs[kind] > costs[most] ? kind : most));
  const average = formatCompact((promptTokens(session) ?? 0) / Math.max(session.calls, 1));
  const sentences = [text.why[dearest](share(costs[dearest]))];
  if (dearest !== "output" && dearest !== "other" && session.calls > 1) {
    sentences.push(text.why.calls(session.calls, average));
  }
  const misses = missesOf(story);
  const missed = misses.reduce((sum, miss) => sum + miss.cost_usd, 0);
  if (missed / cost >= NOTABLE_SHARE) sentences.push(text.why.misses(misses.length, share(missed)));
  const delegated = threads.slice(1).reduce((sum, thread) => sum + (thread.cost_usd ?? 0), 0);
  if (delegated / cost >= NOTABLE_SHARE) sentences.push(text.why.subagents(share(delegated)));
  return sentences;
}

function Why({ story }: { story: Story }): JSX.Element {
  const { cost_usd: cost, unpriced_calls, calls, input } = story.session;
  const lacksPrice = unpriced_calls > 0 && input !== null;
  const parts = COST_KINDS.map((kind) => ({
    label: kind === "other" ? text.otherCost : common.figures[kind],
    value: story.cost_by_kind[kind],
    amount: formatCost(story.cost_by_kind[kind]),
    colour: KIND_COLOURS[kind],
  }));
  const unpriced = story.models.filter((model) => model.unpriced_calls > 0);
  const names = unpriced.map(({ model }) => model || common.notRecorded).join(", ");
  return (
    <Section title={text.whyTitle}>
      {cost !== null && cost > 0 && (
        <>
          <div class="sessions-why">
            {explain(story, cost).map((sentence) => (
              <p key={sentence}>{sentence}</p>
            ))}
          </div>
          <Shares parts={parts} />
        </>
      )}
      {lacksPrice && <p class="sessions-note">{text.noPrice(unpriced_calls, names)}</p>}
      {!cost && !lacksPrice && (
        <p class="sessions-note">
          {cost === 0 && calls === 0 ? text.nothingBilled : text.noTokens}
        </p>
      )}
    </Section>
  );
}

function Ranking(props: { title: string; note?: string; bars: Bar[] }): JSX.Element | null {
  const bars = props.bars.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
  if (bars.length === 0) return null;
  return (
    <Section title={props.title} note={props.note}>
      <BarList bars={bars.slice(0, RANKED)} />
    </Section>
  );
}

function causeOf({ new_model, idle_ms }: Miss): string {
  if (new_model) return text.missAfterModel;
  return idle_ms >= CACHE_LIFE_MS
    ? text.missAfterPause(formatDuration(idle_ms))
    : text.missAfterChange;
}

export function Costs({ story, jump }: InsightProps): JSX.Element {
  const { steps } = story;
  const jumpTo = (id: string) => (): void => jump(steps.find((step) => step.id === id) ?? steps[0]);
  const turns = story.turns.map((turn, number) => ({
    label: number > 0 ? `${number}. ${turn.name}` : turnLabel(turn),
    value: turn.cost_usd ?? 0,
    amount: <Cost dollars={turn.cost_usd} unpriced={turn.unpriced_calls} />,
    onSelect: jumpTo(turn.id),
  }));
  const misses = missesOf(story).map((miss) => ({
    label: `${formatClock(miss.ts)} ${causeOf(miss)}`,
    value: miss.cost_usd,
    note: formatCompact(miss.tokens),
    amount: formatCost(miss.cost_usd),
    colour: "--series-3",
    onSelect: () => jump(stepAt(steps, miss.ts)),
  }));
  const results = story.dearest_results.map((result) => ({
    label: `${toolLabel(result.name)} ${result.text}`,
    value: (result.cost_usd ?? 0) >= HALF_CENT ? (result.cost_usd ?? 0) : 0,
    note: `~${formatCompact(result.tokens)} × ${result.calls}`,
    amount: `~${formatCost(result.cost_usd ?? 0)}`,
    colour: "--series-2",
    onSelect: jumpTo(result.step),
  }));
  const models = story.models.map((model) => ({
    label: model.model || common.notRecorded,
    value: model.cost_usd ?? Number.MIN_VALUE,
    note: text.callCount(model.calls),
    amount: <Cost dollars={model.cost_usd} unpriced={model.unpriced_calls} />,
  }));
  return (
    <>
      <Why story={story} />
      {turns.length > 2 && <Ranking title={text.dearestTurns} bars={turns} />}
      <Ranking title={text.cacheMisses} note={text.cacheMissesNote} bars={misses} />
      <Ranking title={text.dearestResults} note={text.dearestResultsNote} bars={results} />
      {models.length > 1 && <Ranking title={text.models} bars={models} />}
    </>
  );
}
