import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { sessionHref, type Address } from "../frame/address";
import { BudgetAlerts } from "../limits/Budgets";
import { LimitAlerts, type Block } from "../limits/Limits";
import { formatAgo, formatDuration } from "../text/format";
import { sessionLabel } from "../text/labels";
import { Icon, type IconName } from "../ui/Icon";
import { needLabel, NotifyButton } from "./notifications";
import type { Need } from "./situation";
import { text } from "./text";
import type { Watched } from "./watch";

function Wait({ since }: { since: number }): JSX.Element {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(1, Math.floor((now - since) / 1000));
  return <strong>{text.needs.waited(formatDuration(seconds * 1000))}</strong>;
}

function lookOf({ kind, isUrgent }: Need): [tone: string, icon: IconName] {
  if (kind === "permission") return ["warning", "lock"];
  if (kind === "error") return ["error", "error"];
  return isUrgent ? ["error", "loop"] : ["neutral", "info"];
}

function Row({ need, skew, address }: { need: Need; skew: number; address: Address }): JSX.Element {
  const { kind, session, tool, detail } = need;
  const since = need.since - skew;
  const [tone, icon] = lookOf(need);
  return (
    <li>
      <a class="now-need" href={sessionHref(address, session.session_id, need.since)}>
        <span class={`now-sign tone-${tone}`}>
          <Icon name={icon} />
        </span>
        <span class="now-need-head">
          <strong class={`tone-${tone}`}>{needLabel(need)}</strong>
          <bdi class="one-line">{sessionLabel(session.title)}</bdi>
          <bdi class="muted">{session.project}</bdi>
        </span>
        <span class="now-need-time">
          {kind === "permission" ? <Wait since={since} /> : formatAgo(since)}
        </span>
        <span class="now-need-detail">
          {tool && `${tool} `}
          {kind === "permission" ? detail && <code>{detail}</code> : detail}
        </span>
      </a>
    </li>
  );
}

interface NeedsProps extends Watched {
  address: Address;
  /** The plans' windows of which 80% is used. */
  limits: readonly Block[];
}

export function Needs({ needs, budgets, limits, skew, address }: NeedsProps): JSX.Element {
  const notify = "Notification" in window && isSecureContext && <NotifyButton />;
  const hasAlerts = budgets.length + limits.length > 0;
  const isCalm = !hasAlerts && !needs.some(({ isUrgent }) => isUrgent);
  return (
    <section class="panel" aria-label={text.needs.title}>
      <div class="panel-head">
        <h2 class="now-heading">
          {isCalm && (
            <span class="now-sign tone-good">
              <Icon name="check" />
            </span>
          )}
          {isCalm ? text.needs.calm : text.needs.title}
        </h2>
        {notify}
      </div>
      <div class="panel-body">
        {hasAlerts && (
          <div class="now-alerts padded">
            <BudgetAlerts reached={budgets} />
            <LimitAlerts reached={limits} />
          </div>
        )}
        <ul class="rows">
          {needs.map((need) => (
            <Row key={need.key} {...{ need, skew, address }} />
          ))}
        </ul>
      </div>
    </section>
  );
}
