/** What stands beside the transcript. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { pageHref, type Address } from "../../frame/address";
import { common } from "../../text/common";
import { formatCompact, formatCount, formatDuration } from "../../text/format";
import { Cost } from "../../ui/Cost";
import { TEXT_SOURCES, type Part, type Story } from "../api";
import { relativePath, threadLabel } from "../facts";
import { text } from "../text";
import { Anomalies } from "./Anomalies";
import { Costs } from "./Costs";
import { Section, Shares, type InsightProps } from "./Section";

const FIRST_FILES = 20;
const FIRST_THREADS = 30;
const SOURCE_COLOURS = [
  "--series-rest",
  "--series-1",
  "--series-6",
  "--series-2",
  "--series-3",
  "--series-4",
];

function ShowAll({ count, onClick }: { count: number; onClick: () => void }): JSX.Element {
  return (
    <button type="button" class="sessions-more" onClick={onClick}>
      {text.showAll} ({formatCount(count)})
    </button>
  );
}

/** Each thread's number and depth, a parent before its children. */
function treeOf(threads: readonly Part[], thread = 0, depth = 0): [number, number][] {
  const children = threads.flatMap(({ parent = 0 }, child) =>
    child > thread && parent === thread ? [child] : [],
  );
  return [[thread, depth], ...children.flatMap((child) => treeOf(threads, child, depth + 1))];
}

function Subagents({ story, jump }: InsightProps): JSX.Element | null {
  const [showsAll, setShowsAll] = useState(false);
  const { threads, steps } = story;
  if (threads.length < 2) return null;
  const timed = threads.filter(({ start_ms }) => start_ms > 0);
  const start = Math.min(...timed.map(({ start_ms }) => start_ms));
  const length = Math.max(...timed.map(({ end_ms }) => end_ms - start), 1);
  const tree = treeOf(threads).slice(0, showsAll ? undefined : FIRST_THREADS);
  return (
    <Section title={text.subagents} note={text.subagentsNote}>
      <ul class="bar-list">
        {tree.map(([number, depth]) => {
          const thread = threads[number];
          if (!thread) return null;
          const label = threadLabel(threads, number);
          const took = thread.end_ms - thread.start_ms;
          const first = (): void =>
            jump(steps.find((step) => (step.thread ?? 0) === number && !step.quiet));
          return (
            <li key={number} style={{ paddingLeft: `${Math.min(depth, 5) * 12}px` }}>
              <button type="button" title={thread.type ?? label} onClick={first}>
                {depth > 0 && "↳ "}
                {label}
              </button>
              <small>{formatDuration(took)}</small>
              <span class="amount">
                <Cost dollars={thread.cost_usd} unpriced={thread.unpriced_calls} />
              </span>
              <span
                class="bar-list-bar"
                style={{
                  left: `${Math.max(0, (99 * (thread.start_ms - start)) / length)}%`,
                  width: `${1 + (99 * took) / length}%`,
                  background: `var(${depth > 0 ? "--series-4" : "--series-1"})`,
                }}
              />
            </li>
          );
        })}
      </ul>
      {tree.length < threads.length && (
        <ShowAll count={threads.length - 1} onClick={() => setShowsAll(true)} />
      )}
    </Section>
  );
}

function Files({ address, story }: { address: Address; story: Story }): JSX.Element | null {
  const [showsAll, setShowsAll] = useState(false);
  if (story.files.length === 0) return null;
  const files = story.files.slice(0, showsAll ? undefined : FIRST_FILES);
  const most = files.reduce((found, { reads, edits }) => Math.max(found, reads, edits), 1);
  const heat = (count: number, kind: string): JSX.Element => (
    <td data-kind={kind} style={{ "--heat": `${count && 10 + (30 * count) / most}%` }}>
      {count > 0 && formatCount(count)}
    </td>
  );
  return (
    <Section title={text.files}>
      <table class="sessions-files" aria-label={text.files}>
        <thead>
          <tr>
            <th scope="col">{text.path}</th>
            <th scope="col">{text.reads}</th>
            <th scope="col">{text.edits}</th>
          </tr>
        </thead>
        <tbody>
          {files.map(({ path, reads, edits }) => (
            <tr key={path}>
              <td>
                <a
                  class="one-line"
                  href={pageHref({ ...address, range: "all" }, "files", { path })}
                  title={path}
                >
                  <bdi>{relativePath(path, story.session.cwd)}</bdi>
                </a>
              </td>
              {heat(reads, "reads")}
              {heat(edits, "edits")}
            </tr>
          ))}
        </tbody>
      </table>
      {files.length < story.files.length && (
        <ShowAll count={story.files.length} onClick={() => setShowsAll(true)} />
      )}
    </Section>
  );
}

function TextShares({ story }: { story: Story }): JSX.Element | null {
  const parts = TEXT_SOURCES.map((source, index) => ({
    label: text.sources[source],
    value: story.text_tokens[source],
    amount: `~${formatCompact(story.text_tokens[source])}`,
    colour: SOURCE_COLOURS[index] ?? "",
  }));
  if (parts.every(({ value }) => value === 0)) return null;
  return (
    <Section title={text.filledContext} note={text.filledContextNote}>
      <Shares parts={parts} />
    </Section>
  );
}

export function Insights({
  address,
  story,
  jump,
}: InsightProps & { address: Address }): JSX.Element {
  return (
    <div
      class="sessions-scroll sessions-insights"
      role="region"
      aria-label={text.insights}
      tabIndex={0}
    >
      {story.preview ? (
        <p class="blank waiting">{common.loading}</p>
      ) : (
        <div>
          {" "}
          <Anomalies story={story} jump={jump} />
          <Costs story={story} jump={jump} />
          <Subagents story={story} jump={jump} />
          <Files address={address} story={story} />
          <TextShares story={story} />{" "}
        </div>
      )}
    </div>
  );
}
