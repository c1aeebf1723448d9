import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { textAt, type Answer, type Row } from "../agents/query";
import { useData } from "../frame/useData";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { text } from "./text";

const GROUPS = ["own", "telemetry", "metrics"] as const;

interface Actions {
  /** Runs a statement that shows the table's first rows. */
  onPreview: (table: string) => void;
  /** Writes a name into the editor. */
  onInsert: (name: string) => void;
}

function groupOf(row: Row): (typeof GROUPS)[number] {
  if (row.is_metric) return "metrics";
  return textAt(row, "table_name").startsWith("opentelemetry") ? "telemetry" : "own";
}

function Columns({ table, onInsert }: Actions & { table: string }): JSX.Element {
  const data = useData<Answer>("/api/panels/catalogue/columns", { parameters: { of: table } });
  return (
    <Loaded data={data}>
      {({ rows }) => (
        <ul class="sql-columns">
          {rows.map((row) => {
            const name = textAt(row, "column_name");
            return (
              <li key={name}>
                <button type="button" title={name} onClick={() => onInsert(name)}>
                  <bdi class="one-line">{name}</bdi>
                  <small>{row.data_type}</small>
                </button>
              </li>
            );
          })}
        </ul>
      )}
    </Loaded>
  );
}

function Entry({ table, ...actions }: Actions & { table: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <div class="sql-table">
        <button type="button" title={table} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name={isOpen ? "down" : "right"} />
          <bdi class="one-line">{table}</bdi>
        </button>
        <button
          type="button"
          title={text.preview(table)}
          aria-label={text.preview(table)}
          onClick={() => actions.onPreview(table)}
        >
          <Icon name="play" />
        </button>
      </div>
      {isOpen && <Columns table={table} {...actions} />}
    </li>
  );
}

export function Catalogue(actions: Actions): JSX.Element {
  const data = useData<Answer>("/api/panels/catalogue/tables");
  const [wanted, setWanted] = useState("");
  const matching = ({ rows }: Answer): Row[] =>
    rows.filter((row) => textAt(row, "table_name").toLowerCase().includes(wanted));
  const search = (
    <input
      type="search"
      class="input"
      aria-label={text.findTable}
      placeholder={text.findTable}
      onInput={(event) => setWanted(event.currentTarget.value.trim().toLowerCase())}
    />
  );
  return (
    <Panel
      title={text.tables}
      controls={search}
      data={data}
      isEmpty={(answer) => matching(answer).length === 0}
      empty={text.noTable}
    >
      {(answer) => (
        <div class="sql-catalogue">
          {GROUPS.map((group) => {
            const rows = matching(answer).filter((row) => groupOf(row) === group);
            const tables = rows.map((row) => textAt(row, "table_name"));
            return (
              tables.length > 0 && (
                <details key={group} open={group !== "metrics" || wanted !== ""}>
                  <summary>{`${text.groups[group]} (${tables.length})`}</summary>
                  <ul>
                    {tables.map((table) => (
                      <Entry key={table} table={table} {...actions} />
                    ))}
                  </ul>
                </details>
              )
            );
          })}
        </div>
      )}
    </Panel>
  );
}
