import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { HOUR_MS, localDay, MINUTE_MS } from "../base/calendar";
import type { Address } from "../frame/address";
import { setOptions } from "../frame/navigation";
import type { Data } from "../frame/useData";
import { common } from "../text/common";
import { formatCompact, formatCostTick } from "../text/format";
import { Blank } from "../ui/Blank";
import { Chart } from "../ui/Chart";
import { Panel } from "../ui/Panel";
import { Segmented } from "../ui/Segmented";
import { barsOf, valuesOf, type Bars } from "./bars";
import { Figure } from "./Figure";
import { addFigures, NO_FIGURES } from "./figures";
import { text } from "./text";
import { rowHref } from "./links";
import type { Trend } from "./useTrend";
import { METRICS, STACKS, type Metric, type View } from "./view";

interface BarChartProps {
  bars: Bars;
  metric: Metric;
  title: string;
  address: Address;
}

function BarChart({ bars, metric, title, address }: BarChartProps): JSX.Element {
  const { period = "day", count, heading, tick, ticks, series } = bars;
  function openSessions(bar: number): void {
    const start = bars.dayOf(bar);
    const row = { ...NO_FIGURES, [period]: period === "month" ? start.slice(0, 7) : start };
    location.hash = rowHref(address, [period], row, localDay(Date.now())) ?? "";
  }
  const format = metric === "cost" ? formatCostTick : formatCompact;
  function summary(bar: number): JSX.Element | string {
    const parts = series.flatMap((each) => each.parts[bar] ?? []);
    if (parts.length === 0) return text.chart.noCalls;
    return <Figure name={metric} figures={parts.reduce(addFigures)} />;
  }
  return (
    <Chart
      {...{ title, summary, format, count, heading, tick, ticks }}
      kind="bars"
      onSelect={openSessions}
      formatTick={format}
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
  usage: Data<Trend>;
  address: Address;
  view: View;
}

export function ChartPanel({ usage, address, view }: ChartPanelProps): JSX.Element {
  const report = usage.value;
  const today = localDay(Date.now());
  const { metric, stack } = view;
  const bars = useMemo(() => report && barsOf(report, metric, today), [report, metric, today]);
  const bucket = report?.interval?.bucket ?? HOUR_MS;
  const short = bucket < HOUR_MS ? text.chart.minutes(bucket / MINUTE_MS) : common.keys.hour;
  const width = report?.interval ? short : common.keys[bars?.period ?? "day"];
  const title = text.chart.title(common.figures[metric], width);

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
        return <BarChart bars={bars} metric={metric} title={title} address={address} />;
      }}
    </Panel>
  );
}
