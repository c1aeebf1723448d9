import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Page, PageProps } from "../frame/page";
import { useData } from "../frame/useData";
import { Loaded } from "../ui/Loaded";
import { Preferences } from "./Preferences";
import { Reviewer } from "./Reviewer";
import { Rules } from "./Rules";
import { SETTINGS_PATH, type Settings } from "./settings";
import "./settings.css";
import { Storage } from "./Storage";

function SettingsPage({ health }: PageProps): JSX.Element {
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

export const page: Page = { id: "settings", filters: [], Content: SettingsPage };
