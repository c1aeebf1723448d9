import type { JSX } from "preact";
import type { Report } from "../api/usage";
import { EARLIEST_DAY, HOUR_MS, LATEST_DAY, localDay, type Day } from "../base/calendar";
import { groupBy } from "../base/groups";
import { formatAddress, type Address } from "../frame/address";
import { intervalOf, spanOf, type NamedRange } from "../frame/ranges";
import { text as frame } from "../frame/text";
import { common } from "../text/common";
import { formatCompact, formatCost, formatCostTick, formatKnown } from "../text/format";
import { valueLabel } from "../text/labels";
import { BarList, type Bar } from "../ui/BarList";
import { Panel } from "../ui/Panel";
import { TimeChart } from "../ui/TimeChart";
import { Figure } from "../usage/Figure";
import { allTokens, sumFigures } from "../usage/figures";
import { useUsage } from "../usage/useUsage";
import { text } from "./text";

const PERIODS = ["yesterday", "this-week", "last-week", "this-month", "last-month", "all"] as const;
const SHOWN_PROJECTS = 5;
const BY_PROJECT = { stack: "project" };

/** The figures here ignore the filters of other pages, so their links drop them too. */
function linkTo(page: string, range: NamedRange, options: Address["options"]): string {
  return formatAddress({ page, tab: "", id: "", range, options });
}

function projectBars({ rows }: Report): Bar[] {
  const bars = [...groupBy(rows, (row) => row.project ?? "")].map(([project, members]) => {
    const figures = sumFigures(members);
    return {
      label: valueLabel("project", project),
      value: figures.cost_usd ?? 0,
      amount: <Figure name="cost" figures={figures} />,
      href: linkTo("sessions", "today", { project }),
    };
  });
  return bars.sort((a, b) => b.value - a.value).slice(0, SHOWN_PROJECTS);
}

export function Today(): JSX.Element {
  const usage = useUsage({ range: "today", by: ["hour", "project"] });
  return (
    <Panel title={text.spend.title} data={usage}>
      {(report) => (
        <>
          <p class="now-spent">
            <a class="stat-value" href={linkTo("usage", "today", BY_PROJECT)}>
              <Figure name="cost" figures={sumFigures(report.rows)} />
            </a>
            <span class="stat-note">
              {text.spend.note(
                report.total.calls,
                formatKnown(allTokens(report.total), formatCompact),
              )}
            </span>
          </p>
          {Boolean(report.total.cost_usd) && (
            <TimeChart
              title={text.spend.byHour}
              kind="bars"
              height={130}
              hasLegend={false}
              interval={{ ...intervalOf("today"), bucket: HOUR_MS }}
              series={[
                {
                  label: common.figures.cost,
                  points: report.rows.map((row) => [Date.parse(row.hour ?? ""), row.cost_usd]),
                },
              ]}
              format={formatCost}
              formatTick={formatCostTick}
            />
          )}
          {report.rows.length > 0 && <BarList bars={projectBars(report)} />}
        </>
      )}
    </Panel>
  );
}

function Period({ range, today, rows }: Report & { range: NamedRange; today: Day }): JSX.Element {
  const { since = EARLIEST_DAY, until = LATEST_DAY } = spanOf(range, today) ?? {};
  const figures = sumFigures(rows.filter(({ day = "" }) => day >= since && day <= until));
  return (
    <a class="now-period" href={linkTo("usage", range, BY_PROJECT)}>
      {frame.ranges[range]}
      <span class="now-cost amount">
        <Figure name="cost" figures={figures} />
      </span>
    </a>
  );
}

export function Earlier(): JSX.Element {
  const today = localDay(Date.now());
  const usage = useUsage({ range: "all", by: ["day"] });
  return (
    <Panel title={text.spend.earlier} data={usage}>
      {(report) => (
        <ul class="rows">
          {PERIODS.map((range) => (
            <li key={range}>
              <Period {...report} range={range} today={today} />
            </li>
          ))}
        </ul>
      )}
    </Panel>
  );
}
