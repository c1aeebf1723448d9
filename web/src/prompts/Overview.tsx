import type { JSX } from "preact";
import { formatCount, formatShare } from "../text/format";
import { BarList } from "../ui/BarList";
import { Blank } from "../ui/Blank";
import { Card } from "../ui/Panel";
import { TimeChart } from "../ui/TimeChart";
import { Insights } from "./Insights";
import { Dimensions } from "./Meters";
import { TIER_TONES, TIERS } from "./report";
import { tabHref, trendInterval, type TabProps } from "./tabs";
import { text } from "./text";

const words = text.overview;

function formatScore(score: number): string {
  return formatCount(Math.round(score));
}

export function Overview(props: TabProps): JSX.Element {
  const { address, report } = props;
  const amount = (count: number): JSX.Element => (
    <>
      {formatCount(count)}{" "}
      <span class="muted prompts-share">{formatShare(count / report.count)}</span>
    </>
  );
  const tiers = [...TIERS].reverse().map((tier) => ({
    label: text.tiers[tier],
    note: words.bounds[tier],
    value: report.tiers[tier],
    amount: amount(report.tiers[tier]),
    colour: `--${TIER_TONES[tier]}`,
    href: tabHref(address, "pr-prompts", { tier }),
  }));
  const suggestions = report.suggestions.map(({ name, count }) => ({
    label: text.advice[name][0] ?? name,
    value: count,
    amount: amount(count),
    href: tabHref(address, "pr-prompts", { advice: name }),
  }));
  const points = report.trend.map(({ time_ms, avg_score }) => [time_ms, avg_score] as const);

  return (
    <div class="grid">
      <Card title={words.distribution}>
        <BarList bars={tiers} />
      </Card>
      <Card title={words.trend}>
        <TimeChart
          title={words.trend}
          kind="lines"
          interval={trendInterval(address.range)}
          series={[{ label: text.averageScore, points }]}
          format={formatScore}
          height={160}
          hasLegend={false}
        />
      </Card>
      <Card title={words.suggestions}>
        {suggestions.length > 0 ? <BarList bars={suggestions} /> : <Blank>{text.noAdvice}</Blank>}
      </Card>
      <Card title={words.dimensions} note={words.outOf}>
        <Dimensions values={report.dimensions} />
      </Card>
      <Insights {...props} />
    </div>
  );
}
