/** POST /api/query: a reader's own statement, and what to make of its rows. */
import { failureOf } from "../api/client";
import { keyHeaders } from "../api/key";

const NANOSECONDS: Record<string, bigint> = {
  TimestampSecond: 1_000_000_000n,
  TimestampMillisecond: 1_000_000n,
  TimestampMicrosecond: 1_000n,
  TimestampNanosecond: 1n,
};
const MOST_POINTS = 1000;
const MOST_SERIES = 8;

export interface ResultColumn {
  name: string;
  data_type: string;
}

export interface Result {
  columns: ResultColumn[];
  rows: unknown[][];
  milliseconds: number;
}

interface Envelope {
  output?: { records?: { schema: { column_schemas: ResultColumn[] }; rows: unknown[][] } }[];
  execution_time_ms?: number;
}

/** An integer above 2^53 would lose digits as a number. Newer browsers give its source. */
function keepDigits(_name: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source ?? "";
  return /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value;
}

/** Rejects with the store's own words. */
export async function runStatement(sql: string, signal: AbortSignal): Promise<Result> {
  const headers = { "Content-Type": "application/json", ...keyHeaders() };
  const sent = { method: "POST", headers, body: JSON.stringify({ sql }), signal };
  const response = await fetch("/api/query", sent);
  const body = JSON.parse(await response.text(), keepDigits) as Envelope;
  if (!response.ok) throw new Error(failureOf({ status: response.status, body }));
  const records = body.output?.[0]?.records;
  return {
    columns: records?.schema.column_schemas ?? [],
    rows: records?.rows ?? [],
    milliseconds: body.execution_time_ms ?? 0,
  };
}

export function isNumber(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

/** Milliseconds since 1970, for a cell that is a time. */
export function instantOf(column: ResultColumn | undefined, value: unknown): number | undefined {
  const unit = NANOSECONDS[column?.data_type ?? ""];
  if (unit === undefined || !isNumber(value) || !Number.isInteger(Number(value))) return undefined;
  const ms = Number((BigInt(value) * unit) / 1_000_000n);
  return Number.isNaN(new Date(ms).getTime()) ? undefined : ms;
}

/** A cell as text. A time is in UTC, as a statement would write it. */
export function cellText(column: ResultColumn | undefined, value: unknown): string {
  const ms = instantOf(column, value);
  if (ms !== undefined) return new Date(ms).toISOString();
  if (typeof value === "string" || isNumber(value)) return String(value);
  return JSON.stringify(value, (_name, part: unknown) =>
    typeof part === "bigint" ? String(part) : part,
  );
}

export function isFigure({ columns, rows }: Result, index: number): boolean {
  const cells = rows.map((row) => row[index]).filter((cell) => cell !== null);
  const isTime = (columns[index]?.data_type ?? "") in NANOSECONDS;
  return !isTime && cells.length > 0 && cells.every(isNumber);
}

export interface Plotted {
  /** A cell of the first column for each point. */
  points: unknown[];
  series: { label: string; values: (number | null)[] }[];
  /** Whether points or series were left out. */
  isCut: boolean;
}

/**
 * The first column is the axis, and each other column of numbers is a series. Rows of a point, a
 * name and a number give a series for each name. Undefined when there is nothing to draw.
 */
export function plotOf(result: Result): Plotted | undefined {
  const { columns, rows } = result;
  const figures = [...columns.keys()].filter((index) => index > 0 && isFigure(result, index));
  if (figures.length === 0) return undefined;
  const numberOf = (cell: unknown): number | null => (isNumber(cell) ? Number(cell) : null);

  let points = rows.map((row) => row[0]);
  let series = figures.map((index) => ({
    label: columns[index]?.name ?? "",
    values: rows.map((row) => numberOf(row[index])),
  }));
  if (columns.length === 3 && figures.join() === "2") {
    points = [...new Set(points)];
    const places = new Map(points.map((point, place) => [point, place]));
    const names = [...new Set(rows.map((row) => row[1]))].slice(0, MOST_SERIES + 1);
    series = names.map((name) => {
      const values = points.map((): number | null => null);
      for (const [point, , cell] of rows.filter((row) => row[1] === name)) {
        const place = places.get(point) ?? 0;
        if (isNumber(cell)) values[place] = (values[place] ?? 0) + Number(cell);
      }
      return { label: cellText(columns[1], name), values };
    });
  }
  return {
    points: points.slice(0, MOST_POINTS),
    series: series
      .slice(0, MOST_SERIES)
      .map(({ label, values }) => ({ label, values: values.slice(0, MOST_POINTS) })),
    isCut: points.length > MOST_POINTS || series.length > MOST_SERIES,
  };
}
