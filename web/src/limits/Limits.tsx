import type { JSX } from "preact";
import { MINUTE_MS } from "../base/calendar";
import { useData, type Data } from "../frame/useData";
import { formatAgo, formatCost, formatDuration, formatMoment, formatShare } from "../text/format";
import { agentLabel } from "../text/labels";
import { Badge } from "../ui/Badge";
import { Cost } from "../ui/Cost";
import { Notice } from "../ui/Notice";
import { Panel } from "../ui/Panel";
import { Prose } from "../ui/Prose";
import "./limits.css";
import { Meter, toneOf } from "./Meter";
import { text } from "./text";

const WEEK_MINUTES = 10_080;
const FIVE_HOURS_MINUTES = 300;
/** An hourly rate from less would be a projection. */
const LEAST_MINUTES_FOR_RATE = 60;

/** An open window of GET /api/blocks. Only a reported one has a limit. */
export interface Block {
  agent: string;
  window_minutes: number;
  end: string;
  limit?: string;
  used_percent?: number;
  reported_at?: string;
  cost_usd: number | null;
  unpriced_calls: number;
  burn: { minutes: number; usd_per_hour: number | null; full_at?: string };
}

function lengthOf(minutes: number): string {
  if (minutes === WEEK_MINUTES) return text.week;
  return minutes === FIVE_HOURS_MINUTES ? text.fiveHours : formatDuration(minutes * MINUTE_MS);
}

function nameOf({ agent, window_minutes, limit = agent }: Block): string {
  const [group] = limit.split(".");
  const parts = [agentLabel(agent), lengthOf(window_minutes), group === agent ? "" : group];
  return parts.filter(Boolean).join(" · ");
}

function Row({ block }: { block: Block }): JSX.Element {
  const { used_percent, reported_at, burn } = block;
  const share = used_percent === undefined ? undefined : used_percent / 100;
  const end = formatMoment(Date.parse(block.end));
  const facts = [
    burn.minutes >= LEAST_MINUTES_FOR_RATE &&
      burn.usd_per_hour !== null &&
      text.perHour(formatCost(burn.usd_per_hour)),
    share === undefined ? text.endsAbout(end) : text.resets(end),
    reported_at && text.reported(formatAgo(Date.parse(reported_at))),
  ];
  return (
    <li class="limits-row">
      <bdi>{nameOf(block)}</bdi>
      <Badge tone={toneOf(share ?? 0)}>
        {share === undefined ? text.estimate : formatShare(share)}
      </Badge>
      {share !== undefined && <Meter share={share} />}
      <small class="muted">
        <Cost dollars={block.cost_usd} unpriced={block.unpriced_calls} /> ·{" "}
        {facts.filter(Boolean).join(" · ")}
      </small>
      {burn.full_at && burn.minutes >= LEAST_MINUTES_FOR_RATE && (
        <small class="limits-warning">{text.fullAt(formatMoment(Date.parse(burn.full_at)))}</small>
      )}
    </li>
  );
}

function byAgent(a: Block, b: Block): number {
  return a.agent.localeCompare(b.agent) || a.window_minutes - b.window_minutes;
}

type Blocks = Data<{ blocks: Block[] }>;

export function useLimits(): Blocks {
  return useData("/api/blocks", { parameters: { active: "1" } });
}

function shareOf({ used_percent = 0 }: Block): number {
  return used_percent / 100;
}

export function nearlyUsed({ value }: Blocks): Block[] {
  return value?.blocks.filter((block) => toneOf(shareOf(block)) !== "neutral") ?? [];
}

function Alert({ block }: { block: Block }): JSX.Element {
  const share = shareOf(block);
  const isFull = share >= 1;
  return (
    <Notice tone={isFull ? "error" : "warning"} title={isFull ? text.reached : text.nearlyReached}>
      <bdi>{nameOf(block)}</bdi> · {formatShare(share)} ·{" "}
      {text.resets(formatMoment(Date.parse(block.end)))}
    </Notice>
  );
}

export function LimitAlerts({ reached }: { reached: readonly Block[] }): JSX.Element {
  return (
    <>
      {reached.map((block) => (
        <Alert key={nameOf(block)} block={block} />
      ))}
    </>
  );
}

export function Limits({ data }: { data: Blocks }): JSX.Element {
  return (
    <Panel
      title={text.limits}
      data={data}
      isEmpty={({ blocks }) => blocks.length === 0}
      empty={text.noWindow}
    >
      {({ blocks }) => (
        <>
          <ul class="rows">
            {[...blocks].sort(byAgent).map((block) => (
              <Row key={nameOf(block)} block={block} />
            ))}
          </ul>
          {blocks.some((block) => block.limit === undefined) && (
            <p class="limits-note muted">
              <Prose>{text.aboutEstimates}</Prose>
            </p>
          )}
        </>
      )}
    </Panel>
  );
}
