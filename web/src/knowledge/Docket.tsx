import type { JSX } from "preact";
import { setOptions } from "../frame/navigation";
import { formatCount } from "../text/format";
import { Select } from "../ui/Select";
import { useListing, useOperation } from "./operations";
import { Fact, ListingPanel, SessionLink, When, type TabProps } from "./parts";
import { text } from "./text";

const words = text.docket;

interface Observation {
  id: string;
  recorded_at: string;
  observation: string;
  class: string;
  agent?: string;
  session?: string;
  scope_ref?: string;
  subject?: string;
}

/** An observation is filed under a repository's address, not a project, so all are shown. */
export function Docket({ address }: TabProps): JSX.Element {
  const chosen = address.options.class ?? "";
  const all = useOperation<{ class_counts: Record<string, number> }>("observations", { limit: 1 });
  const classes = Object.entries(all.value?.class_counts ?? {}).map(([value, count]) => ({
    value,
    label: `${value} (${formatCount(count)})`,
  }));
  return (
    <ListingPanel<Observation>
      title={text.tabs.docket}
      empty={words.none}
      listing={useListing("observations", { class: chosen })}
      rowKey={({ id }) => id}
      controls={
        <Select
          label={words.class}
          value={chosen}
          choices={[{ value: "", label: text.words.all }, ...classes]}
          onChange={(value) => setOptions({ class: value })}
        />
      }
      columns={[
        { label: text.when, cell: (row) => <When at={row.recorded_at} /> },
        { label: words.class, cell: (row) => <bdi>{row.class}</bdi> },
        { label: text.what, kind: "text", cell: ({ observation }) => <bdi>{observation}</bdi> },
        { label: words.scope, cell: ({ scope_ref }) => <bdi>{scope_ref ?? text.you}</bdi> },
        {
          label: text.by,
          cell: ({ session, agent, recorded_at }) =>
            session || !agent ? (
              <SessionLink {...{ address, session, agent }} at={recorded_at} />
            ) : (
              <bdi>{agent}</bdi>
            ),
        },
      ]}
      expand={(row) => (
        <dl class="knowledge-facts">
          <Fact label={text.what}>{row.observation}</Fact>
          <Fact label={words.subject}>{row.subject}</Fact>
          <Fact label="ID">
            <code>{row.id}</code>
          </Fact>
        </dl>
      )}
    />
  );
}
