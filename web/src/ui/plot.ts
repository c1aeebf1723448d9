/** Draws stacked bars or lines with uPlot. Point N stands at x = N. */
import uPlot from "uplot";

const BAR_SHARE = 0.72;
const MAX_BAR_PX = 56;
const TICK_SPACE_PX = 84;
/** Lines with no more values than this also mark each one, so that a lone value shows. */
const MAX_MARKED_VALUES = 60;

/** The pixels around the points. On the right, half of the last label overhangs. */
export const INSET = { top: 10, right: 28, bottom: 30, left: 60 };

export interface Plot {
  kind: "bars" | "lines";
  count: number;
  /** From the bottom of a stack up. `colour` names a CSS custom property. Null is no value. */
  series: readonly { colour: string; values: readonly (number | null)[] }[];
  /** The label under a point. */
  tick: (point: number) => string;
  /** The points to label, when `most` labels fit. By default they are evenly spaced. */
  ticks?: (most: number) => number[];
  /** A label on the axis of values. */
  formatTick: (value: number) => string;
}

/** Counted back from the last point, so that one always has a label. */
export function everyNth(count: number, step: number): number[] {
  return Array.from({ length: count }, (_, point) => point).filter(
    (point) => (count - 1 - point) % step === 0,
  );
}

/** For each series, the height of its upper edge at each point. */
export function stackHeights({ count, series }: Pick<Plot, "count" | "series">): number[][] {
  let below = new Array<number>(count).fill(0);
  return series.map(({ values }) => {
    below = below.map((height, point) => height + (values[point] ?? 0));
    return below;
  });
}

function styleOf(plot: Plot, values: readonly unknown[], colour: () => string): uPlot.Series {
  if (plot.kind === "bars") {
    const paths = uPlot.paths.bars?.({ size: [BAR_SHARE, MAX_BAR_PX] });
    return { fill: colour, width: 0, points: { show: false }, paths };
  }
  const show = values.filter((value) => value !== null).length <= MAX_MARKED_VALUES;
  return { stroke: colour, width: 1.5, spanGaps: true, points: { show, size: 4, fill: colour } };
}

/** Colours are read from the page when it is drawn: draw it again after a change of theme. */
export function drawPlot(host: HTMLElement, plot: Plot): uPlot {
  const { count, ticks = (most) => everyNth(count, Math.ceil(count / most)) } = plot;
  const style = getComputedStyle(host);
  const colour = (name: string) => () => style.getPropertyValue(name);
  const axis: uPlot.Axis = {
    stroke: colour("--text-muted"),
    font: `11px ${style.fontFamily}`,
    ticks: { show: false },
  };

  // Each series is a bar from zero to its upper edge; the lower ones are painted over it.
  const heights =
    plot.kind === "bars" ? stackHeights(plot) : plot.series.map(({ values }) => [...values]);
  const series = plot.series.map((each) => styleOf(plot, each.values, colour(each.colour)));

  const options: uPlot.Options = {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [INSET.top, INSET.right, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: () => [-0.5, count - 0.5] },
      y: { range: (_drawn, min, max) => [min < 0 ? min * 1.05 : 0, max > 0 ? max * 1.05 : 1] },
    },
    axes: [
      {
        ...axis,
        size: INSET.bottom,
        gap: 8,
        grid: { show: false },
        splits: ({ width }) =>
          ticks(Math.max(1, Math.floor((width - INSET.left - INSET.right) / TICK_SPACE_PX))),
        values: (_drawn, points) => points.map(plot.tick),
      },
      {
        ...axis,
        size: INSET.left,
        space: 36,
        grid: { stroke: colour("--line"), width: 1 },
        values: (_drawn, values) => values.map((value) => plot.formatTick(value)),
      },
    ],
    series: [{}, ...series.reverse()],
  };
  return new uPlot(options, [everyNth(count, 1), ...heights.reverse()], host);
}
