/** Why the session cost what it did. */
import type { JSX } from "preact";
import { common } from "../../text/common";
import { formatCompact, formatCost, formatShare } from "../../text/format";
import { Cost } from "../../ui/Cost";
import { promptTokens } from "../../usage/figures";
import { COST_KINDS, type Story } from "../api";
import { turnLabel } from "../facts";
import { text } from "../text";
import { Ranking, Section, Shares, type InsightProps } from "./Section";
import { Waste } from "./Waste";

/** A cause is named once it explains this share of the cost. */
const NOTABLE_SHARE = 0.15;

const KIND_COLOURS = {
  cache_read: "--series-2",
  cache_write: "--series-3",
  input: "--series-1",
  output: "--series-4",
  other: "--series-rest",
};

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

export function Costs({ story, jump }: InsightProps): JSX.Element {
  const { steps } = story;
  const jumpTo = (id: string) => (): void => jump(steps.find((step) => step.id === id) ?? steps[0]);
  const turns = story.turns.map((turn, number) => ({
    label: number > 0 ? `${number}. ${turn.name}` : turnLabel(turn),
    value: turn.cost_usd ?? 0,
    amount: <Cost dollars={turn.cost_usd} unpriced={turn.unpriced_calls} />,
    onSelect: jumpTo(turn.id),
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
      <Waste story={story} jump={jump} />
      {turns.length > 2 && <Ranking title={text.dearestTurns} bars={turns} />}
      {models.length > 1 && <Ranking title={text.models} bars={models} />}
    </>
  );
}
