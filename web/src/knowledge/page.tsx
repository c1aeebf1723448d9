import "./knowledge.css";
import type { JSX } from "preact";
import { formatAddress, onPage, withOptions } from "../frame/address";
import { setOptions } from "../frame/navigation";
import type { Page, PageProps } from "../frame/page";
import { useData } from "../frame/useData";
import { modesOf, SETTINGS_PATH, type Settings } from "../settings/settings";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { Select } from "../ui/Select";
import { Tabs } from "../ui/Tabs";
import { Docket } from "./Docket";
import { Handoffs } from "./Handoffs";
import { ItemDialog } from "./Item";
import { Memories } from "./Memories";
import { useChanges, useOperation } from "./operations";
import { Overview } from "./Overview";
import { Proposals } from "./Proposals";
import { Tasks } from "./Tasks";
import { text } from "./text";
import { Trials } from "./Trials";

const TABS = [
  { id: "overview", Content: Overview },
  { id: "memories", Content: Memories },
  { id: "tasks", Content: Tasks },
  { id: "handoffs", Content: Handoffs },
  { id: "trials", Content: Trials },
  { id: "docket", Content: Docket },
  { id: "proposals", Content: Proposals },
] as const;

function Area({ address, hasTrials }: PageProps & { hasTrials: boolean }): JSX.Element {
  useChanges();
  const projects = useOperation<{ projects: { project: string }[] }>("projects").value?.projects;
  const slugs = projects?.map((row) => row.project) ?? [];
  const chosen = address.options.in ?? "";
  const project = chosen || (slugs.length === 1 ? (slugs[0] ?? "") : "");
  const tabs = TABS.filter(({ id }) => hasTrials || id !== "trials");
  const tab = tabs.find(({ id }) => id === address.tab) ?? TABS[0];
  const hrefOf = (id: string): string =>
    formatAddress(withOptions(onPage(address, "knowledge", id), { in: chosen }));
  const choices = ["", ...slugs].map((value) => ({ value, label: value || text.words.all }));
  return (
    <>
      <div class="knowledge-head">
        <Tabs
          label={text.tabsLabel}
          value={tab.id}
          tabs={tabs.map(({ id }) => ({ id, label: text.tabs[id], href: hrefOf(id) }))}
        />
        {slugs.length > 1 && tab.id !== "docket" && (
          <Select
            label={text.project}
            value={chosen}
            active={chosen !== ""}
            choices={choices}
            onChange={(slug) => setOptions({ in: slug })}
          />
        )}
      </div>
      {projects?.length === 0 && (
        <Notice tone="info" title={text.unused}>
          <Prose>{text.unusedHelp}</Prose>
        </Notice>
      )}
      <tab.Content {...{ address, project }} />
      {address.options.item && <ItemDialog address={address} id={address.options.item} />}
    </>
  );
}

function Knowledge(props: PageProps): JSX.Element {
  return (
    <Loaded data={useData<Settings>(SETTINGS_PATH)}>
      {({ knowledge }) =>
        modesOf(knowledge).get("knowledge") === "on" ? (
          <Area {...props} hasTrials={modesOf(knowledge).get("trials") === "on"} />
        ) : (
          <Notice tone="info">{text.off}</Notice>
        )
      }
    </Loaded>
  );
}

export const page: Page = { id: "knowledge", filters: [], Content: Knowledge };
