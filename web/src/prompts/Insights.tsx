import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { oneOf } from "../base/choices";
import { formatRange, NAMED_RANGES } from "../frame/ranges";
import { text as frame } from "../frame/text";
import { useLoad } from "../frame/useData";
import { formatDateTime } from "../text/format";
import { Badge } from "../ui/Badge";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Panel";
import { Select } from "../ui/Select";
import { Ask } from "./Ask";
import { sampleOf } from "./report";
import { loadHistory, loadInsight, reviewSample, saveInsight, useAsking } from "./reviews";
import type { Habit, Insight } from "./reviews";
import type { TabProps } from "./tabs";
import { text } from "./text";

const words = text.insights;
const FREQUENCIES = ["high", "medium", "low"] as const;
const FREQUENCY_TONES = { high: "error", medium: "warning", low: "neutral" } as const;

function HabitView({ habit, insight }: { habit: Habit; insight: Insight }): JSX.Element {
  const frequency = oneOf(FREQUENCIES, habit.frequency);
  const examples = Array.isArray(habit.examples) ? habit.examples : [];
  return (
    <li>
      <strong>{habit.issue}</strong>{" "}
      {frequency && <Badge tone={FREQUENCY_TONES[frequency]}>{words.frequency[frequency]}</Badge>}
      <p>{habit.suggestion}</p>
      <p class="muted">{habit.explanation}</p>
      {examples.map((place) => (
        <blockquote key={place} class="one-line">
          {insight.sample_prompts[place - 1]?.content}
        </blockquote>
      ))}
    </li>
  );
}

function InsightView({ insight }: { insight: Insight }): JSX.Element {
  const named = oneOf(NAMED_RANGES, insight.time_range);
  const facts = [
    insight.model,
    words.sampled(insight.sample_size, insight.total_prompts),
    `${text.score} ${insight.avg_score}`,
    named ? frame.ranges[named] : insight.time_range,
  ];
  return (
    <>
      <p class="prompts-summary">{insight.summary}</p>
      {insight.top_tip && (
        <Notice tone="info" title={words.topTip}>
          {insight.top_tip}
        </Notice>
      )}
      <ul class="prompts-habits">
        {insight.patterns.map((habit, index) => (
          <HabitView key={index} habit={habit} insight={insight} />
        ))}
      </ul>
      <small class="muted">{facts.filter(Boolean).join(" · ")}</small>
    </>
  );
}

/** A model's reading of a sample, and those that were saved before. */
export function Insights({ address, report, reviewer }: TabProps): JSX.Element {
  const history = useLoad("history", loadHistory, false);
  const [chosen, choose] = useState<string>();
  // It was paid for, so it is shown even when it cannot be saved.
  const [unsaved, setUnsaved] = useState<Insight>();
  const id = chosen ?? history.value?.[0]?.insight_id;
  const saved = useLoad(id, (signal) => loadInsight(id ?? "", signal), false);

  const sample = sampleOf(report.prompts);
  const asking = useAsking(async () => {
    const insight = await reviewSample(report, sample, formatRange(address.range));
    try {
      choose(await saveInsight(insight));
    } catch (failure) {
      setUnsaved(insight);
      throw failure;
    }
    setUnsaved(undefined);
    history.reload();
  });

  const choices = history.value?.map((each) => ({
    value: each.insight_id,
    label: formatDateTime(each.ts),
  }));
  const picker = id && choices && !unsaved && (
    <Select label={words.history} value={id} choices={choices} onChange={choose} />
  );
  return (
    <Card title={words.title} note={words.note} controls={picker} padded wide>
      <div class="prompts-stack">
        {history.error !== undefined && <Loaded data={history}>{() => null}</Loaded>}
        {unsaved && <InsightView insight={unsaved} />}
        {!unsaved && id && (
          <Loaded data={saved}>
            {([insight]) => insight && <InsightView insight={insight} />}
          </Loaded>
        )}
        <Ask
          {...{ address, reviewer, asking }}
          label={words.ask}
          sends={(model, host) => words.sends(sample.length, model, host)}
        />
      </div>
    </Card>
  );
}
