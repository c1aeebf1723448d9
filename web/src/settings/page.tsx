import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatAddress, onPage } from "../frame/address";
import type { Page, PageProps } from "../frame/page";
import { text as frame } from "../frame/text";
import { useData } from "../frame/useData";
import { KnowledgePreferences } from "../knowledge/Preferences";
import { Prices } from "../prices/Prices";
import { Loaded } from "../ui/Loaded";
import { Tabs } from "../ui/Tabs";
import { Preferences } from "./Preferences";
import { Privacy } from "./Privacy";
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
          <Privacy {...{ settings, onSaved }} />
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

function Knowledge(): JSX.Element {
  const [saved, onSaved] = useState<Settings>();
  return (
    <Loaded data={useData<Settings>(SETTINGS_PATH, { live: false })}>
      {(loaded) => <KnowledgePreferences settings={saved ?? loaded} onSaved={onSaved} />}
    </Loaded>
  );
}

const TABS = [
  { id: "", label: text.tabs.general, Content: General },
  { id: "prices", label: text.tabs.prices, Content: Prices },
  { id: "knowledge", label: frame.pages.knowledge, Content: Knowledge },
] as const;

function SettingsPage(props: PageProps): JSX.Element {
  const tab = TABS.find(({ id }) => id === props.address.tab) ?? TABS[0];
  const hrefOf = (id: string): string => formatAddress(onPage(props.address, "settings", id));
  const tabs = TABS.map(({ id, label }) => ({ id, label, href: hrefOf(id) }));
  return (
    <>
      <Tabs label={text.tabs.label} value={tab.id} tabs={tabs} />
      <tab.Content {...props} />
    </>
  );
}

export const page: Page = { id: "settings", filters: [], Content: SettingsPage };
