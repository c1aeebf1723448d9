import type { JSX } from "preact";
import { oneOf } from "../base/choices";
import type { Address } from "../frame/address";
import { setOptions } from "../frame/navigation";
import { Markdown } from "../sessions/transcript/Markdown";
import { formatAgo } from "../text/format";
import { Panel } from "../ui/Panel";
import { Segmented } from "../ui/Segmented";
import { useListing } from "./operations";
import { Action, ItemLink, More, When, Word, wordOf, type TabProps } from "./parts";
import { text } from "./text";

const words = text.garden;
const STATUSES = ["pending", "applied", "dismissed", "hidden"] as const;
const DECISIONS = {
  pending: ["apply", "dismiss", "hide"],
  applied: ["undo"],
  dismissed: ["undo", "hide"],
  hidden: ["unhide"],
} as const;

interface Proposal {
  id: string;
  project: string;
  kind: string;
  status: (typeof STATUSES)[number];
  action: keyof typeof words.actions;
  summary: string;
  item: string | null;
  name: string | null;
  body: string | null;
  created: string;
}

function Entry({ proposal, address }: { proposal: Proposal; address: Address }): JSX.Element {
  const { id, item, name, body } = proposal;
  return (
    <li class="knowledge-proposal">
      <div class="controls muted">
        <Word of={proposal.kind} />
        <bdi>{proposal.project}</bdi>
        <When at={proposal.created} />
        {item && name && <ItemLink {...{ address, name }} id={item} />}
      </div>
      <bdi>{proposal.summary}</bdi>
      {body && <Markdown source={body} />}
      <div class="controls">
        {DECISIONS[proposal.status].map((action) => (
          <Action
            key={action}
            label={action === "apply" ? words.actions[proposal.action] : words[action]}
            primary={action === "apply"}
            operation="proposal"
            parameters={{ id, action }}
          />
        ))}
      </div>
    </li>
  );
}

export function Proposals({ address, project }: TabProps): JSX.Element {
  const status = oneOf(STATUSES, address.options.status) ?? "pending";
  const listing = useListing<Proposal, { last_round?: string }>("proposals", { project, status });
  const lastRound = listing.value?.reply.last_round;
  return (
    <Panel
      title={text.tabs.proposals}
      note={lastRound && words.lastRound(formatAgo(Date.parse(lastRound)))}
      data={listing}
      isEmpty={({ rows }) => rows.length === 0}
      empty={words.none}
      controls={
        <>
          <Segmented
            label={text.status}
            value={status}
            choices={STATUSES.map((value) => ({ value, label: wordOf(value) }))}
            onChange={(status) => setOptions({ status })}
          />
          <Action label={words.runNow} operation="garden_now" parameters={{ limit: 1 }} />
        </>
      }
    >
      {({ rows }) => (
        <>
          <ul class="rows">
            {rows.map((proposal) => (
              <Entry key={proposal.id} {...{ proposal, address }} />
            ))}
          </ul>
          <More listing={listing} />
        </>
      )}
    </Panel>
  );
}
