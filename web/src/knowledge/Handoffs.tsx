import type { JSX } from "preact";
import { Markdown } from "../sessions/transcript/Markdown";
import { Loaded } from "../ui/Loaded";
import { Evidence, type Seen } from "./Evidence";
import { useListing, useOperation } from "./operations";
import { Fact, ListingPanel, projectColumn, SessionLink, When, Word, type TabProps } from "./parts";
import { text } from "./text";

interface Finding {
  id: string;
  session: string;
  agent: string;
  project: string;
  at: string;
  source: string;
  body: string;
  observed: string | null;
}

interface Whole extends Finding {
  evidence: Seen | null;
  mishaps: { id: string; body: string }[];
}

function Detail({ id }: Finding): JSX.Element {
  return (
    <Loaded data={useOperation<Whole>("finding", { ref: id })}>
      {({ body, evidence, mishaps }) => (
        <div class="knowledge-detail">
          <Markdown source={body} />
          <dl class="knowledge-facts">
            <Fact label={text.overview.mishaps}>
              {mishaps.map((mishap) => (
                <div key={mishap.id}>{mishap.body}</div>
              ))}
            </Fact>
            <Evidence seen={evidence} />
          </dl>
        </div>
      )}
    </Loaded>
  );
}

export function Handoffs({ address, project }: TabProps): JSX.Element {
  return (
    <ListingPanel<Finding>
      title={text.tabs.handoffs}
      empty={text.work.noHandoffs}
      listing={useListing("findings", { project })}
      rowKey={({ id }) => id}
      columns={[
        { label: text.when, cell: ({ at }) => <When at={at} /> },
        {
          label: text.what,
          kind: "text",
          cell: ({ body, observed }) => <bdi>{body || observed}</bdi>,
        },
        { label: text.kind, cell: ({ source }) => <Word of={source} /> },
        projectColumn(project),
        {
          label: text.by,
          cell: ({ session, agent }) => <SessionLink {...{ address, session, agent }} />,
        },
      ]}
      expand={(finding) => <Detail {...finding} />}
    />
  );
}
