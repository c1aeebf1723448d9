import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useSettled } from "../base/useSettled";
import { useData } from "../frame/useData";
import { formatCompact, formatCount, formatDate, formatPrice } from "../text/format";
import { Badge } from "../ui/Badge";
import { Cost } from "../ui/Cost";
import { Card, Panel } from "../ui/Panel";
import { Table, type Column } from "../ui/Table";
import { Editor } from "./Editor";
import { Import } from "./Import";
import { PRICES_PATH, TOKEN_KEYS } from "./api";
import type { Model, Period, PriceList, Unpriced } from "./api";
import "./prices.css";
import { text } from "./text";

const PAGE_SIZE = 15;

type Edit = (model: string) => void;

function editColumn<T extends { model: string }>(label: string, edit: Edit): Column<T> {
  return {
    label: text.action,
    kind: "figure",
    cell: ({ model }) =>
      model !== "" && (
        <button
          type="button"
          class="button quiet link"
          aria-label={`${label}: ${model}`}
          onClick={() => edit(model)}
        >
          {label}
        </button>
      ),
  };
}

const UNPRICED_COLUMNS: Column<Unpriced>[] = [
  { label: text.model, cell: ({ model }) => <bdi>{model || text.noModel}</bdi> },
  { label: text.calls, kind: "figure", cell: ({ calls }) => formatCount(calls) },
  { label: text.tokens, kind: "figure", cell: ({ tokens }) => formatCompact(tokens) },
  { label: text.lastCall, cell: ({ last }) => formatDate(Date.parse(last)) },
  {
    label: text.lacks,
    kind: "text",
    cell: ({ missing }) => missing.map((key) => text.keys[key]).join(", "),
  },
];

function pairOf({ input, output }: Pick<Period, "input" | "output">): string {
  return `${formatPrice(input ?? 0)} / ${formatPrice(output ?? 0)}`;
}

function Notes({ periods = [], long_context }: Model): JSX.Element {
  const notes = [
    ...periods.map((period) =>
      period.from
        ? text.since(pairOf(period), formatDate(Date.parse(period.from)))
        : text.atFirst(pairOf(period)),
    ),
    ...(long_context ? [text.above(pairOf(long_context), formatCompact(long_context.above))] : []),
  ].join(" · ");
  return (
    <span class="muted" title={notes}>
      {notes}
    </span>
  );
}

const MODEL_COLUMNS: Column<Model>[] = [
  { label: text.model, cell: ({ model }) => <bdi>{model}</bdi>, sortBy: ({ model }) => model },
  ...TOKEN_KEYS.map((key): Column<Model> => ({
    label: text.keys[key],
    kind: "figure",
    cell: ({ [key]: price }) => (price === undefined ? "–" : formatPrice(price)),
    sortBy: (model) => model[key] ?? null,
  })),
  {
    label: text.calls,
    kind: "figure",
    cell: ({ calls }) => calls > 0 && formatCount(calls),
    sortBy: ({ calls }) => calls,
  },
  {
    label: text.cost,
    kind: "figure",
    cell: (model) =>
      model.calls > 0 && <Cost dollars={model.cost_usd} unpriced={model.unpriced_calls} />,
    sortBy: ({ cost_usd }) => cost_usd,
  },
  {
    label: text.source,
    cell: ({ source = "own" }) => (
      <Badge tone={source === "own" ? "accent" : "neutral"}>{text.sources[source]}</Badge>
    ),
  },
  { label: text.notes, kind: "text", cell: (model) => <Notes {...model} /> },
];

/** Those in use come first, and then the reader's own. */
function mostUsedFirst(a: Model, b: Model): number {
  return b.calls - a.calls || Number(b.source === "own") - Number(a.source === "own");
}

export function Prices(): JSX.Element {
  const [search, setSearch] = useState("");
  const [edited, edit] = useState<string>();
  const parameters = { search: useSettled(search.trim()) };
  const data = useData<PriceList>(PRICES_PATH, { parameters });
  const unpriced = data.value?.unpriced ?? [];
  const controls = (
    <>
      <input
        class="input"
        type="search"
        aria-label={text.search}
        placeholder={text.search}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <button type="button" class="button" onClick={() => edit("")}>
        {text.addModel}
      </button>
    </>
  );
  return (
    <div class="prices">
      {unpriced.length > 0 && (
        <Card title={text.unpriced} note={text.aboutUnpriced}>
          <Table
            label={text.unpriced}
            columns={[...UNPRICED_COLUMNS, editColumn(text.setPrice, edit)]}
            rows={unpriced}
            pageSize={PAGE_SIZE}
          />
        </Card>
      )}
      <Panel
        title={text.prices}
        note={text.unit}
        controls={controls}
        data={data}
        isEmpty={({ models }) => models.length === 0}
        empty={text.noMatch}
      >
        {({ models }) => (
          <Table
            label={text.prices}
            columns={[...MODEL_COLUMNS, editColumn(text.change, edit)]}
            rows={[...models].sort(mostUsedFirst)}
            pageSize={PAGE_SIZE}
          />
        )}
      </Panel>
      {data.value && <Import imported={data.value.imported} onChanged={data.reload} />}
      {edited !== undefined && (
        <Editor model={edited} onChanged={data.reload} onClose={() => edit(undefined)} />
      )}
    </div>
  );
}
