import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { messageOf } from "../api/client";
import type { Health } from "../api/status";
import type { Report } from "../api/usage";
import { formatInterval } from "../text/format";
import { Notice } from "../ui/Notice";
import { filterOf, formatAddress, isFiltered, type Address } from "./address";
import { FILTER_KEYS, type Filter } from "./filter";
import { FilterBar } from "./FilterBar";
import { Freshness } from "./Freshness";
import { Header } from "./Header";
import { HealthNotices } from "./HealthNotices";
import { useAddress } from "./navigation";
import { pageNamed, type Page, type Pages } from "./page";
import { intervalOf } from "./ranges";
import { useLiveHealth } from "./refresh";
import { text } from "./text";
import { setTitlePage } from "./title";
import { useData } from "./useData";

interface PageViewProps {
  page: Page;
  address: Address;
  health: Health;
}

/** A fault in one page leaves the navigation working. */
function Guarded({ children }: { children: JSX.Element }): JSX.Element {
  const [fault] = useErrorBoundary((error) => console.error(error)) as [unknown, () => void];
  if (!fault) return children;
  return (
    <Notice tone="error" title={text.broken}>
      {messageOf(fault)}
    </Notice>
  );
}

function PageView({ page, address, health }: PageViewProps): JSX.Element {
  const { filters = ["range", ...FILTER_KEYS] } = page;
  const chosen = filterOf(address);
  const filter: Filter = { range: filters.includes("range") ? chosen.range : "all" };
  for (const key of FILTER_KEYS) if (filters.includes(key)) filter[key] = chosen[key];
  const { from, to } = intervalOf(filter.range);

  const parameters = { by: FILTER_KEYS.join(","), timezone: "UTC" };
  const known = useData<Report>("/api/usage", { parameters }).value?.rows;
  const hasHistory = known && known.length > 0;

  return (
    <>
      <div class="page-head">
        <div class="page-title">
          <h1>{text.pages[page.id]}</h1>
          {from !== undefined && <p>{formatInterval(from, to)}</p>}
          <Freshness />
        </div>
        {filters.length > 0 && (hasHistory !== false || isFiltered(address)) && (
          <FilterBar address={address} shown={filters} known={known ?? []} />
        )}
      </div>
      <Guarded key={page.id}>
        <page.Content {...{ address, filter, health, hasHistory }} />
      </Guarded>
    </>
  );
}

export function App({ pages }: { pages: Pages }): JSX.Element {
  const written = useAddress();
  const named = pageNamed(pages, written.page);
  const page = named ?? pages[0];
  const address = named ? written : { ...written, page: page.id, tab: "", id: "" };
  const health = useLiveHealth();
  const main = useRef<HTMLElement>(null);

  // Queries wait for the store's first answer. After that, figures outlast any outage.
  const started = useRef(false);
  started.current ||= health.state === "ready";

  const corrected = named ? undefined : formatAddress(address);
  useEffect(() => {
    if (corrected) location.replace(corrected);
  }, [corrected]);
  useEffect(() => {
    setTitlePage(text.pages[page.id]);
    scrollTo(0, 0);
  }, [page]);

  return (
    <>
      <Header
        pages={pages}
        current={page}
        started={started.current}
        address={address}
        health={health}
        onSkip={() => main.current?.focus()}
      />
      <main ref={main} tabIndex={-1} class={page.fillsWindow ? "fills-window" : undefined}>
        <HealthNotices health={health} />
        {started.current ? (
          <PageView page={page} address={address} health={health} />
        ) : (
          <h1 class="visually-hidden">{text.pages[page.id]}</h1>
        )}
      </main>
    </>
  );
}
