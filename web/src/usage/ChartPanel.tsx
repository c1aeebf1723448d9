import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Day } from "../base/calendar";
import { setOptions } from "../frame/navigation";
import type { Usage } from "../frame/useUsage";
import { text } from "../text/messages";
import { Blank } from "../ui/Blank";
import { Segmented } from "../ui/Segmented";
import { barsOf } from "./bars";
import { Chart } from "./Chart";
import { Panel } from "./Panel";
import { METRICS, STACKS, type View } from "./view";

interface ChartPanelProps {
  /** Grouped by day and by the view's stack. */
  usage: Usage;
  view: View;
  today: Day;
}

export function ChartPanel({ usage, view, today }: ChartPanelProps): JSX.Element {
  const { report } = usage;
  const { metric, stack } = view;
  const bars = useMemo(() => report && barsOf(report, metric, today), [report, metric, today]);
  const title = text.chart.title(text.figures[metric], text.keys[bars?.period ?? "day"]);

  const controls = (
    <>
      <Segmented
        label={text.chart.metric}
        value={metric}
        choices={METRICS.map((value) => ({ value, label: text.figures[value] }))}
        onChange={(chart) => setOptions({ chart })}
      />
      <Segmented
        label={text.chart.stack}
        value={stack}
        choices={STACKS.map((value) => ({ value, label: text.keys[value] }))}
        onChange={(chosen) => setOptions({ stack: chosen })}
      />
    </>
  );

  return (
    <Panel title={title} controls={controls} usage={usage}>
      {({ rows, total }) => {
        if (!bars || rows.length === 0) return <Blank>{text.chart.noCalls}</Blank>;
        if (metric === "cost" && total.cost_usd === null) return <Blank>{text.chart.noCost}</Blank>;
        return <Chart bars={bars} metric={metric} title={title} />;
      }}
    </Panel>
  );
}
