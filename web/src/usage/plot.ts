/** Draws stacked bars with uPlot. Bar N stands at x = N. */
import uPlot from "uplot";
import { formatCompact, formatCostTick, formatPeriodTick } from "../text/format";
import { stackHeights, type Bars } from "./bars";
import type { Metric } from "./view";

const BAR_SHARE = 0.72;
const MAX_BAR_PX = 56;
const TICK_SPACE_PX = 76;

/** The pixels around the bars. On the right, half of the last bar's date overhangs. */
export const INSET = { top: 10, right: 24, bottom: 30, left: 56 };

/** Counted back from the newest bar, so that one always has a label. */
function tickPositions(bars: Bars, widthPx: number): number[] {
  const count = bars.starts.length;
  let step = Math.ceil(count / Math.max(1, Math.floor(widthPx / TICK_SPACE_PX)));
  if (bars.period === "day" && step > 4) step = Math.ceil(step / 7) * 7;
  return [...bars.starts.keys()].filter((bar) => (count - 1 - bar) % step === 0);
}

/** Colours are read from the page on every draw, so a redraw follows a change of theme. */
export function drawPlot(host: HTMLElement, bars: Bars, metric: Metric): uPlot {
  const style = getComputedStyle(host);
  const colour = (name: string) => () => style.getPropertyValue(name);
  const axis: uPlot.Axis = {
    stroke: colour("--text-muted"),
    font: `12px ${style.fontFamily}`,
    ticks: { show: false },
  };

  // Each series is a bar from zero to its upper edge; the lower ones are painted over it.
  const heights = stackHeights(bars, metric).reverse();
  const series = [...bars.series].reverse().map((each): uPlot.Series => ({
    fill: colour(each.colour),
    width: 0,
    points: { show: false },
    paths: uPlot.paths.bars?.({ size: [BAR_SHARE, MAX_BAR_PX] }),
  }));

  const options: uPlot.Options = {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [INSET.top, INSET.right, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: () => [-0.5, bars.starts.length - 0.5] },
      y: { range: (_plot, _min, max) => [0, max > 0 ? max * 1.05 : 1] },
    },
    axes: [
      {
        ...axis,
        size: INSET.bottom,
        gap: 8,
        grid: { show: false },
        splits: (plot) => tickPositions(bars, plot.width - INSET.left - INSET.right),
        values: (_plot, ticks) =>
          ticks.map((bar) => formatPeriodTick(bars.period, bars.starts[bar] ?? "")),
      },
      {
        ...axis,
        size: INSET.left,
        space: 36,
        grid: { stroke: colour("--line"), width: 1 },
        values: (_plot, ticks) => ticks.map(metric === "cost" ? formatCostTick : formatCompact),
      },
    ],
    series: [{}, ...series],
  };
  return new uPlot(options, [[...bars.starts.keys()], ...heights], host);
}
