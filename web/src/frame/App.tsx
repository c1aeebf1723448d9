import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Health } from "../api/status";
import { FILTER_KEYS } from "../api/usage";
import { localToday } from "../base/calendar";
import { formatSpan } from "../text/format";
import { text } from "../text/messages";
import { formatAddress, isFiltered, scopeOf, type Address } from "./address";
import { FilterBar } from "./FilterBar";
import { Header } from "./Header";
import { HealthNotices } from "./HealthNotices";
import { useAddress } from "./navigation";
import type { Page, Pages } from "./page";
import { useLiveHealth } from "./refresh";
import { useUsage } from "./useUsage";

interface PageViewProps {
  page: Page;
  address: Address;
  health: Health;
}

function PageView({ page, address, health }: PageViewProps): JSX.Element {
  const today = localToday();
  const scope = scopeOf(address, today);
  const known = useUsage({ by: FILTER_KEYS }).report?.rows;
  const hasHistory = known && known.length > 0;

  return (
    <>
      <div class="page-head">
        <div class="page-title">
          <h1>{text.pages[page.id]}</h1>
          {scope.since && scope.until && <p>{formatSpan(scope.since, scope.until)}</p>}
        </div>
        {(hasHistory !== false || isFiltered(address)) && (
          <FilterBar address={address} today={today} known={known ?? []} />
        )}
      </div>
      <page.Content {...{ address, scope, today, health, hasHistory }} />
    </>
  );
}

export function App({ pages }: { pages: Pages }): JSX.Element {
  const written = useAddress();
  const page = pages.find(({ id }) => id === written.page) ?? pages[0];
  const address = { ...written, page: page.id };
  const health = useLiveHealth();
  const main = useRef<HTMLElement>(null);

  // Queries wait for the store's first answer. After that, figures outlast any outage.
  const started = useRef(false);
  started.current ||= health.state === "ready";

  useEffect(() => {
    document.title = `${text.pages[page.id]} · ${text.name}`;
    if (written.page !== page.id) location.replace(formatAddress({ ...written, page: page.id }));
  }, [page, written]);

  return (
    <>
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        {text.skipToContent}
      </button>
      <Header pages={pages} address={address} health={health} />
      <main ref={main} tabIndex={-1}>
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
