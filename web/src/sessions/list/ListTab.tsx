import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { oneOf } from "../../base/choices";
import type { Address } from "../../frame/address";
import { replaceOptions, setOptions } from "../../frame/navigation";
import { NoData } from "../../frame/NoData";
import type { PageProps } from "../../frame/page";
import { useData } from "../../frame/useData";
import { common } from "../../text/common";
import { formatCount, formatDuration } from "../../text/format";
import { Cost } from "../../ui/Cost";
import { Icon } from "../../ui/Icon";
import { Loaded } from "../../ui/Loaded";
import { Pager, paginate } from "../../ui/Pager";
import { Select } from "../../ui/Select";
import { Stat, Stats } from "../../ui/Stat";
import type { SessionList } from "../api";
import { SearchField } from "../SearchField";
import { text } from "../text";
import { SessionCards, SessionTable } from "./Rows";

const PAGE_SIZE = 20;
const ORDERS = ["recent", "cost", "duration", "tools", "failures"] as const;

function Totals({ total }: Pick<SessionList, "total">): JSX.Element {
  return (
    <Stats small>
      <Stat label={text.sessions}>{formatCount(total.sessions)}</Stat>
      <Stat label={text.wholeCost}>
        <Cost dollars={total.cost_usd} unpriced={total.unpriced_calls} />
      </Stat>
      <Stat label={text.toolCalls}>{formatCount(total.tool_calls)}</Stat>
      <Stat label={text.subagents}>{formatCount(total.subagents)}</Stat>
      <Stat label={text.averageDuration}>{formatDuration(total.duration_ms / total.sessions)}</Stat>
    </Stats>
  );
}

function Controls({ options }: Pick<Address, "options">): JSX.Element {
  return (
    <div class="sessions-controls">
      <SearchField
        label={text.filterList}
        value={options.q ?? ""}
        onChange={(q) => replaceOptions({ q, page: "" })}
      />
      <Select
        label={text.sort}
        value={oneOf(ORDERS, options.sort) ?? "recent"}
        choices={ORDERS.map((value) => ({ value, label: text.orders[value] }))}
        onChange={(sort) => setOptions({ sort: sort === "recent" ? "" : sort, page: "" })}
      />
      {options.branch && (
        <button type="button" class="button" onClick={() => setOptions({ branch: "", page: "" })}>
          <span class="muted">{common.keys.branch}</span>
          <bdi class="one-line">{options.branch}</bdi>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

export function ListTab(props: PageProps): JSX.Element {
  const { address, filter } = props;
  const { q, branch } = address.options;
  const page = Math.max(0, (Number.parseInt(address.options.page ?? "") || 1) - 1);
  const sort = oneOf(ORDERS, address.options.sort);
  const parameters = { q, branch, sort, limit: PAGE_SIZE, skip: page * PAGE_SIZE };
  const list = useData<SessionList>("/api/sessions", { filter, parameters });
  const isOpen = address.id !== "";

  const isPastEnd = !list.loading && page > 0 && list.value?.sessions.length === 0;
  useEffect(() => {
    if (isPastEnd) replaceOptions({ page: "" });
  }, [isPastEnd]);
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => scroller.current?.scrollTo(0, 0), [page, sort]);

  // A session that closes hands the keyboard's focus back to its row.
  const lastOpen = useRef("");
  useEffect(() => {
    const row = `a[data-session="${CSS.escape(lastOpen.current)}"]`;
    if (!isOpen) scroller.current?.querySelector<HTMLElement>(row)?.focus();
    lastOpen.current = address.id;
  }, [address.id, isOpen]);

  const Rows = isOpen ? SessionCards : SessionTable;
  const isNarrowed = Boolean(q) || Boolean(branch) || isOpen;
  return (
    <>
      <Controls options={address.options} />
      <Loaded
        data={list}
        isEmpty={({ count }) => count === 0}
        empty={isNarrowed ? text.noSessions : <NoData {...props} />}
      >
        {({ sessions, count, total }) => (
          <>
            <div class="sessions-scroll" ref={scroller}>
              {!isOpen && <Totals total={total} />}
              <Rows address={address} sessions={sessions} />
            </div>
            <Pager
              paging={paginate(count, PAGE_SIZE, page)}
              onChange={(next) => setOptions({ page: next > 0 ? String(next + 1) : "" })}
            />
          </>
        )}
      </Loaded>
    </>
  );
}
