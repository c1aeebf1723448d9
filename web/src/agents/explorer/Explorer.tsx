/** Any metric of an agent: by PromQL on GreptimeDB, and by a named query on the built-in store. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useData, useLoad } from "../../frame/useData";
import { common } from "../../text/common";
import { formatCompact } from "../../text/format";
import { Loaded } from "../../ui/Loaded";
import { Panel } from "../../ui/Panel";
import { Segmented } from "../../ui/Segmented";
import { Select } from "../../ui/Select";
import { TimeChart, type TimeSeries } from "../../ui/TimeChart";
import { NoTelemetry, type ViewPanel } from "../Frame";
import { field } from "../measures";
import { fetchPanel, keyOf, sumAt, textAt, type Answer, type Scope } from "../query";
import { text } from "../text";
import { axisOf, CHART_HEIGHT, forBars, splitSeries, withTotals } from "../trends";
import { fetchPromql, isCounter, isPrivateLabel, promqlOf, SHORTCUTS, TOP_SERIES } from "./promql";
import type { Selection, Shortcut } from "./promql";

const LABELS = "/api/panels/metrics/labels";
const VALUE_COLUMN = "greptime_value";

interface Metrics {
  /** How the names of the agent's metrics begin, and how they do not. */
  prefix: string;
  except?: readonly string[];
  /** The one to open with, if it is there. */
  first: string;
  cumulative: boolean;
}

async function fetchStored(
  scope: Scope,
  { metric, label, shortcut, cumulative }: Selection,
  signal: AbortSignal,
): Promise<TimeSeries[]> {
  const isMean = shortcut === "avg_over_time";
  const parameters = { metric, label, cumulative: Number(cumulative && !isMean) };
  const { rows } = await fetchPanel(scope, { name: "metrics/trend", parameters }, signal);
  const divisor = shortcut === "rate" ? scope.interval.bucket / 1000 : 1;
  const measure = {
    ...field(metric, "", formatCompact),
    of: (row: (typeof rows)[number]) => sumAt(row, isMean ? "mean" : "added") / divisor,
  };
  const series = splitSeries(rows, measure, (value) => value || common.notRecorded);
  return shortcut === "topk" ? series.slice(0, TOP_SERIES) : series;
}

function PromqlBox({ query, onRun }: { query: string; onRun: (q: string) => void }): JSX.Element {
  const [typed, setTyped] = useState(query);
  const run = (event: Event): void => {
    event.preventDefault();
    onRun(typed.trim());
  };
  return (
    <form class="agents-promql" onSubmit={run}>
      <input
        class="input"
        aria-label="PromQL"
        spellcheck={false}
        required
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <button class="button primary">{text.explorer.run}</button>
    </form>
  );
}

function Plotted({ scope, selection }: { scope: Scope; selection: Selection }): JSX.Element {
  const hasPromql = scope.engine === "greptime";
  const offered = promqlOf(selection, scope.interval.bucket);
  const [written, write] = useState({ offered, query: offered });
  const query = written.offered === offered ? written.query : offered;
  const isAdded = query === offered && selection.shortcut === "increase";
  const data = useLoad(keyOf(scope, query, hasPromql), (signal) =>
    hasPromql ? fetchPromql(query, scope.interval, signal) : fetchStored(scope, selection, signal),
  );
  return (
    <>
      {hasPromql && (
        <PromqlBox key={offered} query={query} onRun={(next) => write({ offered, query: next })} />
      )}
      <Loaded data={data}>
        {(series) => (
          <TimeChart
            title={selection.metric}
            kind={isAdded ? "bars" : "lines"}
            height={CHART_HEIGHT}
            interval={axisOf(
              scope,
              series.flatMap(({ points }) => points.map(([ms]) => ms)),
            )}
            series={isAdded ? withTotals(series, formatCompact) : series}
            format={formatCompact}
          />
        )}
      </Loaded>
    </>
  );
}

interface ChooserProps {
  scope: Scope;
  metrics: readonly string[];
  first: string;
  cumulative: boolean;
}

function Chooser({ scope, metrics, first, cumulative }: ChooserProps): JSX.Element {
  const [chosen, choose] = useState<{ metric?: string; label?: string; shortcut?: Shortcut }>({});
  const { metric = metrics.includes(first) ? first : (metrics[0] ?? "") } = chosen;
  const { label = "", shortcut = isCounter(metric) ? "increase" : "avg_over_time" } = chosen;
  const columns = useData<Answer>(LABELS, { parameters: { prefix: metric, of: metric } });
  const labels = (columns.value?.rows ?? [])
    .map((row) => textAt(row, "label"))
    .filter((name) => name !== VALUE_COLUMN && !isPrivateLabel(name));
  // The sum of each series' latest point has no named query.
  const shortcuts = SHORTCUTS.filter((name) => name !== "sum" || scope.engine === "greptime");
  const choices = <T extends string>(names: readonly T[]): { value: T; label: string }[] =>
    names.map((value) => ({ value, label: value }));

  return (
    <>
      <div class="controls agents-explorer">
        <Select
          label={text.explorer.metric}
          value={metric}
          choices={choices(metrics)}
          onChange={(next) => choose({ metric: next })}
        />
        <Select
          label={text.explorer.splitBy}
          value={label}
          choices={[{ value: "", label: text.explorer.nothing }, ...choices(labels)]}
          onChange={(next) => choose({ ...chosen, metric, label: next })}
        />
        <Segmented
          label={text.explorer.shortcut}
          value={shortcut}
          choices={choices(shortcuts)}
          onChange={(next) => choose({ ...chosen, metric, shortcut: next })}
        />
      </div>
      <Plotted scope={forBars(scope)} selection={{ metric, label, shortcut, cumulative }} />
    </>
  );
}

export function explorer({ prefix, except = [], first, cumulative }: Metrics): ViewPanel {
  const namesIn = ({ rows }: Answer): string[] =>
    rows
      .map((row) => textAt(row, "metric"))
      .filter((name) => !except.some((other) => name.startsWith(other)));

  return function Explorer({ scope }) {
    const data = useData<Answer>(LABELS, { parameters: { prefix } });
    const { asSent, needsGreptime } = text.explorer;
    return (
      <Panel
        title={text.explorer.title}
        note={scope.engine === "greptime" ? asSent : `${asSent} · ${needsGreptime}`}
        wide
        data={data}
        isEmpty={(answer) => namesIn(answer).length === 0}
        empty={<NoTelemetry scope={scope} />}
      >
        {(answer) => <Chooser scope={scope} metrics={namesIn(answer)} {...{ first, cumulative }} />}
      </Panel>
    );
  };
}
