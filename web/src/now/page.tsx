import type { JSX } from "preact";
import { withoutFilters } from "../frame/address";
import { NoData } from "../frame/NoData";
import type { Page, PageProps } from "../frame/page";
import { Budgets } from "../limits/Budgets";
import { Limits, nearlyUsed, useLimits } from "../limits/Limits";
import { Loaded } from "../ui/Loaded";
import { NeedCount } from "./NeedCount";
import { Needs } from "./Needs";
import "./now.css";
import { Latest, Running } from "./SessionLists";
import { Earlier, Today } from "./Spend";
import { useSituation } from "./watch";

function NowPage(props: PageProps): JSX.Element {
  const data = useSituation();
  const limits = useLimits();
  const address = withoutFilters(props.address);
  if (data.value?.running.length === 0 && data.value.latest.length === 0 && !props.hasHistory) {
    return (
      <div class="panel">
        <NoData {...props} address={address} />
      </div>
    );
  }
  return (
    <div class="now">
      <div class="now-column">
        <Loaded data={data}>
          {(situation) => (
            <>
              <Needs {...situation} limits={nearlyUsed(limits)} address={address} />
              <Running {...situation} address={address} />
              <Latest {...situation} address={address} />
            </>
          )}
        </Loaded>
      </div>
      <div class="now-column">
        <Today />
        <Earlier />
        <Limits data={limits} />
        <Budgets address={address} />
      </div>
    </div>
  );
}

// It has no filters, since one left on from another page could hide what needs the reader.
export const page: Page = { id: "now", filters: [], Content: NowPage, Badge: NeedCount };
