import type { JSX } from "preact";
import { KEYS, type Key, type Report } from "../api/usage";
import { download } from "../base/download";
import type { Address } from "../frame/address";
import { setOptions } from "../frame/navigation";
import type { Data } from "../frame/useData";
import { common } from "../text/common";
import { Icon } from "../ui/Icon";
import { Panel } from "../ui/Panel";
import { Select } from "../ui/Select";
import { csvOf } from "./csv";
import { Table } from "./Table";
import { text } from "./text";
import type { View } from "./view";

/** A new grouping takes its own default order. */
function group(first: Key, second: Key | ""): void {
  setOptions({ by: second && second !== first ? `${first},${second}` : first, sort: "" });
}

interface TablePanelProps {
  usage: Data<Report>;
  view: View;
  address: Address;
}

export function TablePanel({ usage, view, address }: TablePanelProps): JSX.Element {
  const [first, second = ""] = view.by;
  const choices = KEYS.map((value) => ({ value, label: common.keys[value] }));

  const controls = (
    <>
      <Select
        label={text.table.groupBy}
        value={first}
        choices={choices}
        onChange={(key) => group(key, second)}
      />
      <Select<Key | "">
        label={text.table.thenBy}
        value={second}
        choices={[
          { value: "", label: text.table.nothing },
          ...choices.filter(({ value }) => value !== first),
        ]}
        onChange={(key) => group(first, key)}
      />
      <button
        type="button"
        class="button"
        aria-label={text.table.csv}
        onClick={() => usage.value && download("tma1-usage.csv", "text/csv", csvOf(usage.value))}
      >
        <Icon name="download" />
        CSV
      </button>
    </>
  );

  return (
    <Panel title={text.table.title} controls={controls} data={usage}>
      {(report) => <Table report={report} sort={view.sort} address={address} />}
    </Panel>
  );
}
