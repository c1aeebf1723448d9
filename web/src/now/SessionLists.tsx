import type { JSX } from "preact";
import { pageHref, sessionHref, type Address } from "../frame/address";
import { formatAgo, formatClock, formatCompact, formatCount } from "../text/format";
import { sessionLabel } from "../text/labels";
import { Cost } from "../ui/Cost";
import { Card } from "../ui/Panel";
import { SessionFacts } from "../ui/SessionFacts";
import type { Session, Situation } from "./situation";
import { text } from "./text";

const NEARLY_FULL = 0.8;

type ListProps = Situation & { address: Address };

/** Without the model's window there is no bar, since its length would be a guess. */
function Context({ used, window }: NonNullable<Session["context"]>): JSX.Element {
  const share = window ? Math.min(1, used / window) : undefined;
  const exact = window ? text.running.contextOf(formatCount(used), formatCount(window)) : undefined;
  return (
    <span class="now-context" title={exact}>
      {text.running.context(formatCompact(used))}
      {share !== undefined && (
        <span class="now-meter" role="img" aria-label={exact} data-full={share >= NEARLY_FULL}>
          <span style={{ width: `${100 * share}%` }} />
        </span>
      )}
    </span>
  );
}

function Action({ state, action }: Session): JSX.Element {
  if (state === "waiting") return <span class="tone-warning">{text.needs.permission}</span>;
  if (!action) return <>{text.running.thinking}…</>;
  return (
    <>
      {action.tool} <code>{action.target}</code>
    </>
  );
}

function Title({ session }: { session: Session }): JSX.Element {
  return <bdi class="now-title one-line">{sessionLabel(session.title)}</bdi>;
}

function Spent({ session }: { session: Session }): JSX.Element {
  return (
    <span class="now-cost amount">
      <Cost dollars={session.cost_usd} unpriced={session.unpriced_calls} />
    </span>
  );
}

export function Running({ running, address }: ListProps): JSX.Element {
  return (
    <Card title={text.running.title} note={running.length > 0 && formatCount(running.length)}>
      {running.length === 0 && <p class="padded muted">{text.running.none}</p>}
      <ul class="rows">
        {running.map((session) => (
          <li key={`${session.agent_source} ${session.session_id}`}>
            <a class="now-running" href={sessionHref(address, session.session_id)}>
              <span class="now-dot" data-state={session.state} />
              <span class="now-name">
                <Title session={session} />
                <SessionFacts {...session} agent={session.agent_source} />
              </span>
              <Spent session={session} />
              <span class="now-action one-line">
                <Action {...session} />
              </span>
              {session.context && <Context {...session.context} />}
            </a>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Cache({ until }: { until: number }): JSX.Element | null {
  return until > Date.now() ? <span>{text.latest.cached(formatClock(until))}</span> : null;
}

export function Latest({ latest, skew, address }: ListProps): JSX.Element {
  const all = (
    <a class="button quiet" href={pageHref(address, "sessions")}>
      {text.latest.all}
    </a>
  );
  return (
    <Card title={text.latest.title} controls={all}>
      {latest.length === 0 && <p class="padded muted">{text.latest.none}</p>}
      <ul class="rows">
        {latest.map((session) => (
          <li key={`${session.agent_source} ${session.session_id}`}>
            <a class="now-latest" href={sessionHref(address, session.session_id)}>
              <Title session={session} />
              <Spent session={session} />
              <SessionFacts {...session} agent={session.agent_source}>
                {session.failed_tool_calls > 0 && (
                  <span>{text.latest.failures(session.failed_tool_calls)}</span>
                )}
                {session.cachedUntil !== undefined && <Cache until={session.cachedUntil - skew} />}
              </SessionFacts>
              <span class="now-time">{formatAgo(session.last_ms - skew)}</span>
            </a>
          </li>
        ))}
      </ul>
    </Card>
  );
}
