import type { ComponentChildren, JSX, TargetedMouseEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { THEME_EVENT } from "../frame/theme";
import { common } from "../text/common";
import { drawPlot, INSET, type Plot } from "./plot";

const COLOURS = 8;

/** The name of the CSS custom property for the series at this position. */
export function seriesColour(index: number): string {
  return `--series-${(index % COLOURS) + 1}`;
}

export interface Series {
  label: string;
  colour: string;
  values: readonly (number | null)[];
  /** Shown in the legend. */
  total?: ComponentChildren;
  /** A point's value in the tooltip, where `format` will not do. Undefined for none. */
  amount?: (point: number) => ComponentChildren;
}

export interface ChartProps extends Plot {
  /** For assistive technology. */
  title: string;
  series: readonly Series[];
  /** The tooltip's heading, and the amount beside it. */
  heading: (point: number) => string;
  summary?: (point: number) => ComponentChildren;
  format: (value: number) => string;
  /** In pixels. */
  height?: number;
  hasLegend?: boolean;
  /** On a click or Enter. */
  onSelect?: (point: number) => void;
}

function Canvas({ plot }: { plot: Plot }): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const latest = useRef(plot);
  latest.current = plot;
  const { kind, count, series, tick } = plot;
  const content = JSON.stringify([
    kind,
    count > 0 && tick(0),
    series.map(({ colour, values }) => [colour, values]),
  ]);

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    let drawn = drawPlot(element, latest.current);
    // uPlot's own redraw keeps the colours of bars.
    const repaint = (): void => {
      drawn.destroy();
      drawn = drawPlot(element, latest.current);
    };
    const observer = new ResizeObserver(() => {
      drawn.setSize({ width: element.clientWidth, height: element.clientHeight });
    });
    observer.observe(element);
    addEventListener(THEME_EVENT, repaint);
    return () => {
      removeEventListener(THEME_EVENT, repaint);
      observer.disconnect();
      drawn.destroy();
    };
  }, [content]);
  return <div ref={host} class="chart-canvas" aria-hidden="true" />;
}

function Entry(props: { series: Series; amount: ComponentChildren }): JSX.Element {
  const { label, colour } = props.series;
  return (
    <li class="entry">
      <span class="swatch" style={{ background: `var(${colour})` }} />
      <bdi title={label}>{label}</bdi>
      {props.amount !== undefined && <span class="amount">{props.amount}</span>}
    </li>
  );
}

function Tooltip({ chart, point }: { chart: ChartProps; point: number }): JSX.Element {
  const { count, heading, summary, format } = chart;
  const entries = chart.series.flatMap((series) => {
    const value = series.values[point] ?? null;
    const amount = series.amount?.(point) ?? (value === null ? undefined : format(value));
    return amount === undefined ? [] : [{ series, amount }];
  });
  // It stands beside its point, on the side with more room, and never leaves the chart.
  const [side, before] = point < count / 2 ? ["left", point + 1] : ["right", count - point];
  const offset = `min(${(100 * before) / count}% + 8px, 100% - var(--tooltip-width))`;
  return (
    <div class="tooltip" style={{ [side]: offset }}>
      <p>
        <strong>{heading(point)}</strong>
        <span class="amount">
          {summary?.(point) ?? (entries.length === 0 && common.chart.nothing)}
        </span>
      </p>
      <ul>
        {entries.map((entry, index) => (
          <Entry key={index} {...entry} />
        ))}
      </ul>
    </div>
  );
}

/** Evenly spaced points, read with the pointer or the keyboard. For time, use <TimeChart>. */
export function Chart(chart: ChartProps): JSX.Element {
  const { title, count, series, height, onSelect } = chart;
  const [pointed, setPointed] = useState<number>();
  const within = (index: number): number => Math.min(Math.max(index, 0), count - 1);
  const point = pointed === undefined || count === 0 ? undefined : within(pointed);

  function pointUnder(event: TargetedMouseEvent<HTMLElement>): number {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    return within(Math.floor(((event.clientX - left) / width) * count));
  }

  function step(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" && point !== undefined) {
      // Else the same key would press whatever takes the focus.
      event.preventDefault();
      onSelect?.(point);
    }
    const from = point ?? count;
    const targets = new Map([
      ["ArrowLeft", from - 1],
      ["ArrowRight", from + 1],
      ["Home", 0],
      ["End", count - 1],
      ["Escape", undefined],
    ]);
    if (!targets.has(event.key)) return;
    event.preventDefault();
    setPointed(targets.get(event.key));
  }

  return (
    <>
      <div class="chart" style={{ height }}>
        <Canvas plot={chart} />
        <div
          class={onSelect ? "chart-bars selectable" : "chart-bars"}
          style={INSET}
          role="application"
          tabIndex={0}
          aria-label={common.chart.keyboard(title)}
          onPointerDown={(event) => setPointed(pointUnder(event))}
          onPointerMove={(event) => setPointed(pointUnder(event))}
          onPointerLeave={(event) => {
            if (event.pointerType !== "touch") setPointed(undefined);
          }}
          onClick={(event) => onSelect?.(pointUnder(event))}
          onFocus={() => setPointed((current) => current ?? count - 1)}
          onBlur={() => setPointed(undefined)}
          onKeyDown={step}
        >
          {point !== undefined && (
            <div
              class="chart-band"
              style={{ left: `${(100 * point) / count}%`, width: `${100 / count}%` }}
            />
          )}
          <div role="status">{point !== undefined && <Tooltip chart={chart} point={point} />}</div>
        </div>
      </div>
      <ul class="legend" hidden={chart.hasLegend === false} aria-label={common.chart.legend}>
        {series.map((each, index) => (
          <Entry key={index} series={each} amount={each.total} />
        ))}
      </ul>
    </>
  );
}
