import type { JSX } from "preact";
import { Loaded } from "../ui/Loaded";
import { Evidence, type Seen } from "./Evidence";
import { useListing, useOperation } from "./operations";
import { Fact, ListingPanel, projectColumn, SessionLink, When, Word, type TabProps } from "./parts";
import { text } from "./text";

const words = text.trials;

interface Trial {
  id: string;
  project: string;
  lab: string;
  title: string;
  outcome: string;
  metrics: Record<string, unknown>;
  session: string;
  at: string;
}

interface Whole extends Trial {
  changes: string;
  expected: string;
  actual: string;
  evidence: Seen | null;
}

function metricsOf({ metrics }: Trial): string {
  return Object.entries(metrics)
    .map(([name, value]) => `${name} ${JSON.stringify(value)}`)
    .join(", ");
}

function Detail({ id }: Trial): JSX.Element {
  return (
    <Loaded data={useOperation<Whole>("trial_read", { ref: id })}>
      {(trial) => (
        <dl class="knowledge-facts">
          <Fact label={words.changes}>{trial.changes}</Fact>
          <Fact label={words.expected}>{trial.expected}</Fact>
          <Fact label={words.actual}>{trial.actual}</Fact>
          <Fact label={words.metrics}>{metricsOf(trial)}</Fact>
          <Evidence seen={trial.evidence} />
        </dl>
      )}
    </Loaded>
  );
}

export function Trials({ address, project }: TabProps): JSX.Element {
  return (
    <ListingPanel<Trial>
      title={text.tabs.trials}
      empty={words.none}
      listing={useListing("trials", { project })}
      rowKey={({ id }) => id}
      columns={[
        { label: text.when, cell: ({ at }) => <When at={at} /> },
        { label: words.lab, cell: ({ lab }) => <bdi>{lab}</bdi>, sortBy: ({ lab }) => lab },
        {
          label: text.what,
          kind: "text",
          cell: (trial) => (
            <>
              <bdi>{trial.title}</bdi> <bdi class="muted">{metricsOf(trial)}</bdi>
            </>
          ),
        },
        {
          label: words.outcome,
          cell: ({ outcome }) => outcome && <Word of={outcome} />,
          sortBy: ({ outcome }) => outcome,
        },
        projectColumn(project),
        {
          label: text.by,
          cell: ({ session, at }) => <SessionLink {...{ address, session, at }} />,
        },
      ]}
      expand={(trial) => <Detail {...trial} />}
    />
  );
}
