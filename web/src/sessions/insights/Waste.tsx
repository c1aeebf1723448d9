/** The waste report of one session. */
import type { JSX } from "preact";
import { useData } from "../../frame/useData";
import { formatCompact, formatCost, formatDuration, formatMoment } from "../../text/format";
import { formatEstimate, formatShare } from "../../text/format";
import { Loaded } from "../../ui/Loaded";
import { Amount, FindingItem, growthLabel } from "../../waste/Finding";
import type { Case, Finding, WasteReport } from "../../waste/report";
import { text } from "../../waste/text";
import { stepAt } from "../facts";
import { Ranking, Section, type InsightProps } from "./Section";

const LISTED = 5;

function caseLabel({ kind }: Finding, { at_ms, idle_ms = 0, model }: Case): string {
  const moment = formatMoment(at_ms);
  if (kind === "idle_gap") return `${moment} · ${text.afterPause(formatDuration(idle_ms))}`;
  return kind === "model_switch" && model ? `${moment} · ${model}` : moment;
}

function Findings({ report, story, jump }: InsightProps & { report: WasteReport }): JSX.Element {
  const { total, spent, findings } = report;
  const share = spent.cost_usd && total.cost_usd && formatShare(total.cost_usd / spent.cost_usd);
  const note = share ? text.share(share, formatCost(spent.cost_usd)) : undefined;
  const open = ({ step, at_ms }: Case): void =>
    jump(story.steps.find(({ id }) => id === step) ?? stepAt(story.steps, at_ms));
  return (
    <Section title={text.summary} note={note}>
      <ol class="waste-findings">
        {findings.map((finding, index) => (
          <FindingItem key={index} finding={finding} inSession>
            {finding.cases.map((each, position) => (
              <li key={position}>
                <button type="button" class="link one-line" onClick={() => open(each)}>
                  {caseLabel(finding, each)}
                </button>
                <span class="amount">
                  <Amount of={each} />
                </span>
              </li>
            ))}
          </FindingItem>
        ))}
        {total.findings > findings.length && (
          <li class="muted">{text.smaller(total.findings - findings.length)}</li>
        )}
      </ol>
    </Section>
  );
}

export function Waste(props: InsightProps): JSX.Element | null {
  const { session_id: session, agent } = props.story.session;
  const data = useData<WasteReport>("/api/waste", {
    parameters: { session, agent, limit: LISTED },
  });
  // Many sessions have nothing to show, so no room is kept while it loads.
  if (data.value === undefined && data.error === undefined) return null;
  return (
    <Loaded data={data}>
      {(report) => (
        <>
          {report.findings.length > 0 && <Findings {...props} report={report} />}
          <Ranking
            title={text.growth.title}
            note={text.growth.note}
            bars={report.growth.rows.map((row) => ({
              label: growthLabel(row),
              value: row.tokens,
              note: `~${formatCompact(row.tokens)}`,
              amount: formatEstimate(row.cost_usd),
              colour: "--series-2",
            }))}
          />
        </>
      )}
    </Loaded>
  );
}
