import type { ComponentChildren, FunctionComponent, JSX } from "preact";
import { pageHref } from "../frame/address";
import type { Data } from "../frame/useData";
import { common } from "../text/common";
import { Panel } from "../ui/Panel";
import type { Answer, Row, Scope } from "./query";
import { text } from "./text";

/** One entry in a tab's list. */
export type ViewPanel = FunctionComponent<{ scope: Scope }>;

export interface Heading {
  title: string;
  note?: string;
  wide?: boolean;
  /** Says why there is nothing. */
  empty?: string;
  /** Only OpenTelemetry brings these figures, which an empty panel then explains. */
  needsTelemetry?: boolean;
}

interface FrameProps {
  scope: Scope;
  heading: Heading;
  data: Data<Answer>;
  controls?: ComponentChildren;
  /** By default, no rows are. */
  isEmpty?: (rows: Row[]) => boolean;
  children: (rows: Row[]) => ComponentChildren;
}

export function NoTelemetry({ scope }: { scope: Scope }): JSX.Element {
  return (
    <p>
      {text.needsTelemetry}{" "}
      <a class="link" href={pageHref(scope.address, "sources")}>
        {text.setUp}
      </a>
    </p>
  );
}

export function ignoredNote(answer: Pick<Answer, "ignores"> | undefined): string | undefined {
  const keys = answer?.ignores.map((key) => common.keys[key]) ?? [];
  return keys.length > 0 ? text.ignores(keys) : undefined;
}

/** A panel around the answer to a named query. */
export function Frame(props: FrameProps): JSX.Element {
  const { scope, heading, data, controls, children } = props;
  const { isEmpty = (rows) => rows.length === 0 } = props;
  const lacksTelemetry = data.value?.missing === true || heading.needsTelemetry;
  return (
    <Panel
      title={heading.title}
      note={[heading.note, ignoredNote(data.value)].filter(Boolean).join(" · ")}
      wide={heading.wide}
      controls={controls}
      data={data}
      isEmpty={({ rows }) => isEmpty(rows)}
      empty={lacksTelemetry ? <NoTelemetry scope={scope} /> : heading.empty}
    >
      {({ rows }) => children(rows)}
    </Panel>
  );
}
