import "./agents.css";
import type { JSX } from "preact";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/calendar";
import { formatAddress, onPage, pageHref, type Address } from "../frame/address";
import { setOptions } from "../frame/navigation";
import { NoData } from "../frame/NoData";
import type { Page, PageProps } from "../frame/page";
import { intervalOf, type Interval, type Range } from "../frame/ranges";
import { useLoad } from "../frame/useData";
import { formatAgo } from "../text/format";
import { Blank } from "../ui/Blank";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { Tabs } from "../ui/Tabs";
import { KeyFigures } from "./figures";
import { fetchRows, numberAt, textAt, type Scope } from "./query";
import { text } from "./text";
import { Trace } from "./trace/Trace";
import { viewOf, VIEWS, type View } from "./views";

const STALE_MS = 5 * MINUTE_MS;
const HOURLY_HISTORY_MS = 7 * DAY_MS;

/** An agent that has data. One that has only sent spans has no times. */
interface Source {
  view: View;
  firstMs: number | null;
  lastMs: number | null;
  hasSpans: boolean;
}

async function fetchSources(signal: AbortSignal): Promise<Source[]> {
  const [present, tracing] = await Promise.all([
    fetchRows("agents/present", {}, signal),
    fetchRows("agents/tracing", {}, signal),
  ]);
  const stored = new Map(present.rows.map((row) => [textAt(row, "agent"), row]));
  const traced = new Set(tracing.rows.map((row) => textAt(row, "agent")));
  return [...new Set([...stored.keys(), ...traced])].sort().map((agent) => ({
    view: viewOf(agent),
    firstMs: numberAt(stored.get(agent), "first_ms"),
    lastMs: numberAt(stored.get(agent), "last_ms"),
    hasSpans: traced.has(agent),
  }));
}

/** #claude-code/cc-tools for a view with a page of its own, else #agents/gemini_cli/tools. */
function hrefOf(address: Address, view: View, tab = ""): string {
  if (view.page) return formatAddress(onPage(address, view.page, tab));
  return formatAddress({ ...onPage(address, "agents", view.agent), id: tab });
}

/** The agent that the address names, else the one in the filter bar, else the busiest lately. */
function agentOf({ page, tab, options }: Address, sources: readonly Source[]): string | undefined {
  const named = VIEWS.find((view) => view.page === page)?.agent ?? tab;
  if (named) return named;
  const latest = [...sources].sort((a, b) => (b.lastMs ?? 0) - (a.lastMs ?? 0));
  return (latest.find(({ view }) => view.agent === options.agent) ?? latest[0])?.view.agent;
}

/** A short history is drawn by the hour. */
function intervalFor(range: Range, { firstMs }: Source): Interval {
  if (range !== "all" || firstMs === null) return intervalOf(range);
  const isShort = Date.now() - firstMs <= HOURLY_HISTORY_MS;
  const bucket = isShort ? HOUR_MS : DAY_MS;
  return { from: Math.min(firstMs, Date.now() - 7 * bucket), bucket };
}

function Age({ agent, ms }: { agent: string; ms: number }): JSX.Element {
  const age = Date.now() - ms;
  const tone = age > HOUR_MS ? "neutral" : age > STALE_MS ? "warning" : "good";
  return (
    <p class="agents-age">
      <span class={`tone-${tone}`} />
      {text.lastActivity(agent, formatAgo(ms))}
    </p>
  );
}

function AgentView({
  source,
  address,
  filter,
  health,
}: PageProps & { source: Source }): JSX.Element {
  const { view } = source;
  const scope: Scope = {
    address,
    filter: { ...filter, agent: view.agent },
    interval: intervalFor(filter.range, source),
    engine: health.status?.engine,
  };
  const tabs = view.tabs.filter((tab) => source.hasSpans || !tab.needsSpans);
  const wanted = address.page === "agents" ? address.id : address.tab;
  const open = tabs.find(({ id }) => id === wanted) ?? view.tabs[0];
  const { trace } = address.options;

  return (
    <>
      <KeyFigures scope={scope} label={text.keyFigures} figures={view.figures} />
      <div class="agents-tabs">
        <Tabs
          label={view.label}
          value={open.id}
          tabs={tabs.map(({ id, label }) => ({ id, label, href: hrefOf(address, view, id) }))}
        />
        <a href={pageHref(address, "sessions", { agent: view.agent })}>
          {text.allSessions}
          <Icon name="right" />
        </a>
      </div>
      <div key={open.id} class="grid agents-grid">
        {open.panels.map((Entry, index) => (
          <Entry key={index} scope={scope} />
        ))}
      </div>
      {trace && (
        <Dialog
          title={text.traceTitle(trace)}
          size="full"
          onClose={() => setOptions({ trace: "" })}
        >
          <div class="padded">
            <Trace key={trace} id={trace} />
          </div>
        </Dialog>
      )}
    </>
  );
}

function Views({ sources, ...props }: PageProps & { sources: Source[] }): JSX.Element {
  const { address } = props;
  const agent = agentOf(address, sources) ?? "";
  const source = sources.find(({ view }) => view.agent === agent);
  return (
    <>
      <div class="agents-head">
        <nav aria-label={text.agents}>
          {sources.map(({ view }) => (
            <a
              key={view.agent}
              class="button"
              href={hrefOf(address, view)}
              aria-current={view.agent === agent ? "page" : undefined}
            >
              {view.label}
            </a>
          ))}
        </nav>
        {source?.lastMs && <Age agent={source.view.label} ms={source.lastMs} />}
      </div>
      {source ? (
        <AgentView key={agent} source={source} {...props} />
      ) : (
        <Blank title={text.nothingFrom(viewOf(agent).label)}>
          <a class="link" href={pageHref(address, "sources")}>
            {text.checkSources}
          </a>
        </Blank>
      )}
    </>
  );
}

function Agents(props: PageProps): JSX.Element {
  const sources = useLoad("sources", fetchSources);
  if (sources.value?.length === 0) return <NoData {...props} />;
  return <Loaded data={sources}>{(value) => <Views sources={value} {...props} />}</Loaded>;
}

export const page: Page = {
  id: "agents",
  opensGroup: true,
  aliases: VIEWS.flatMap((view) => view.page ?? []),
  filters: ["range", "project", "model"],
  Content: Agents,
};
