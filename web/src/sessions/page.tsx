import type { JSX } from "preact";
import { formatAddress, onPage } from "../frame/address";
import { setOptions } from "../frame/navigation";
import type { Page, PageProps } from "../frame/page";
import { Tabs } from "../ui/Tabs";
import { LiveCanvas } from "./canvas/LiveCanvas";
import { LIST_TAB, SEARCH_TAB } from "./links";
import { ListTab } from "./list/ListTab";
import { SearchTab } from "./list/SearchTab";
import { Detail } from "./story/Detail";
import { text } from "./text";
import "./sessions.css";

function Sessions(props: PageProps): JSX.Element {
  const { address } = props;
  const tab = address.tab === SEARCH_TAB ? SEARCH_TAB : LIST_TAB;
  const isOpen = address.id !== "";
  const tabs = [
    { id: LIST_TAB, label: text.list },
    { id: SEARCH_TAB, label: text.search },
  ].map((each) => ({ ...each, href: formatAddress(onPage(address, "sessions", each.id)) }));

  return (
    <div class="sessions" data-open={isOpen} data-wide={isOpen && Boolean(address.options.wide)}>
      <section class="panel sessions-side" aria-label={text.sessions}>
        <div class="sessions-side-head">
          <Tabs label={text.ways} value={tab} tabs={tabs} />
          <button type="button" class="button quiet" onClick={() => setOptions({ canvas: "all" })}>
            <span class="sessions-dot" data-state="running" />
            {text.watchAll}
          </button>
        </div>
        {tab === SEARCH_TAB ? <SearchTab {...props} /> : <ListTab {...props} />}
      </section>
      {isOpen && <Detail key={address.id} address={address} />}
      {address.options.canvas === "all" && <LiveCanvas address={address} />}
    </div>
  );
}

export const page: Page = { id: "sessions", fillsWindow: true, Content: Sessions };
