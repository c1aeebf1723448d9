import type { JSX } from "preact";
import { oneOf } from "../base/choices";
import { useSettled } from "../base/useSettled";
import { replaceOptions, setOptions } from "../frame/navigation";
import { useData } from "../frame/useData";
import { Badge } from "../ui/Badge";
import { Notice } from "../ui/Notice";
import { Panel } from "../ui/Panel";
import { Select } from "../ui/Select";
import { Table } from "../ui/Table";
import type { Summary } from "./Item";
import { useListing, useOperation } from "./operations";
import { ItemLink, ListingPanel, projectColumn, When, Word, wordOf, type TabProps } from "./parts";
import { text } from "./text";

const words = text.memories;
const HITS = 50;
const STATES = ["active", "stale", "favorite", "superseded", "archived", "all"] as const;
const KINDS = [
  "constraint",
  "convention",
  "runbook",
  "protocol",
  "gotcha",
  "decision",
  "refuted",
  "reference",
  "stage",
  "note",
] as const;

interface Hit {
  id: string;
  kind: string;
  name?: string;
  title?: string;
  description?: string;
  stale?: string;
}

function Description({ stale, description }: Partial<Summary>): JSX.Element {
  return (
    <>
      {stale && <Badge tone="warning">{text.words.stale}</Badge>} <bdi>{description}</bdi>
    </>
  );
}

function Hits({ address, project, query }: TabProps & { query: string }): JSX.Element {
  const data = useOperation<{ hits: Hit[]; degraded?: string }>("search", {
    project,
    query,
    limit: HITS,
  });
  const name = ({ id, name, title }: Hit): JSX.Element =>
    name ? <ItemLink {...{ address, id, name }} /> : <bdi>{title}</bdi>;
  return (
    <Panel
      title={words.hits}
      note={data.value?.degraded}
      data={data}
      isEmpty={({ hits }) => hits.length === 0}
      empty={words.noHits}
    >
      {({ hits }) => (
        <Table
          label={words.hits}
          rows={hits}
          columns={[
            { label: text.name, cell: name },
            { label: text.kind, cell: ({ kind }) => <Word of={kind} /> },
            { label: text.what, kind: "text", cell: (hit) => <Description {...hit} /> },
          ]}
        />
      )}
    </Panel>
  );
}

function List({ address, project }: TabProps): JSX.Element {
  const state = oneOf(STATES, address.options.state) ?? "active";
  const kind = oneOf(KINDS, address.options.kind) ?? "";
  const choice = <T extends string>(value: T): { value: T; label: string } => ({
    value,
    label: wordOf(value || "all"),
  });
  return (
    <ListingPanel<Summary>
      title={kind === "note" ? words.notes : text.tabs.memories}
      empty={words.none}
      listing={useListing(kind === "note" ? "notes" : "memories", { project, state, kind })}
      rowKey={({ id }) => id}
      controls={
        <>
          <Select
            label={text.kind}
            value={kind}
            choices={["", ...KINDS].map(choice)}
            onChange={(kind) => setOptions({ kind })}
          />
          <Select
            label={text.status}
            value={state}
            choices={STATES.map(choice)}
            onChange={(state) => setOptions({ state })}
          />
        </>
      }
      columns={[
        {
          label: text.name,
          cell: ({ id, name, favorite }) => (
            <>
              <ItemLink {...{ address, id, name }} />{" "}
              {favorite && <span title={text.words.favorite}>★</span>}
            </>
          ),
        },
        {
          label: text.kind,
          cell: (row) => <Word of={row.state === "active" ? row.kind : row.state} />,
        },
        { label: text.what, kind: "text", cell: (row) => <Description {...row} /> },
        projectColumn(project),
        { label: words.updated, cell: ({ updated }) => <When at={updated} /> },
      ]}
    />
  );
}

export function Memories(props: TabProps): JSX.Element {
  const typed = props.address.options.q ?? "";
  const query = useSettled(typed.trim());
  const broken = useData<{ problems: { path: string; problem: string }[] }>(
    "/api/knowledge/index_problems",
    { live: false },
  );
  return (
    <>
      {broken.value?.problems.map(({ path, problem }) => (
        <Notice key={path} tone="warning" title={words.broken}>
          <samp>{`${path}: ${problem}`}</samp>
        </Notice>
      ))}
      <input
        class="input knowledge-search"
        type="search"
        aria-label={words.search}
        placeholder={words.search}
        defaultValue={typed}
        onInput={({ currentTarget }) => replaceOptions({ q: currentTarget.value })}
      />
      {query ? <Hits {...props} query={query} /> : <List {...props} />}
    </>
  );
}
