import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import { urlOf } from "../../api/client";
import { withKey } from "../../api/key";
import { formatAddress, type Address } from "../../frame/address";
import { setOptions } from "../../frame/navigation";
import { common } from "../../text/common";
import { formatCount, formatDuration, formatPastMoment, formatShare } from "../../text/format";
import { agentLabel, sessionLabel } from "../../text/labels";
import { Badge } from "../../ui/Badge";
import { CopyButton } from "../../ui/CopyButton";
import { Cost } from "../../ui/Cost";
import { Icon } from "../../ui/Icon";
import { cacheHitShare, promptTokens } from "../../usage/figures";
import { named, type Step, type Story } from "../api";
import { formatTokens, hasFailed } from "../facts";
import { listAddress, openHref } from "../links";
import { stateOf } from "../list/State";
import { text } from "../text";

const EXPORTS = [
  { format: "markdown", ending: "md" },
  { format: "text", ending: "txt" },
  { format: "json", ending: "json" },
] as const;
const TONES = { running: "good", waiting: "warning" } as const;

interface HeaderProps {
  address: Address;
  story: Story;
  jump: (step?: Step) => void;
}

export function BackLink({ address }: { address: Address }): JSX.Element {
  const href = formatAddress(listAddress(address));
  return (
    <a class="button quiet sessions-back" href={href} aria-label={text.back} title={text.back}>
      <Icon name="left" />
    </a>
  );
}

function Menu({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  const menu = useRef<HTMLDetailsElement>(null);
  const close = (): void => menu.current?.removeAttribute("open");
  return (
    <details
      ref={menu}
      class="sessions-menu"
      onFocusOut={({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget as Node | null)) close();
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !menu.current?.open) return;
        event.preventDefault();
        menu.current.querySelector("summary")?.focus();
        close();
      }}
    >
      <summary class="button">
        {label}
        <Icon name="down" />
      </summary>
      <div tabIndex={-1}>{children}</div>
    </details>
  );
}

function Actions({ story }: { story: Story }): JSX.Element {
  const { session, resume } = story;
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <div class="controls">
      {session.live && (
        <button type="button" class="button" onClick={() => setOptions({ canvas: "live" })}>
          <span class="sessions-dot" data-state="running" />
          {text.live}
        </button>
      )}
      {story.steps.length > 0 && (
        <button type="button" class="button" onClick={() => setOptions({ canvas: "replay" })}>
          <Icon name="play" />
          {text.replay}
        </button>
      )}
      {resume && (
        <Menu label={text.resume}>
          <code>{resume}</code>
          <CopyButton value={resume} />
        </Menu>
      )}
      <Menu label={text.export}>
        {EXPORTS.map(({ format, ending }) => (
          <a
            key={format}
            href={withKey(
              urlOf("/api/session/export", { ...named(session), format, full: 1, timezone }),
            )}
            download={`session-${session.session_id}.${ending}`}
          >
            <Icon name="download" />
            {text.formats[format]}
          </a>
        ))}
      </Menu>
    </div>
  );
}

function Figure({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

interface FailuresProps extends Omit<HeaderProps, "address"> {
  label: string;
  type: "tool" | "error";
}

/** Each click goes to the next one. */
function Failures({ story, jump, label, type }: FailuresProps): JSX.Element {
  const next = useRef(0);
  function show(): void {
    const failed = story.steps.filter((step) => step.type === type && hasFailed(step));
    jump(failed[next.current++ % failed.length]);
  }
  return (
    <button type="button" class="sessions-failures" title={text.nextFailure} onClick={show}>
      {label}
    </button>
  );
}

function Figures({ story, jump }: Omit<HeaderProps, "address">): JSX.Element {
  const { session } = story;
  const hit = cacheHitShare(session);
  const errors = story.calls.filter(({ status }) => status === "error").length;
  return (
    <dl class="sessions-figures">
      <Figure label={common.figures.cost}>
        <Cost dollars={session.cost_usd} unpriced={session.unpriced_calls} />
      </Figure>
      <Figure label={text.duration}>{formatDuration(session.last_ms - session.start_ms)}</Figure>
      <Figure label={common.figures.calls}>
        {formatCount(session.calls)}
        {errors > 0 && (
          <Failures {...{ story, jump }} type="error" label={text.apiErrors(errors)} />
        )}
      </Figure>
      <Figure label={text.tools}>
        {formatCount(session.tool_calls)}
        {session.failed_tool_calls > 0 && (
          <Failures
            {...{ story, jump }}
            type="tool"
            label={text.failed(session.failed_tool_calls)}
          />
        )}
      </Figure>
      <Figure label={text.tokensIn}>{formatTokens(promptTokens(session))}</Figure>
      <Figure label={text.tokensOut}>{formatTokens(session.output)}</Figure>
      {Boolean(session.reasoning) && (
        <Figure label={common.figures.reasoning}>{formatTokens(session.reasoning)}</Figure>
      )}
      {hit !== null && <Figure label={text.cacheHit}>{formatShare(hit)}</Figure>}
    </dl>
  );
}

export function Header({ address, story, jump }: HeaderProps): JSX.Element {
  const { session, models, related } = story;
  const state = stateOf(session);
  return (
    <div class="sessions-head">
      <div class="sessions-head-row">
        <BackLink address={address} />
        <h2 class="one-line" title={session.title}>
          <bdi>{sessionLabel(session.title)}</bdi>
        </h2>
        <Badge tone={state === "running" || state === "waiting" ? TONES[state] : "neutral"}>
          {text.states[state]}
        </Badge>
        <Actions story={story} />
      </div>
      <ul class="sessions-about">
        <li>{agentLabel(session.agent)}</li>
        {session.project && (
          <li title={session.cwd}>
            <Icon name="folder" />
            <bdi>{session.project}</bdi>
          </li>
        )}
        {session.branch && (
          <li>
            <Icon name="branch" />
            <bdi>{session.branch}</bdi>
          </li>
        )}
        {models[0]?.model && <li>{models.map(({ model }) => model).join(", ")}</li>}
        <li>{formatPastMoment(session.start_ms)}</li>
        <li class="sessions-id">{session.session_id}</li>
        {related.map(({ session_id, title, is }) => (
          <li key={session_id}>
            {is === "parent" ? text.forkOf : text.fork}
            <a class="link one-line" href={openHref(address, session_id)}>
              {sessionLabel(title)}
            </a>
          </li>
        ))}
      </ul>
      <Figures story={story} jump={jump} />
    </div>
  );
}
