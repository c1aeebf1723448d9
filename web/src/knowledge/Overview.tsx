import type { JSX } from "preact";
import { formatCompact, formatCount, formatShare } from "../text/format";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Stat, Stats } from "../ui/Stat";
import { Table, type Column } from "../ui/Table";
import { useListing, useOperation } from "./operations";
import {
  ItemLink,
  ListingPanel,
  projectColumn,
  SessionLink,
  When,
  wordOf,
  type TabProps,
} from "./parts";
import { text } from "./text";

const words = text.overview;
const EVENT_ROWS = 20;

interface Usage {
  days: number;
  memories: number;
  notes: number;
  memories_surfaced: number;
  memories_stale: number;
  sessions: number;
  sessions_that_left_something: number;
  injections: number;
  tokens_injected: number;
  memories_injected: number;
  read_after_injection: number;
  never_wanted: { id: string; name: string; times_briefed: number }[];
  missed_queries: { query: string; times: number }[];
  latest_mishaps: { at: string; session: string; body: string }[];
}

interface LoggedEvent {
  id: number;
  at: string;
  kind: string;
  session: string;
  project: string;
  item: string;
  name: string | null;
  detail: string;
}

function share(part: number, whole: number): string {
  return whole > 0 ? formatShare(part / whole) : "–";
}

function Figures({ usage }: { usage: Usage }): JSX.Element {
  return (
    <Stats small>
      <Stat label={text.tabs.memories} note={words.notes(usage.notes)}>
        {formatCount(usage.memories)}
      </Stat>
      <Stat label={text.words.stale} tone={usage.memories_stale > 0 ? "warning" : undefined}>
        {formatCount(usage.memories_stale)}
      </Stat>
      <Stat label={words.surfaced} note={words.days(usage.days)}>
        {share(usage.memories_surfaced, usage.memories)}
      </Stat>
      <Stat label={words.injected} note={words.times(usage.injections)}>
        {formatCompact(usage.tokens_injected)}
      </Stat>
      <Stat label={words.readAfter}>
        {share(usage.read_after_injection, usage.memories_injected)}
      </Stat>
      <Stat
        label={words.leftSomething}
        note={words.of(usage.sessions_that_left_something, usage.sessions)}
      >
        {share(usage.sessions_that_left_something, usage.sessions)}
      </Stat>
    </Stats>
  );
}

function Briefing({ project }: TabProps): JSX.Element {
  const data = useOperation<{ briefing: string; tokens: number; budget: number }>("briefing", {
    project,
  });
  const note = data.value && words.tokens(data.value.tokens, data.value.budget);
  return (
    <Panel
      title={words.briefing}
      note={note}
      data={data}
      isEmpty={({ briefing }) => !briefing}
      empty={words.noBriefing}
      padded
      wide
    >
      {({ briefing }) => <pre class="knowledge-text">{briefing}</pre>}
    </Panel>
  );
}

function Events({ address, project }: TabProps): JSX.Element {
  return (
    <ListingPanel<LoggedEvent>
      title={words.events}
      empty={words.noEvents}
      listing={useListing("events", { project, limit: EVENT_ROWS })}
      rowKey={({ id }) => String(id)}
      columns={[
        { label: text.when, cell: ({ at }) => <When at={at} /> },
        { label: text.kind, cell: ({ kind }) => wordOf(kind) },
        {
          label: text.what,
          kind: "text",
          cell: ({ item, name, detail }) =>
            name ? <ItemLink {...{ address, name }} id={item} /> : <bdi>{detail}</bdi>,
        },
        projectColumn(project),
        {
          label: text.by,
          cell: ({ session, at }) => <SessionLink {...{ address, session, at }} />,
        },
      ]}
      expand={({ detail, item }) => <pre class="knowledge-text">{detail || item}</pre>}
    />
  );
}

export function Overview(props: TabProps): JSX.Element {
  const { address, project } = props;
  const data = useOperation<Usage>("usage", { project });

  function list<Row>(
    title: string,
    pick: (usage: Usage) => Row[],
    columns: Column<Row>[],
  ): JSX.Element | false {
    const rows = data.value ? pick(data.value) : [];
    return (
      rows.length > 0 && (
        <Panel {...{ title, data }}>{() => <Table label={title} {...{ columns, rows }} />}</Panel>
      )
    );
  }

  return (
    <>
      <section class="panel" aria-label={text.tabs.overview}>
        <Loaded data={data}>{(usage) => <Figures usage={usage} />}</Loaded>
      </section>
      <div class="grid">
        {project !== "" && <Briefing {...props} />}
        {list(words.misses, (usage) => usage.missed_queries, [
          { label: text.search, kind: "text", cell: ({ query }) => <bdi>{query}</bdi> },
          { label: text.times, kind: "figure", cell: ({ times }) => formatCount(times) },
        ])}
        {list(words.neverWanted, (usage) => usage.never_wanted, [
          { label: text.name, kind: "text", cell: (row) => <ItemLink {...{ address, ...row }} /> },
          { label: text.times, kind: "figure", cell: (row) => formatCount(row.times_briefed) },
        ])}
        {list(words.mishaps, (usage) => usage.latest_mishaps, [
          { label: text.what, kind: "text", cell: ({ body }) => <bdi title={body}>{body}</bdi> },
          { label: text.by, cell: (row) => <SessionLink {...{ address, ...row }} /> },
        ])}
        <Events {...props} />
      </div>
    </>
  );
}
