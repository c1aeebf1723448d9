import "./anomalies.css";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { urlOf } from "../api/client";
import { DAY_MS } from "../base/calendar";
import { oneOf } from "../base/choices";
import { setOptions } from "../frame/navigation";
import type { Page, PageProps } from "../frame/page";
import { useVisible } from "../frame/refresh";
import { useLoad } from "../frame/useData";
import { formatCount } from "../text/format";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Segmented } from "../ui/Segmented";
import { Stat, Stats } from "../ui/Stat";
import { fetchFindings, type Finding } from "./findings";
import { FindingTable } from "./FindingTable";
import { Budget, FollowRate } from "./Quality";
import { SEVERITIES } from "./Severity";
import { text } from "./text";

const REFRESH_MS = 10_000;
const MOST_EMISSIONS = 200;
/** How many days the log can be read back. */
const PERIODS = ["1", "7", "30"] as const;
const SHORTEST_QUALITY_DAYS = 7;

function Figures({ findings }: { findings: readonly Finding[] }): JSX.Element {
  const count = (severity: string): number =>
    findings.filter((finding) => finding.severity === severity).length;
  const isCut = findings.length === MOST_EMISSIONS;
  return (
    <Stats>
      <Stat label={text.total} note={isCut && text.newest(MOST_EMISSIONS)}>
        {formatCount(findings.length)}
      </Stat>
      <Stat label={text.severities.high} tone={count("high") > 0 ? "error" : undefined}>
        {formatCount(count("high"))}
      </Stat>
      <Stat label={text.severities.medium} tone={count("medium") > 0 ? "warning" : undefined}>
        {formatCount(count("medium"))}
      </Stat>
      <Stat label={text.sessionsAffected}>
        {formatCount(new Set(findings.map((finding) => finding.session_id)).size)}
      </Stat>
    </Stats>
  );
}

function useRepeated(reload: () => void, isOn: boolean): void {
  const visible = useVisible();
  useEffect(() => {
    const timer = isOn && visible ? setInterval(reload, REFRESH_MS) : undefined;
    return () => clearInterval(timer);
  }, [reload, isOn, visible]);
}

function Anomalies({ address }: PageProps): JSX.Element {
  const period = oneOf(PERIODS, address.options.days) ?? "1";
  const severity = oneOf(SEVERITIES, address.options.severity) ?? "";
  const [isLive, setLive] = useState(true);

  const fetchLog = (signal: AbortSignal): Promise<Finding[]> => {
    const parameters = { limit: MOST_EMISSIONS, from: Date.now() - Number(period) * DAY_MS };
    return fetchFindings(urlOf("/api/anomalies", parameters), "anomalies", signal);
  };
  const fetchStanding = (signal: AbortSignal): Promise<Finding[]> =>
    fetchFindings("/api/context/findings", "findings", signal);
  const log = useLoad(period, fetchLog, isLive);
  const standing = useLoad("now", fetchStanding, isLive);
  useRepeated(log.reload, isLive);
  useRepeated(standing.reload, isLive);

  const narrowed = (findings: Finding[]): Finding[] =>
    findings.filter((finding) => severity === "" || finding.severity === severity);
  const qualityDays = Math.max(Number(period), SHORTEST_QUALITY_DAYS);

  return (
    <>
      <div class="controls">
        <Segmented
          label={text.period}
          value={period}
          choices={PERIODS.map((value) => ({ value, label: text.periods[value] }))}
          onChange={(days) => setOptions({ days })}
        />
        <Segmented
          label={text.severity}
          value={severity}
          choices={[
            { value: "", label: text.anySeverity },
            ...SEVERITIES.map((value) => ({ value, label: text.severities[value] })),
          ]}
          onChange={(chosen) => setOptions({ severity: chosen })}
        />
        <label class="anomalies-live">
          <input type="checkbox" checked={isLive} onChange={() => setLive(!isLive)} />
          {text.live(REFRESH_MS / 1000)}
        </label>
      </div>
      <section class="panel" aria-label={text.periods[period]}>
        <Loaded data={log} isEmpty={() => false}>
          {(findings) => <Figures findings={findings} />}
        </Loaded>
      </section>
      <Panel
        title={text.standing.title}
        note={text.standing.note}
        data={standing}
        isEmpty={(findings) => narrowed(findings).length === 0}
        empty={text.standing.empty}
      >
        {(findings) => (
          <FindingTable
            label={text.standing.title}
            findings={narrowed(findings)}
            address={address}
          />
        )}
      </Panel>
      <Panel
        title={text.log.title}
        note={text.periods[period]}
        data={log}
        isEmpty={(findings) => narrowed(findings).length === 0}
        empty={text.log.empty}
      >
        {(findings) => (
          <FindingTable label={text.log.title} findings={narrowed(findings)} address={address} />
        )}
      </Panel>
      <div class="grid">
        <Budget days={qualityDays} />
        <FollowRate days={qualityDays} />
      </div>
    </>
  );
}

export const page: Page = { id: "anomalies", filters: [], Content: Anomalies };
