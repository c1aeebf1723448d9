import type { JSX } from "preact";
import { projectNames, type Overview, type SessionName } from "../api/overview";
import { sessionHref } from "../frame/address";
import type { PageProps } from "../frame/page";
import { useData } from "../frame/useData";
import { sessionLabel } from "../text/labels";
import { BarList } from "../ui/BarList";
import { Cost } from "../ui/Cost";
import { Panel } from "../ui/Panel";
import { text } from "./text";

interface DearestReply extends Overview {
  rows: { session_id: string; cost_usd: number; unpriced_calls: number }[];
  sessions: SessionName[];
}

/** The sessions that cost most within the filters. */
export function Dearest({ address, filter }: PageProps): JSX.Element {
  const data = useData<DearestReply>("/api/overview/dearest", { filter });
  return (
    <Panel
      title={text.dearest.title}
      data={data}
      isEmpty={({ rows }) => rows.length === 0}
      empty={text.dearest.none}
    >
      {(reply) => (
        <BarList
          bars={reply.rows.map(({ session_id, cost_usd, unpriced_calls }) => {
            const session = reply.sessions.find((each) => each.session_id === session_id);
            return {
              label: sessionLabel(session?.title),
              note: projectNames(reply)(session?.project_root ?? null),
              value: cost_usd,
              amount: <Cost dollars={cost_usd} unpriced={unpriced_calls} />,
              href: sessionHref(address, session_id),
            };
          })}
        />
      )}
    </Panel>
  );
}
