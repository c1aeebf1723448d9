/** The columns that the views' tables are made of. */
import type { ComponentChildren, JSX } from "preact";
import { formatAddress, sessionHref, withOptions, type Address } from "../frame/address";
import { common } from "../text/common";
import { formatDateTime, formatPastMoment } from "../text/format";
import { sessionLabel } from "../text/labels";
import { Badge } from "../ui/Badge";
import type { Column } from "../ui/Table";
import { shown, UNKNOWN, type Measure } from "./measures";
import { numberAt, sumAt, textAt, type Row } from "./query";
import { text } from "./text";

const SHORT_ID = 8;

/** A column that no row has a value for is left out. */
export interface RowColumn extends Pick<Column<Row>, "label" | "kind"> {
  value: (row: Row) => string | number | null;
  cell: (row: Row, address: Address) => ComponentChildren;
}

export function tableColumns(
  columns: readonly RowColumn[],
  rows: readonly Row[],
  address: Address,
  sortable = false,
): Column<Row>[] {
  return columns
    .filter(({ value }) => rows.some((row) => value(row) !== null))
    .map(({ label, kind, value, cell }) => ({
      label,
      kind,
      cell: (row) => cell(row, address),
      sortBy: sortable ? value : undefined,
    }));
}

export function figure(measure: Measure): RowColumn {
  const { label, of } = measure;
  return { label, kind: "figure", value: of, cell: (row) => shown(measure, row) };
}

function Name({ children }: { children: string }): JSX.Element {
  return (
    <bdi class="agents-name" title={children}>
      {children}
    </bdi>
  );
}

/** `read` gives "" where there is nothing. */
function words(label: string, read: (row: Row) => string, kind: "name" | "text"): RowColumn {
  function cell(row: Row): ComponentChildren {
    const value = read(row);
    if (value === "") return UNKNOWN;
    return kind === "name" ? <Name>{value}</Name> : <bdi title={value}>{value}</bdi>;
  }
  return { label, kind, value: (row) => read(row) || null, cell };
}

export function name(label: string, field: string): RowColumn {
  return words(label, (row) => textAt(row, field), "name");
}

export function prose(label: string, field: string): RowColumn {
  return words(label, (row) => textAt(row, field), "text");
}

export function labelled(table: Readonly<Record<string, string>>, value: string): string {
  return Object.hasOwn(table, value) ? (table[value] ?? value) : value;
}

/** A tool call's command, or else its files, which are a JSON array. */
function subjectOf(row: Row): string {
  try {
    return textAt(row, "command") || (JSON.parse(textAt(row, "files")) as string[]).join(", ");
  } catch {
    return "";
  }
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID);
}

export function Moment({ ms }: { ms: number }): JSX.Element {
  return (
    <time class="muted" title={formatDateTime(ms)}>
      {formatPastMoment(ms)}
    </time>
  );
}

const names = text.columns;

export const WHEN: RowColumn = {
  label: names.when,
  value: (row) => numberAt(row, "at_ms"),
  cell: (row) => <Moment ms={sumAt(row, "at_ms")} />,
};

export const SESSION: RowColumn = {
  label: common.keys.session,
  kind: "text",
  value: (row) => textAt(row, "session_id") || null,
  cell: (row, address) => {
    const id = textAt(row, "session_id");
    if (id === "") return UNKNOWN;
    const title = sessionLabel(textAt(row, "title"));
    return (
      <a class="agents-link" href={sessionHref(address, id, sumAt(row, "at_ms"))} title={title}>
        <bdi>{title}</bdi>
      </a>
    );
  },
};

export const TRACE: RowColumn = {
  label: names.trace,
  value: (row) => textAt(row, "trace_id") || null,
  cell: (row, address) => {
    const trace = textAt(row, "trace_id");
    if (trace === "") return UNKNOWN;
    const href = formatAddress(withOptions(address, { trace }));
    return (
      <a class="agents-link agents-id" href={href} title={trace}>
        {shortId(trace)}
      </a>
    );
  },
};

export const STATUS: RowColumn = {
  label: names.status,
  value: (row) => numberAt(row, "failed"),
  cell: (row) =>
    row.failed ? (
      <Badge tone="error">{text.states.error}</Badge>
    ) : (
      <Badge tone="good">{text.states.ok}</Badge>
    ),
};

export const MODEL = name(common.keys.model, "model_name");
export const TOOL = name(names.tool, "tool");
export const SPAN = name(names.span, "item");
export const SERVICE = name(names.service, "service");
export const CHANNEL = name(names.channel, "channel_name");
export const OUTCOME = name(names.outcome, "outcome");
export const SESSION_KEY = name(names.sessionKey, "session_key");
export const REASON = prose(names.reason, "reason");
export const CONTENT = prose(names.content, "content");
export const SUBJECT = words(names.subject, subjectOf, "text");
export const CATEGORY = words(
  names.category,
  (row) => labelled(text.categories, textAt(row, "category")),
  "name",
);
