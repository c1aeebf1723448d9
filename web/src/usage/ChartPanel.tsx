import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Report } from "../api/usage";
import { localDay } from "../base/calendar";
import { setOptions } from "../frame/navigation";
import type { Data } from "../frame/useData";
import { common } from "../text/common";
import { formatCompact, formatCostTick, formatPeriod, formatPeriodTick } from "../text/format";
import { Blank } from "../ui/Blank";
import { Chart } from "../ui/Chart";
import { Panel } from "../ui/Panel";
import { Segmented } from "../ui/Segmented";
import { barsOf, valuesOf, type Bars } from "./bars";
import { Figure } from "./Figure";
import { addFigures } from "./figures";
import { text } from "./text";
import { METRICS, STACKS, type Metric, type View } from "./view";

function BarChart({
  bars,
  metric,
  title,
}: {
  bars: Bars;
  metric: Metric;
  title: string;
}): JSX.Element {
  const { period, starts, series } = bars;
  const format = metric === "cost" ? formatCostTick : formatCompact;
  function summary(bar: number): JSX.Element | string {
    const parts = series.flatMap((each) => each.parts[bar] ?? []);
    if (parts.length === 0) return text.chart.noCalls;
    return <Figure name={metric} figures={parts.reduce(addFigures)} />;
  }
  return (
    <Chart
      {...{ title, summary, format }}
      kind="bars"
      count={starts.length}
      formatTick={format}
      heading={(bar) => formatPeriod(period, starts[bar] ?? "")}
      tick={(bar) => formatPeriodTick(period, starts[bar] ?? "")}
      series={series.map((each) => ({
        label: each.label,
        colour: each.colour,
        values: valuesOf(each, metric),
        total: <Figure name={metric} figures={each.total} />,
        amount: (bar) => each.parts[bar] && <Figure name={metric} figures={each.parts[bar]} />,
      }))}
    />
  );
}

interface ChartPanelProps {
  /** Grouped by day and by the view's stack. */
  usage: Data<Report>;
  view: View;
}

export function ChartPanel({ usage, view }: ChartPanelProps): JSX.Element {
  const report = usage.value;
  const today = localDay(Date.now());
  const { metric, stack } = view;
  const bars = useMemo(() => report && barsOf(report, metric, today), [report, metric, today]);
  const title = text.chart.title(common.figures[metric], common.keys[bars?.period ?? "day"]);

  const controls = (
    <>
      <Segmented
        label={text.chart.metric}
        value={metric}
        choices={METRICS.map((value) => ({ value, label: common.figures[value] }))}
        onChange={(chart) => setOptions({ chart })}
      />
      <Segmented
        label={text.chart.stack}
        value={stack}
        choices={STACKS.map((value) => ({ value, label: common.keys[value] }))}
        onChange={(chosen) => setOptions({ stack: chosen })}
      />
    </>
  );

  return (
    <Panel title={title} controls={controls} data={usage}>
      {({ rows, total }) => {
        if (!bars || rows.length === 0) return <Blank>{text.chart.noCalls}</Blank>;
        if (metric === "cost" && total.cost_usd === null) return <Blank>{text.chart.noCost}</Blank>;
        return <BarChart bars={bars} metric={metric} title={title} />;
      }}
    </Panel>
  );
}
