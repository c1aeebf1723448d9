import type { ComponentChildren, JSX } from "preact";
import type { Interval } from "../frame/ranges";
import { Chart, seriesColour } from "./Chart";
import { bucketValues, timeAxis, type Point } from "./timeAxis";

export interface TimeSeries {
  label: string;
  points: readonly Point[];
  /** The name of a CSS custom property. By default, the next colour of the series. */
  colour?: string;
  /** Shown in the legend. */
  total?: ComponentChildren;
}

interface TimeChartProps {
  title: string;
  /** Bars are stacked. */
  kind: "bars" | "lines";
  /** Usually intervalOf(filter.range). */
  interval: Interval;
  series: readonly TimeSeries[];
  format: (value: number) => string;
  /** A shorter form for the axis, of up to 7 characters. */
  formatTick?: (value: number) => string;
  height?: number;
  hasLegend?: boolean;
  /** Gets the bounds of the chosen bucket. */
  onSelect?: (from: number, to: number) => void;
}

export function TimeChart({ interval, series, onSelect, ...rest }: TimeChartProps): JSX.Element {
  const instants = series.flatMap(({ points }) => points.map(([ms]) => ms));
  const axis = timeAxis(interval, instants);
  return (
    <Chart
      {...rest}
      {...axis}
      formatTick={rest.formatTick ?? rest.format}
      series={series.map(({ label, total, points, colour }, index) => ({
        label,
        total,
        colour: colour ?? seriesColour(index),
        values: bucketValues(axis, points),
      }))}
      onSelect={onSelect && ((bucket) => onSelect(axis.startOf(bucket), axis.startOf(bucket + 1)))}
    />
  );
}
