import type { JSX } from "preact";
import { isImporting } from "../api/status";
import { oneOf } from "../base/choices";
import { isFiltered } from "../frame/address";
import { ClearFilters } from "../frame/FilterBar";
import { NoData } from "../frame/NoData";
import type { Page, PageProps } from "../frame/page";
import { useData } from "../frame/useData";
import { formatCount } from "../text/format";
import { Blank } from "../ui/Blank";
import { Cost } from "../ui/Cost";
import { Loaded } from "../ui/Loaded";
import { Stat, Stats } from "../ui/Stat";
import { Tabs } from "../ui/Tabs";
import { Overview } from "./Overview";
import { formatTurns, Patterns } from "./Patterns";
import { PromptList } from "./PromptList";
import "./prompts.css";
import type { Report } from "./report";
import type { Reviewer } from "./reviews";
import { tabHref, TABS, trendInterval } from "./tabs";
import { text } from "./text";

const VIEWS = { "pr-overview": Overview, "pr-prompts": PromptList, "pr-patterns": Patterns };

function Totals({ report }: { report: Report }): JSX.Element {
  const { count, limit, sessions } = report;
  return (
    <Stats>
      <Stat label={text.typed} note={count < limit ? text.inSessions(sessions) : text.newestOnly}>
        {formatCount(count)}
      </Stat>
      <Stat label={text.averageScore} note={text.overview.outOf}>
        {Math.round(report.avg_score)}
      </Stat>
      <Stat label={text.turnsPerSession}>{formatTurns(report.turns_per_session)}</Stat>
      <Stat label={text.costPerSession} note={text.costNote}>
        <Cost dollars={report.cost_per_session} unpriced={report.unpriced_calls} />
      </Stat>
    </Stats>
  );
}

function NoPrompts(props: PageProps): JSX.Element {
  if (props.hasHistory === false || isImporting(props.health)) return <NoData {...props} />;
  return (
    <Blank title={text.empty}>
      <p>{text.emptyLead}</p>
      {isFiltered(props.address) && <ClearFilters />}
    </Blank>
  );
}

function PromptsPage(props: PageProps): JSX.Element {
  const { address, filter } = props;
  const { bucket } = trendInterval(filter.range);
  const data = useData<Report>("/api/prompts", { filter, parameters: { bucket } });
  const reviewer = useData<Reviewer>("/api/evaluate").value;
  const report = data.value;
  const tab = oneOf(TABS, address.tab) ?? "pr-overview";
  const tabs = TABS.map((id) => ({ id, label: text.tabs[id], href: tabHref(address, id) }));
  const View = VIEWS[tab];
  return (
    <>
      <div class="panel" aria-busy={data.loading}>
        <Loaded data={data}>
          {(loaded) => (loaded.count > 0 ? <Totals report={loaded} /> : <NoPrompts {...props} />)}
        </Loaded>
      </div>
      {report && report.count > 0 && (
        <>
          <Tabs label={text.tabsLabel} value={tab} tabs={tabs} />
          <View {...{ address, report, reviewer }} />
        </>
      )}
    </>
  );
}

export const page: Page = {
  id: "prompts",
  filters: ["range", "project", "agent"],
  Content: PromptsPage,
};
