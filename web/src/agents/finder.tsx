/** Panels whose rows the reader narrows, and which the daemon pages. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { replaceOptions, setOptions } from "../frame/navigation";
import { Pager, paginate } from "../ui/Pager";
import { Select } from "../ui/Select";
import { Table } from "../ui/Table";
import { tableColumns, type RowColumn } from "./columns";
import { Frame, type Heading, type ViewPanel } from "./Frame";
import { keyOf, sumAt, textAt, usePanel, type Query, type Row, type Scope } from "./query";
import { text } from "./text";

const TYPING_PAUSE_MS = 250;

/** Its value is kept in the address, and is the query's parameter of the same name. */
export interface Narrowing {
  parameter: string;
  label: string;
  /** A column of spans/choices, or each value's name. With neither, the reader types. */
  choices?: string | Readonly<Record<string, string>>;
}

interface Finder extends Heading {
  query: Query;
  /** As the query's own limit. */
  pageSize: number;
  narrowings: readonly Narrowing[];
  /** Shown, with nothing asked, until the first narrowing has a value. */
  prompt?: string;
  columns: readonly RowColumn[];
  rowKey: (row: Row) => string;
  expand?: (row: Row, scope: Scope) => ComponentChildren;
}

interface ControlProps {
  narrowing: Narrowing;
  value: string;
}

function Typed({ narrowing: { parameter, label }, value }: ControlProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>();
  useEffect(() => () => clearTimeout(timer.current), []);
  // While the reader types, the address lags behind the box.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);

  function settle(typed: string): void {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(
      () => replaceOptions({ [parameter]: typed }),
      TYPING_PAUSE_MS,
    );
  }
  return (
    <input
      ref={input}
      type="search"
      class="input agents-search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => settle(event.currentTarget.value)}
    />
  );
}

function Chosen({ narrowing, value, seen }: ControlProps & { seen: Row[] }): JSX.Element {
  const { parameter, label, choices = {} } = narrowing;
  const values =
    typeof choices === "string" ? [value, ...seen.map((row) => textAt(row, choices))] : [];
  const named =
    typeof choices === "string"
      ? [...new Set(values)].sort().map((each) => [each, each] as const)
      : Object.entries(choices);
  const options = named.filter(([each]) => each !== "");
  return (
    <Select
      label={label}
      value={value}
      active={value !== ""}
      choices={[["", text.all] as const, ...options].map(([each, name]) => ({
        value: each,
        label: name,
      }))}
      onChange={(chosen) => setOptions({ [parameter]: chosen })}
    />
  );
}

function Controls(props: { scope: Scope; narrowings: readonly Narrowing[] }): JSX.Element {
  const { scope, narrowings } = props;
  const needsChoices = narrowings.some(({ choices }) => typeof choices === "string");
  const seen = usePanel(scope, needsChoices ? { name: "spans/choices" } : undefined).value?.rows;
  return (
    <>
      {narrowings.map((narrowing) => {
        const control = { narrowing, value: scope.address.options[narrowing.parameter] ?? "" };
        return narrowing.choices ? (
          <Chosen key={narrowing.parameter} {...control} seen={seen ?? []} />
        ) : (
          <Typed key={narrowing.parameter} {...control} />
        );
      })}
    </>
  );
}

export function finder(spec: Finder): ViewPanel {
  const { title, query, pageSize, narrowings, prompt, expand } = spec;
  return function FinderPanel({ scope }) {
    const chosen = narrowings.map(({ parameter }) => [parameter, scope.address.options[parameter]]);
    const values = Object.fromEntries(chosen) as Record<string, string | undefined>;
    const search = keyOf(scope, values);
    const [place, setPlace] = useState({ search, page: 0 });
    const page = place.search === search ? place.page : 0;
    const parameters = { ...query.parameters, ...values, skip: page * pageSize };
    const waits = prompt !== undefined && !chosen[0]?.[1]?.trim();
    const found = usePanel(scope, waits ? undefined : { ...query, parameters });
    const data = waits ? { ...found, value: { rows: [], missing: false, ignores: [] } } : found;

    const narrowed = Object.values(values).some(Boolean) ? text.noMatch : spec.empty;
    const heading = { wide: true, ...spec, empty: waits ? prompt : narrowed };
    const controls = <Controls scope={scope} narrowings={narrowings} />;
    return (
      <Frame {...{ scope, heading, data, controls }}>
        {(rows) => (
          <>
            <Table<Row>
              label={title}
              rows={rows}
              rowKey={spec.rowKey}
              columns={tableColumns(spec.columns, rows, scope.address)}
              expand={expand && ((row) => expand(row, scope))}
            />
            <Pager
              paging={paginate(sumAt(rows[0], "total"), pageSize, page)}
              onChange={(next) => setPlace({ search, page: next })}
            />
          </>
        )}
      </Frame>
    );
  };
}
