import type { JSX, TargetedPointerEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Figures } from "../api/usage";
import { THEME_EVENT } from "../frame/theme";
import { formatPeriod } from "../text/format";
import { text } from "../text/messages";
import type { Bars, Series } from "./bars";
import { Figure } from "./Figure";
import { addFigures, NO_FIGURES } from "./figures";
import { drawPlot, INSET } from "./plot";
import type { Metric } from "./view";

interface ChartProps {
  bars: Bars;
  metric: Metric;
}

function Canvas({ bars, metric }: ChartProps): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    const plot = drawPlot(element, bars, metric);
    const repaint = (): void => plot.redraw(false);
    const observer = new ResizeObserver(() => {
      plot.setSize({ width: element.clientWidth, height: element.clientHeight });
    });
    observer.observe(element);
    addEventListener(THEME_EVENT, repaint);
    return () => {
      removeEventListener(THEME_EVENT, repaint);
      observer.disconnect();
      plot.destroy();
    };
  }, [bars, metric]);
  return <div ref={host} class="chart-canvas" aria-hidden="true" />;
}

interface EntryProps {
  series: Pick<Series, "label" | "colour">;
  metric: Metric;
  figures: Figures;
}

function Entry({ series, metric, figures }: EntryProps): JSX.Element {
  return (
    <li class="entry">
      <span class="swatch" style={{ background: `var(${series.colour})` }} />
      <bdi title={series.label}>{series.label}</bdi>
      <span class="amount">
        <Figure name={metric} figures={figures} />
      </span>
    </li>
  );
}

function Tooltip({ bars, metric, bar }: ChartProps & { bar: number }): JSX.Element {
  const entries = bars.series.flatMap((series) => {
    const figures = series.parts[bar];
    return figures ? [{ series, figures }] : [];
  });
  const total = entries.map(({ figures }) => figures).reduce(addFigures, NO_FIGURES);
  const count = bars.starts.length;
  // It stands beside its bar, on the side with more room, and never leaves the chart.
  const [side, barsBefore] = bar < count / 2 ? ["left", bar + 1] : ["right", count - bar];
  const offset = `min(${(100 * barsBefore) / count}% + 8px, 100% - var(--tooltip-width))`;
  return (
    <div class="tooltip" style={{ [side]: offset }}>
      <p>
        <strong>{formatPeriod(bars.period, bars.starts[bar] ?? "")}</strong>
        <span class="amount">
          {entries.length > 0 ? <Figure name={metric} figures={total} /> : text.chart.noCalls}
        </span>
      </p>
      <ul>
        {entries.map((entry) => (
          <Entry key={entry.series.colour} metric={metric} {...entry} />
        ))}
      </ul>
    </div>
  );
}

export function Chart({ bars, metric, title }: ChartProps & { title: string }): JSX.Element {
  const count = bars.starts.length;
  const [pointed, point] = useState<number>();
  const within = (index: number): number => Math.min(Math.max(index, 0), count - 1);
  const bar = pointed === undefined || count === 0 ? undefined : within(pointed);

  function follow(event: TargetedPointerEvent<HTMLElement>): void {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    point(Math.floor(((event.clientX - left) / width) * count));
  }

  function step(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const from = bar ?? count;
    const targets = new Map([
      ["ArrowLeft", from - 1],
      ["ArrowRight", from + 1],
      ["Home", 0],
      ["End", count - 1],
      ["Escape", undefined],
    ]);
    if (!targets.has(event.key)) return;
    event.preventDefault();
    point(targets.get(event.key));
  }

  return (
    <>
      <div class="chart">
        <Canvas bars={bars} metric={metric} />
        <div
          class="chart-bars"
          style={INSET}
          role="application"
          tabIndex={0}
          aria-label={text.chart.keyboard(title)}
          onPointerDown={follow}
          onPointerMove={follow}
          onPointerLeave={(event) => {
            if (event.pointerType !== "touch") point(undefined);
          }}
          onFocus={() => point((current) => current ?? count - 1)}
          onBlur={() => point(undefined)}
          onKeyDown={step}
        >
          {bar !== undefined && (
            <div
              class="chart-band"
              style={{ left: `${(100 * bar) / count}%`, width: `${100 / count}%` }}
            />
          )}
          <div role="status">
            {bar !== undefined && <Tooltip bars={bars} metric={metric} bar={bar} />}
          </div>
        </div>
      </div>
      <ul class="legend" aria-label={text.chart.legend}>
        {bars.series.map((series) => (
          <Entry key={series.colour} series={series} metric={metric} figures={series.total} />
        ))}
      </ul>
    </>
  );
}
