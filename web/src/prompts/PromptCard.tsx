import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { sessionHref } from "../frame/address";
import { formatCompact, formatPastMoment } from "../text/format";
import { agentLabel } from "../text/labels";
import { Badge } from "../ui/Badge";
import { CopyButton } from "../ui/CopyButton";
import { Cost } from "../ui/Cost";
import { Icon } from "../ui/Icon";
import { Ask } from "./Ask";
import { Dimensions, Meters } from "./Meters";
import { TIER_TONES, type Prompt } from "./report";
import { reviewPrompt, useAsking, type Review } from "./reviews";
import type { TabProps } from "./tabs";
import { text } from "./text";

const REVIEW_POINTS = 5;
/** A card's head has room for this much, even on a phone, and for no more than the second. */
const ALWAYS_SHOWN_CHARACTERS = 40;
const HEAD_CHARACTERS = 400;

/** A review costs money, so it outlasts its card until the page is loaded again. */
const reviews = new Map<string, Review>();

function ReviewView({ review }: { review: Review }): JSX.Element {
  const meters = Object.entries(review.points).map(([part, { score, awarded }]) => ({
    label: text.review.parts[part as keyof Review["points"]],
    value: score,
    note: awarded.join(", "),
  }));
  return (
    <div class="prompts-columns">
      <div>
        <h3>{text.review.title(review.model, review.total, meters.length * REVIEW_POINTS)}</h3>
        <Meters meters={meters} most={REVIEW_POINTS} />
      </div>
      <div>
        <p>{review.reasoning}</p>
        <ul class="prompts-advice">
          {review.suggestions.map((suggestion, index) => (
            <li key={index}>{suggestion}</li>
          ))}
        </ul>
        {review.rewrite && (
          <>
            <blockquote>{review.rewrite}</blockquote>
            <div>
              <CopyButton value={review.rewrite} label={text.review.copyRewrite} />
            </div>
          </>
        )}
      </div>
    </div>
  );
}

type PromptProps = Omit<TabProps, "report"> & { prompt: Prompt };

function Details({ address, reviewer, prompt }: PromptProps): JSX.Element {
  const asking = useAsking(async () => reviews.set(prompt.id, await reviewPrompt(prompt)));
  const review = reviews.get(prompt.id);
  const { content } = prompt;
  return (
    <div class="prompts-details prompts-stack">
      {(content.length > ALWAYS_SHOWN_CHARACTERS || content.includes("\n")) && (
        <blockquote class="prompts-text" tabIndex={0}>
          {content}
          {prompt.is_cut && "…"}
        </blockquote>
      )}
      <p class="one-line muted">
        <a class="link" href={sessionHref(address, prompt.session_id, prompt.time_ms)}>
          {text.list.openSession}
        </a>
        {!content.startsWith(prompt.title) && <bdi> · {prompt.title}</bdi>}
      </p>
      <div class="prompts-columns">
        <div>
          <h3>{text.overview.dimensions}</h3>
          <Dimensions values={prompt.dimensions} />
        </div>
        <div>
          <h3>{text.list.suggestions}</h3>
          {prompt.suggestions.length === 0 && <p class="muted">{text.noAdvice}</p>}
          <ul class="prompts-advice">
            {prompt.suggestions.map((advice) => (
              <li key={advice}>
                {text.advice[advice][0]}
                <p class="muted">{text.advice[advice][1]}</p>
              </li>
            ))}
          </ul>
        </div>
      </div>
      {review && <ReviewView review={review} />}
      <Ask {...{ address, reviewer, asking }} label={text.review.ask} sends={text.review.sends} />
    </div>
  );
}

export function PromptCard(props: PromptProps): JSX.Element {
  const { prompt } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <li class="prompts-card">
      <button
        type="button"
        class="prompts-head"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <span
          class={`prompts-score tone-${TIER_TONES[prompt.tier]}`}
          title={text.tiers[prompt.tier]}
        >
          {prompt.score}
        </span>
        <span class="prompts-opening" dir="auto">
          {prompt.content.slice(0, HEAD_CHARACTERS)}
        </span>
        <span class="prompts-facts">
          <span>{formatPastMoment(prompt.time_ms)}</span>
          {prompt.project && <bdi>{prompt.project}</bdi>}
          <span>{agentLabel(prompt.agent)}</span>
          <span>{text.list.turns(prompt.turns)}</span>
          <span>{text.list.tools(prompt.tool_calls)}</span>
          {prompt.total_tokens > 0 && (
            <span>{text.list.tokens(formatCompact(prompt.total_tokens))}</span>
          )}
          {prompt.tool_failures > 0 && (
            <Badge tone="error">{text.list.failed(prompt.tool_failures)}</Badge>
          )}
        </span>
        <span class="prompts-cost">
          <Cost dollars={prompt.cost_usd} unpriced={prompt.unpriced_calls} />
        </span>
        <Icon name={isOpen ? "down" : "right"} />
      </button>
      {isOpen && <Details {...props} />}
    </li>
  );
}
