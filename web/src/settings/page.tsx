import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatAddress, onPage } from "../frame/address";
import type { Page, PageProps } from "../frame/page";
import { useData } from "../frame/useData";
import { Prices } from "../prices/Prices";
import { Loaded } from "../ui/Loaded";
import { Tabs } from "../ui/Tabs";
import { Preferences } from "./Preferences";
import { Reviewer } from "./Reviewer";
import { Rules } from "./Rules";
import { SETTINGS_PATH, type Settings } from "./settings";
import "./settings.css";
import { Storage } from "./Storage";
import { text } from "./text";

function General({ health }: PageProps): JSX.Element {
  const loaded = useData<Settings>(SETTINGS_PATH, { live: false });
  const [saved, onSaved] = useState<Settings>();
  const settings = saved ?? loaded.value;
  return (
    <div class="settings">
      <div>
        <Preferences />
        {settings && <Rules {...{ settings, onSaved }} />}
      </div>
      {settings ? (
        <div>
          <Storage {...{ settings, onSaved, health }} />
          <Reviewer {...{ settings, onSaved }} />
        </div>
      ) : (
        <div class="panel">
          <Loaded data={loaded}>{() => null}</Loaded>
        </div>
      )}
    </div>
  );
}

function SettingsPage(props: PageProps): JSX.Element {
  const tab = props.address.tab === "prices" ? "prices" : "";
  const hrefOf = (id: string): string => formatAddress(onPage(props.address, "settings", id));
  const tabs = [
    { id: "", label: text.tabs.general, href: hrefOf("") },
    { id: "prices", label: text.tabs.prices, href: hrefOf("prices") },
  ];
  return (
    <>
      <Tabs label={text.tabs.label} value={tab} tabs={tabs} />
      {tab === "prices" ? <Prices /> : <General {...props} />}
    </>
  );
}

export const page: Page = { id: "settings", filters: [], Content: SettingsPage };
