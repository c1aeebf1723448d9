/** GET /api/panels/<file>/<name>: the daemon's named queries. */
import { getJson, urlOf, type Parameters } from "../api/client";
import { sharing } from "../base/sharing";
import type { Address } from "../frame/address";
import { filterParameters, type Filter } from "../frame/filter";
import type { Interval } from "../frame/ranges";
import { useLoad, type Data } from "../frame/useData";

export type Row = Readonly<Record<string, string | number | null | undefined>>;

export interface Query {
  /** "calls/trend" is the statement `trend` of sql/panels/calls.sql. */
  name: string;
  parameters?: Parameters;
  /** Makes the answer's one row from its rows. */
  combine?: (rows: Row[]) => Row;
}

export interface Answer {
  rows: Row[];
  /** No telemetry has created the table that the query reads. */
  missing: boolean;
  /** The chosen filters that the query cannot apply. */
  ignores: ("project" | "model")[];
}

/** What every panel of a view is given. */
export interface Scope {
  address: Address;
  /** With the view's agent. */
  filter: Filter & { agent: string };
  /** For all time, `from` is the agent's first activity. */
  interval: Interval;
  engine: string | undefined;
}

export function numberAt(row: Row | undefined, field: string): number | null {
  const value = row?.[field];
  return typeof value === "number" ? value : null;
}

export function sumAt(row: Row | undefined, ...fields: string[]): number {
  return fields.reduce((sum, field) => sum + (numberAt(row, field) ?? 0), 0);
}

export function textAt(row: Row | undefined, field: string): string {
  return String(row?.[field] ?? "");
}

/** Null where there is no whole to be a part of. */
export function shareOf(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

const getShared = sharing(getJson<Answer>);

export function fetchRows(
  name: string,
  parameters: Parameters,
  signal: AbortSignal,
): Promise<Answer> {
  return getShared(urlOf(`/api/panels/${name}`, parameters), signal);
}

/** Each stored session's row, with its `title`, `project` and `agent_source`, by id. */
export async function fetchSessions(
  ids: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, Row>> {
  const wanted = [...new Set(ids)].filter((id) => id !== "").join("\n");
  if (wanted === "") return new Map();
  const { rows } = await fetchRows("agents/titles", { ids: wanted }, signal);
  return new Map(rows.map((row) => [textAt(row, "session_id"), row]));
}

/** A row that names a session also gets its `title`. */
export async function fetchPanel(scope: Scope, query: Query, signal: AbortSignal): Promise<Answer> {
  const { filter, interval } = scope;
  const parameters = { ...filterParameters(filter), bucket: interval.bucket, ...query.parameters };
  const answer = await fetchRows(query.name, parameters, signal);
  const idOf = (row: Row): string => textAt(row, "session_id");
  const sessions = await fetchSessions(answer.rows.map(idOf), signal);
  const rows = answer.rows.map((row) => ({ ...row, title: sessions.get(idOf(row))?.title }));
  return { ...answer, rows: query.combine ? [query.combine(rows)] : rows };
}

export function keyOf({ filter, interval }: Scope, ...queries: unknown[]): string {
  return JSON.stringify([filter, interval.bucket, queries]);
}

/** An undefined query loads nothing. */
export function usePanel(scope: Scope, query: Query | undefined): Data<Answer> {
  const key = query && keyOf(scope, query);
  return useLoad(key, (signal) => fetchPanel(scope, query ?? { name: "" }, signal));
}
