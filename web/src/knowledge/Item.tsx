/** One memory or note in full: its text, its lineage, and the sessions that it reached. */
import type { JSX } from "preact";
import type { Address } from "../frame/address";
import { setOptions } from "../frame/navigation";
import { Markdown } from "../sessions/transcript/Markdown";
import { formatShare } from "../text/format";
import { Badge } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { useOperation } from "./operations";
import { Action, Fact, ItemLink, SessionLink, When, Word, wordOf } from "./parts";
import { text } from "./text";

const words = text.item;

export interface Summary {
  id: string;
  name: string;
  project: string;
  kind: string;
  title: string;
  description: string;
  state: "active" | "archived" | "superseded";
  favorite: boolean;
  tags: string[];
  updated: string;
  stale?: string;
}

interface Relative {
  id: string;
  name: string;
}

interface Whole extends Summary {
  body: string;
  path: string;
  created: string;
  source_session: string;
  model: string;
  utility: number;
  files: { path: string; change: string | null }[];
  predecessors: Relative[];
  successors: Relative[];
  linked_from: Relative[];
  injected: { session: string; agent: string | null; how: string; at: string }[];
}

function Actions({ item }: { item: Whole }): JSX.Element {
  const ref = item.id;
  const isActive = item.state === "active";
  return (
    <div class="controls">
      <Word of={item.kind} />
      {!isActive && <Word of={item.state} />}
      <Action
        label={item.favorite ? words.unstar : words.star}
        operation="star"
        parameters={{ ref, favorite: !item.favorite }}
      />
      {item.kind !== "note" && (
        <Action
          label={isActive ? words.archive : words.restore}
          operation={isActive ? "archive" : "unarchive"}
          parameters={{ ref }}
        />
      )}
      {item.stale && (
        <Action
          label={text.garden.actions.verify}
          operation="revise"
          parameters={{ ref, verified: true }}
        />
      )}
    </div>
  );
}

function Facts({ item, address }: { item: Whole; address: Address }): JSX.Element {
  const links = (relatives: Relative[]): JSX.Element[] =>
    relatives.map(({ id, name }) => (
      <div key={id}>
        <ItemLink {...{ address, id, name }} />
      </div>
    ));
  return (
    <dl class="knowledge-facts">
      <Fact label={words.successors}>{links(item.successors)}</Fact>
      <Fact label={words.predecessors}>{links(item.predecessors)}</Fact>
      <Fact label={words.linkedFrom}>{links(item.linked_from)}</Fact>
      <Fact label={text.files}>
        {item.files.map(({ path, change }) => (
          <div key={path}>
            <code>{path}</code> {change && <Badge tone="warning">{wordOf(change)}</Badge>}
          </div>
        ))}
      </Fact>
      <Fact label={words.tags}>{item.tags.join(", ")}</Fact>
      <Fact label={words.written}>
        <SessionLink address={address} session={item.source_session} /> {item.model}{" "}
        <When at={item.created} />
      </Fact>
      <Fact label={words.utility}>{formatShare(item.utility)}</Fact>
      <Fact label={words.injected}>
        {item.injected.map(({ session, agent, how, at }) => (
          <div key={session + how}>
            <SessionLink {...{ address, session, agent, at }} /> {wordOf(how)} <When at={at} />
          </div>
        ))}
      </Fact>
      <Fact label={words.file}>
        <code>{item.path}</code>
      </Fact>
    </dl>
  );
}

export function ItemDialog({ address, id }: { address: Address; id: string }): JSX.Element {
  const data = useOperation<Whole>("item", { ref: id });
  const title = data.value ? data.value.title || data.value.name : text.tabs.memories;
  return (
    <Dialog title={title} onClose={() => setOptions({ item: "" })}>
      <Loaded data={data}>
        {(item) => (
          <div class="knowledge-detail">
            <Actions item={item} />
            {item.stale && <Notice tone="warning">{words.stale}</Notice>}
            <strong>
              <bdi>{item.description}</bdi>
            </strong>
            <Markdown source={item.body} />
            <Facts {...{ item, address }} />
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
