import type { JSX } from "preact";
import { NoData } from "../frame/NoData";
import type { Page, PageProps } from "../frame/page";
import { Loaded } from "../ui/Loaded";
import { ChartPanel } from "./ChartPanel";
import { Dearest } from "./Dearest";
import { Kinds } from "./Kinds";
import { TablePanel } from "./TablePanel";
import { Totals, UnpricedNote } from "./Totals";
import "./usage.css";
import { useTrend } from "./useTrend";
import { useUsage } from "./useUsage";
import { viewOf } from "./view";

function UsagePage(props: PageProps): JSX.Element {
  const { address, filter, health } = props;
  const view = viewOf(address.options);
  const models = useUsage({ ...filter, by: ["model"] });
  const trend = useTrend(filter, view.stack);
  const groups = useUsage({ ...filter, by: view.by });

  if (!models.value || models.value.rows.length === 0) {
    return (
      <div class="panel" aria-busy={models.loading}>
        <Loaded data={models}>{() => <NoData {...props} />}</Loaded>
      </div>
    );
  }
  return (
    <>
      <Totals report={models.value} loading={models.loading} />
      <UnpricedNote report={models.value} dataDir={health.status?.data_dir} />
      <ChartPanel usage={trend} {...{ view, address }} />
      <div class="grid">
        <Kinds filter={filter} total={models.value.total} />
        <Dearest {...props} />
      </div>
      <TablePanel usage={groups} {...{ view, address }} />
    </>
  );
}

export const page: Page = { id: "usage", Content: UsagePage };
