/** One open session: its header, and the view chosen beneath it. */
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { oneOf } from "../../base/choices";
import { formatAddress, withOptions, type Address } from "../../frame/address";
import { navigate, replaceOptions, setOptions } from "../../frame/navigation";
import { Loaded } from "../../ui/Loaded";
import { Select } from "../../ui/Select";
import { Tabs } from "../../ui/Tabs";
import type { Step, Story } from "../api";
import { LiveCanvas } from "../canvas/LiveCanvas";
import { ReplayCanvas } from "../canvas/ReplayCanvas";
import { stepAt } from "../facts";
import { Insights } from "../insights/Insights";
import { useKeys } from "../../base/useKeys";
import { listAddress, SEARCH_TAB } from "../links";
import { text } from "../text";
import { Transcript, type Target } from "../transcript/Transcript";
import { Waterfall } from "../waterfall/Waterfall";
import { Calls } from "./Calls";
import { BackLink, Header } from "./Header";
import { useStory } from "./useStory";

const VIEWS = ["transcript", "waterfall", "calls"] as const;
const LAYOUTS = ["all", "session", "transcript", "insights"] as const;

/** The step to show: the one last jumped to, else the one at the address's moment. */
function useTarget(story: Story, address: Address): [Target | undefined, (step?: Step) => void] {
  const { at = "", q } = address.options;
  const term = address.tab === SEARCH_TAB ? q?.trim() : undefined;
  const [target, setTarget] = useState<Target>();
  const seen = useRef("");
  useLayoutEffect(() => {
    const isNew = at !== seen.current && at !== target?.at && /^\d+$/.test(at);
    const step = isNew ? stepAt(story.steps, Number(at)) : undefined;
    seen.current = at;
    if (step) setTarget({ step, at, term });
  }, [at, term, target, story.steps]);

  function jump(step?: Step): void {
    if (!step) return;
    setTarget({ step, at: String(step.ts) });
    const hidesSteps = address.options.wide === "insights";
    replaceOptions({ at: String(step.ts), view: "", canvas: "", ...(hidesSteps && { wide: "" }) });
  }
  return [target, jump];
}

function Opened({ address, story }: { address: Address; story: Story }): JSX.Element {
  const { options } = address;
  const view = oneOf(VIEWS, options.view) ?? "transcript";
  const layout = oneOf(LAYOUTS, options.wide) ?? "all";
  const [target, jump] = useTarget(story, address);
  const tabs = VIEWS.map((id) => ({
    id,
    label: text.views[id],
    href: formatAddress(withOptions(address, { view: id === "transcript" ? "" : id })),
  }));

  return (
    <>
      <Header address={address} story={story} jump={jump} />
      <div class="sessions-views">
        <Tabs label={text.viewsLabel} value={view} tabs={tabs} />
        <Select
          label={text.layout}
          value={layout}
          choices={LAYOUTS.map((value) => ({ value, label: text.layouts[value] }))}
          onChange={(wide) => setOptions({ wide: wide === "all" ? "" : wide })}
        />
      </div>
      {view === "transcript" && (
        <div class="sessions-columns" data-layout={layout}>
          {layout !== "insights" && <Transcript story={story} target={target} jump={jump} />}
          {layout !== "transcript" && <Insights address={address} story={story} jump={jump} />}
        </div>
      )}
      {view === "waterfall" && !story.preview && <Waterfall story={story} jump={jump} />}
      {view === "calls" && !story.preview && <Calls story={story} jump={jump} />}
      {options.canvas === "replay" && !story.preview && <ReplayCanvas story={story} />}
      {options.canvas === "live" && !story.preview && (
        <LiveCanvas address={address} story={story} />
      )}
    </>
  );
}

export function Detail({ address }: { address: Address }): JSX.Element {
  const { at, view, canvas } = address.options;
  const story = useStory(address.id, !at && !view && !canvas);
  useKeys({ Escape: () => navigate(listAddress) });
  // The link that opened the session may be gone, and the keyboard's focus with it.
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) panel.current?.focus({ preventScroll: true });
  }, []);
  return (
    <section ref={panel} tabIndex={-1} class="panel sessions-detail" aria-label={text.session}>
      {!story.value && <BackLink address={address} />}
      <Loaded data={story}>{(value) => <Opened address={address} story={value} />}</Loaded>
    </section>
  );
}
