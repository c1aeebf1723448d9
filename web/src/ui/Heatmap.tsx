import type { JSX } from "preact";
import { DAY_MS, HOUR_MS } from "../base/calendar";
import type { Interval } from "../frame/ranges";
import { common } from "../text/common";
import { formatClock, formatDayOfYear, formatWeekday } from "../text/format";
import { everyNth } from "./plot";
import { bucketValues, timeAxis, type Point, type TimeAxis } from "./timeAxis";

const LEVELS = 4;
const MAX_STRIP_CELLS = 72;
const COLUMN_LABELS = 4;
const MIN_WEEKS = 16;

interface HeatmapProps {
  title: string;
  interval: Interval;
  points: readonly Point[];
  format: (value: number) => string;
}

interface Layout {
  axis: TimeAxis;
  /** Cells fill a column from the top, then the next. The first `skipped` places are empty. */
  rows: number;
  skipped: number;
  rowLabel: (ms: number) => string;
}

/** A strip for up to two days; else days by hours, or for whole days, weeks by weekdays. */
function layoutOf(interval: Interval, instants: number[]): Layout {
  const { from, to = Date.now(), bucket } = interval;
  if (from === undefined || bucket >= DAY_MS) {
    const days = { ...interval, bucket: DAY_MS };
    const axis = timeAxis(days, [...instants, to - MIN_WEEKS * 7 * DAY_MS]);
    const weekday = new Date(axis.startOf(0) + 12 * HOUR_MS).getDay();
    const rowLabel = (ms: number): string => formatWeekday(ms + 12 * HOUR_MS);
    return { axis, rows: 7, skipped: (weekday + 6) % 7, rowLabel };
  }
  if (to - from <= 2 * DAY_MS) {
    const joined = [1, 2, 3, 6].find((n) => (to - from) / (n * bucket) <= MAX_STRIP_CELLS) ?? 12;
    const axis = timeAxis({ ...interval, bucket: joined * bucket }, instants);
    return { axis, rows: 1, skipped: 0, rowLabel: () => "" };
  }
  const hours = 4;
  const axis = timeAxis({ ...interval, bucket: hours * HOUR_MS }, instants);
  const skipped = Math.round(new Date(axis.startOf(0)).getHours() / hours) % (24 / hours);
  return { axis, rows: 24 / hours, skipped, rowLabel: formatClock };
}

function Cell({ level, title }: { level: number; title?: string }): JSX.Element {
  return <span class="heat" data-level={level} title={title} />;
}

export function Heatmap({ title, interval, points, format }: HeatmapProps): JSX.Element {
  const instants = points.map(([ms]) => ms);
  const { axis, rows, skipped, rowLabel } = layoutOf(interval, instants);
  const values = bucketValues(axis, points).map((value) => value ?? 0);
  const most = Math.max(...values);
  const columns = Math.ceil((skipped + axis.count) / rows);
  const step = Math.ceil(columns / COLUMN_LABELS);
  const labelOf = (column: number): string => {
    const ms = axis.startOf(Math.max(0, column * rows - skipped));
    return rows === 1 ? formatClock(ms) : formatDayOfYear(ms + HOUR_MS);
  };
  const busiest = `${axis.heading(values.indexOf(most))}: ${format(most)}`;

  return (
    <div class="heatmap" role="img" aria-label={`${title}. ${common.chart.more}: ${busiest}`}>
      <div class="heatmap-rows">
        {everyNth(rows, 1).map((row) => (
          <span key={row}>{rowLabel(axis.startOf(row - skipped))}</span>
        ))}
      </div>
      <div class="heatmap-cells" style={{ gridTemplateRows: `repeat(${rows}, 1fr)` }}>
        {skipped > 0 && <span style={{ gridRow: `span ${skipped}` }} />}
        {values.map((value, cell) => (
          <Cell
            key={cell}
            level={value > 0 ? Math.ceil(LEVELS * Math.sqrt(value / most)) : 0}
            title={`${axis.heading(cell)}: ${format(value)}`}
          />
        ))}
      </div>
      <div class="heatmap-columns" style={{ gridTemplateColumns: `repeat(${columns}, 1fr)` }}>
        {everyNth(Math.floor(columns / step), 1).map((index) => (
          <span key={index} style={{ gridColumn: `span ${step}` }}>
            {labelOf(index * step)}
          </span>
        ))}
      </div>
      <div class="heatmap-key">
        {common.chart.less}
        {everyNth(LEVELS + 1, 1).map((level) => (
          <Cell key={level} level={level} />
        ))}
        {common.chart.more}
      </div>
    </div>
  );
}
