/** One row of the transcript. Prompts and replies are prose; all else takes a line and opens. */
import type { ComponentChildren, JSX } from "preact";
import { formatDateTime, formatDuration, formatMoment } from "../../text/format";
import { Cost } from "../../ui/Cost";
import { Icon, type IconName } from "../../ui/Icon";
import type { Step, Story, ToolKind } from "../api";
import { failures, hasFailed, threadLabel, toolLabel } from "../facts";
import { Marked } from "../Marked";
import { text } from "../text";
import { Markdown } from "./Markdown";
import type { Row } from "./rows";
import { StepDetails, useWholeStep } from "./StepDetails";

const LINE_PX = 22;
const SUMMARY_CHARACTERS = 300;
const LINE_CHARACTERS = 110;
/** Longer prose is cut short until it is opened. */
const MOST_LINES = { prompt: 7, reply: 24 };

const TOOL_ICONS: Record<ToolKind, IconName> = {
  read: "file",
  edit: "edit",
  shell: "terminal",
  search: "search",
  web: "globe",
  agent: "branch",
  mcp: "plug",
  other: "box",
};

export interface RowProps {
  row: Row;
  story: Story;
  isOpen: boolean;
  /** The rows are a selection, so a subagent's steps stand outside it. */
  isNarrowed: boolean;
  term: string;
  onToggle: () => void;
}

function countLines(prose: string): number {
  let lines = 1 + Math.floor(prose.length / LINE_CHARACTERS);
  for (let at = prose.indexOf("\n"); at >= 0; at = prose.indexOf("\n", at + 1)) lines += 1;
  return lines;
}

export function guessHeight({ is, step }: Row): number {
  if (is !== "step" || (step.type !== "prompt" && step.type !== "reply")) return LINE_PX;
  const lines = Math.min(countLines(step.text), MOST_LINES[step.type]);
  return (lines + (step.type === "prompt" ? 2 : 0)) * LINE_PX;
}

function iconOf({ type, kind, name }: Step): IconName {
  if (type === "tool") return TOOL_ICONS[kind ?? "other"];
  if (type === "error" || name === "StopFailure") return "error";
  if (type === "injected") return "bell";
  if (name?.startsWith("Permission")) return "lock";
  if (name?.endsWith("Compact")) return "loop";
  return type === "thinking" ? "bulb" : "info";
}

function nameOf({ type, name = "" }: Step): string {
  if (type === "tool" || type === "script") return toolLabel(name);
  const events: Record<string, string | undefined> = text.events;
  return type === "event" ? (events[name] ?? name) : text.types[type];
}

/** Agents wrap what they add in tags, which say little on one line. */
function summaryOf({ type, text: whole }: Step): string {
  const head = whole.slice(0, SUMMARY_CHARACTERS);
  if (type === "thinking") return head.replaceAll("**", "");
  return type === "context" || type === "injected"
    ? head.replace(/<\/?[\w-]+>/g, " ").trim()
    : head;
}

function Outcome({ steps, isLive }: { steps: readonly Step[]; isLive: boolean }): JSX.Element {
  const sum = (key: "lines_added" | "lines_removed" | "duration_ms"): number =>
    steps.reduce((total, step) => total + (step[key] ?? 0), 0);
  const { outcome = "ok", exit_code, duration_ms } = steps[0] ?? {};
  const unfinished = isLive ? text.outcomes.running : text.outcomes.noEnd;
  return (
    <>
      {sum("lines_added") + sum("lines_removed") > 0 && (
        <span class="sessions-lines">
          <span class="tone-good">+{sum("lines_added")}</span>{" "}
          <span class="tone-error">-{sum("lines_removed")}</span>
        </span>
      )}
      {outcome === "running" && <span class={isLive ? "tone-good" : "muted"}>{unfinished}</span>}
      {outcome !== "ok" && outcome !== "running" && (
        <span class="tone-error">{exit_code ? text.exit(exit_code) : text.outcomes[outcome]}</span>
      )}
      {duration_ms !== undefined && (
        <span class="sessions-took">{formatDuration(sum("duration_ms"))}</span>
      )}
    </>
  );
}

interface LineProps extends RowProps {
  icon: IconName;
  name: string;
  summary: string;
  children?: ComponentChildren;
}

