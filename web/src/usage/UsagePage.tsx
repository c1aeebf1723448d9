import type { JSX } from "preact";
import type { PageProps } from "../frame/page";
import { useUsage } from "../frame/useUsage";
import { text } from "../text/messages";
import { Notice } from "../ui/Notice";
import { ChartPanel } from "./ChartPanel";
import { NoUsage } from "./NoUsage";
import { Missing } from "./Panel";
import { TablePanel } from "./TablePanel";
import { Totals, UnpricedNote } from "./Totals";
import { viewOf } from "./view";

export function UsagePage(props: PageProps): JSX.Element {
  const { address, scope, today, health } = props;
  const view = viewOf(address.options);
  const models = useUsage({ ...scope, by: ["model"] });
  const days = useUsage({ ...scope, by: ["day", view.stack] });
  const groups = useUsage({ ...scope, by: view.by });

  // An outage has its own notice in the frame.
  const failure = [models, days, groups].find(({ report, error }) => report && error)?.error;
  const stale = failure && health.state === "ready" && (
    <Notice tone="warning">{text.stale(failure)}</Notice>
  );

  if (!models.report || models.report.rows.length === 0) {
    const answered = models.report && !models.loading;
    return (
      <>
        {stale}
        <div class="panel" aria-busy={models.loading}>
          {answered ? <NoUsage {...props} /> : <Missing error={models.error} />}
        </div>
      </>
    );
  }
  return (
    <>
      {stale}
      <Totals report={models.report} loading={models.loading} />
      <UnpricedNote report={models.report} dataDir={health.status?.data_dir} />
      <ChartPanel usage={days} view={view} today={today} />
      <TablePanel usage={groups} view={view} />
    </>
  );
}
