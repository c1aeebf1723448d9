import type { ComponentChildren, JSX } from "preact";
import type { Report } from "../api/usage";
import { refresh } from "../frame/refresh";
import type { Usage } from "../frame/useUsage";
import { text } from "../text/messages";
import { Blank } from "../ui/Blank";

/** What stands in for a report that has not come: a wait, or the reason. */
export function Missing({ error }: Pick<Usage, "error">): JSX.Element {
  if (error === undefined) return <Blank>{text.loading}</Blank>;
  return (
    <Blank title={text.failed}>
      <samp role="alert">{error}</samp>
      <button type="button" class="button" onClick={refresh}>
        {text.retry}
      </button>
    </Blank>
  );
}

interface PanelProps {
  title: string;
  controls: ComponentChildren;
  usage: Usage;
  children: (report: Report) => ComponentChildren;
}

export function Panel({ title, controls, usage, children }: PanelProps): JSX.Element {
  return (
    <section class="panel" aria-label={title} aria-busy={usage.loading}>
      <div class="panel-head">
        <h2>{title}</h2>
        <div class="controls">{controls}</div>
      </div>
      <div class="panel-body">
        {usage.report ? children(usage.report) : <Missing error={usage.error} />}
      </div>
    </section>
  );
}
