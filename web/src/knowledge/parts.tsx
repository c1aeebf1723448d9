/** What the tabs of this area share. */
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../api/client";
import { formatAddress, sessionHref, withOptions, type Address } from "../frame/address";
import { formatAgo, formatCount, formatDateTime } from "../text/format";
import { agentLabel } from "../text/labels";
import { Badge, type Tone } from "../ui/Badge";
import { Panel } from "../ui/Panel";
import { Table, type Column } from "../ui/Table";
import { act, type Listing } from "./operations";
import { text } from "./text";

export interface TabProps {
  address: Address;
  /** A slug, or empty for every project. */
  project: string;
}

const TONES: Partial<Record<string, Tone>> = {
  constraint: "accent",
  in_progress: "accent",
  gotcha: "warning",
  presented: "warning",
  fail: "error",
  failed: "error",
  done: "good",
  pass: "good",
  passed: "good",
  approved: "good",
  shipped: "good",
};

/** One of the layer's own words, translated. Any other is shown as it is. */
export function wordOf(word: string): string {
  const words: Partial<Record<string, string>> = text.words;
  return (Object.hasOwn(words, word) ? words[word] : undefined) ?? word.replaceAll("_", " ");
}

export function Word({ of }: { of: string }): JSX.Element {
  return <Badge tone={TONES[of]}>{wordOf(of)}</Badge>;
}

export function When({ at }: { at: string }): JSX.Element {
  const ms = Date.parse(at);
  return (
    <time dateTime={at} title={formatDateTime(ms)}>
      {formatAgo(ms)}
    </time>
  );
}

interface SessionLinkProps {
  address: Address;
  session?: string | null;
  agent?: string | null;
  at?: string;
}

export function SessionLink({ address, session, agent, at }: SessionLinkProps): JSX.Element {
  if (!session) return <span class="muted">{text.you}</span>;
  return (
    <a class="link" href={sessionHref(address, session, at ? Date.parse(at) : undefined)}>
      {agent ? agentLabel(agent) : text.session}
    </a>
  );
}

export function ItemLink(props: { address: Address; id: string; name: string }): JSX.Element {
  return (
    <a class="link" href={formatAddress(withOptions(props.address, { item: props.id }))}>
      <bdi>{props.name}</bdi>
    </a>
  );
}

interface ActionProps {
  label: string;
  operation: string;
  parameters: object;
  primary?: boolean;
}

/** A button that asks for an operation, and says beside itself why that failed. */
export function Action({ label, operation, parameters, primary }: ActionProps): JSX.Element {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  function run(): void {
    setState({ busy: true });
    act(operation, parameters).then(
      () => setState({}),
      (failure: unknown) => setState({ error: messageOf(failure) }),
    );
  }
  return (
    <>
      <button
        type="button"
        class={primary ? "button primary" : "button"}
        disabled={state.busy}
        onClick={run}
      >
        {label}
      </button>
      {state.error !== undefined && (
        <span class="tone-error" role="alert">
          {state.error}
        </span>
      )}
    </>
  );
}

/** A labelled part of a detail. Without content it is left out. */
export function Fact({
  label,
  children,
}: {
  label: string;
  children: ComponentChildren;
}): JSX.Element | null {
  if (!children || (Array.isArray(children) && children.length === 0)) return null;
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function More({ listing }: { listing: Listing<unknown> }): JSX.Element | null {
  if (!listing.value?.reply.next) return null;
  return (
    <div class="knowledge-more">
      <button type="button" class="button" onClick={listing.showMore}>
        {text.showMore}
      </button>
    </div>
  );
}

interface ListingPanelProps<Row> {
  title: string;
  empty: string;
  listing: Listing<Row>;
  columns: readonly (Column<Row> | false)[];
  rowKey: (row: Row) => string;
  controls?: ComponentChildren;
  expand?: (row: Row) => ComponentChildren;
}

export function ListingPanel<Row>(props: ListingPanelProps<Row>): JSX.Element {
  const { title, empty, listing, rowKey, controls, expand } = props;
  const total = listing.value?.reply.total;
  const columns = props.columns.filter((column) => column !== false);
  return (
    <Panel
      {...{ title, empty, controls }}
      note={total ? formatCount(total) : undefined}
      data={listing}
      isEmpty={({ rows }) => rows.length === 0}
      wide
    >
      {({ rows }) => (
        <>
          <Table label={title} pageSize={rows.length} {...{ columns, rows, rowKey, expand }} />
          <More listing={listing} />
        </>
      )}
    </Panel>
  );
}

/** Shown only while every project is. */
export function projectColumn(project: string): Column<{ project: string }> | false {
  return project === "" && { label: text.project, cell: (row) => <bdi>{row.project}</bdi> };
}