function Line(props: LineProps): JSX.Element {
  const { row, story, icon, name, summary, children } = props;
  const { thread } = row.step;
  return (
    <button
      type="button"
      class="sessions-line"
      aria-expanded={props.isOpen}
      title={formatDateTime(row.step.ts)}
      onClick={props.onToggle}
    >
      <Icon name={icon} />
      {props.isNarrowed && thread && <i class="one-line">{threadLabel(story.threads, thread)}</i>}
      <b class="one-line">{name}</b>
      <bdi class="one-line">
        <Marked term={props.term}>{summary}</Marked>
      </bdi>
      {children}
    </button>
  );
}

function Failure({ step, term }: { step: Step; term: string }): JSX.Element | null {
  if (!step.error) return null;
  return (
    <p class={`sessions-error one-line ${hasFailed(step) ? "tone-error" : "tone-warning"}`}>
      <Marked term={term}>{step.error}</Marked>
    </p>
  );
}

function TurnHead({ step, story }: { step: Step; story: Story }): JSX.Element | null {
  const turn = story.turns[step.turn];
  if (turn?.id !== step.id) return null;
  return (
    <div class="sessions-turn">
      <h3>{text.turn(step.turn)}</h3>
      <span title={formatDateTime(step.ts)}>{formatMoment(step.ts)}</span>
      <span class="amount">
        {turn.end_ms > turn.start_ms && formatDuration(turn.end_ms - turn.start_ms)}
        {turn.tool_calls > 0 && ` · ${text.toolCount(turn.tool_calls)}`}
      </span>
      {turn.cost_usd !== null && (
        <strong>
          <Cost dollars={turn.cost_usd} unpriced={turn.unpriced_calls} />
        </strong>
      )}
    </div>
  );
}

function Prose({ row: { step }, story, isOpen, term, onToggle }: RowProps): JSX.Element {
  const whole = useWholeStep(story.session, step, isOpen && step.cut === true);
  const source = (whole.value ?? step).text.trim();
  const most = MOST_LINES[step.type === "prompt" ? "prompt" : "reply"];
  const isLong = step.cut === true || countLines(step.text) > most + 3;
  return (
    <>
      {step.type === "prompt" && <TurnHead step={step} story={story} />}
      <div class="sessions-prose" data-short={isLong && !isOpen} dir="auto">
        {step.type === "reply" && term === "" ? (
          <Markdown source={source} />
        ) : (
          <p class="sessions-plain">
            <Marked term={term}>{source}</Marked>
          </p>
        )}
      </div>
      {whole.error !== undefined && <p role="alert">{whole.error}</p>}
      {isLong && (
        <button type="button" class="sessions-more" aria-expanded={isOpen} onClick={onToggle}>
          {isOpen ? text.showLess : text.showAll}
        </button>
      )}
    </>
  );
}

export function RowView(props: RowProps): JSX.Element | null {
  const { row, story, isOpen, term } = props;
  const { step } = row;
  const arrow = isOpen ? "down" : "right";
  if (row.is === "thread") {
    const thread = story.threads[row.thread];
    if (!thread) return null;
    const summary = thread.launcher ? (thread.type ?? "") : thread.name;
    return (
      <Line {...props} icon={arrow} name={text.subagent} summary={summary}>
        {failures(thread) > 0 && <span class="tone-error">{text.failed(failures(thread))}</span>}
        <span class="muted">{text.toolCount(thread.tool_calls)}</span>
        <span class="sessions-took">
          <Cost dollars={thread.cost_usd} unpriced={thread.unpriced_calls} />
        </span>
      </Line>
    );
  }
  if (row.is === "fold") {
    const summary = [...new Set(row.steps.slice(0, 20).map(summaryOf))].join(", ");
    return (
      <>
        <Line
          {...props}
          icon={arrow}
          name={`${nameOf(step)} ×${row.steps.length}`}
          summary={summary}
        >
          <Outcome steps={row.steps} isLive={story.session.live} />
        </Line>
        {!isOpen && <Failure step={step} term={term} />}
      </>
    );
  }
  if (step.type === "prompt" || step.type === "reply") return <Prose {...props} />;
  return (
    <>
      <Line {...props} icon={iconOf(step)} name={nameOf(step)} summary={summaryOf(step)}>
        <Outcome steps={[step]} isLive={story.session.live} />
      </Line>
      {!isOpen && <Failure step={step} term={term} />}
      {isOpen && step.text + (step.outcome ?? "") !== "" && (
        <StepDetails session={story.session} step={step} term={term} />
      )}
    </>
  );
}
