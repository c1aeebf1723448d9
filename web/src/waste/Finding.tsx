import type { ComponentChildren, JSX } from "preact";
import { formatCount, formatEstimate, formatFineCost } from "../text/format";
import { agentLabel } from "../text/labels";
import { Cost } from "../ui/Cost";
import type { Finding, Growth, Priced } from "./report";
import { text } from "./text";
import "./waste.css";

export function Amount({ of }: { of: Priced }): JSX.Element {
  return (
    <>
      {of.is_estimate && formatEstimate(of.cost_usd).startsWith("~") && "~"}
      <Cost dollars={of.cost_usd} unpriced={of.unpriced_calls} />
    </>
  );
}

export function growthLabel({ source, name = "" }: Growth): string {
  if (source === "tool") return name;
  return source === "mcp" ? text.growth.mcp(name) : text.growth[source];
}

function arithmeticOf({ arithmetic: sums, cost_usd }: Finding): string {
  const { failures, case_tokens = 0, cached_usd_per_million: cached } = sums;
  let what = text.sums.calls(sums.calls);
  if (failures !== undefined) what = text.sums.loop(failures, what);
  else if (cached === undefined)
    what = text.sums.results(sums.cases, formatCount(case_tokens), what);
  if (cost_usd === null) return text.sums.unpriced(what);
  const paid = formatFineCost(sums.usd_per_million ?? 0);
  const rate = cached === undefined ? paid : text.sums.rates(paid, formatFineCost(cached ?? 0));
  return text.sums.product(what, formatCount(sums.tokens), rate);
}

interface FindingProps {
  finding: Finding;
  /** Leaves out its agent and project, which the reader knows. */
  inSession?: boolean;
  /** Where it happened, as items of a list. */
  children: ComponentChildren;
}

/** An item of a list of the class `waste-findings`. */
export function FindingItem({ finding, inSession, children }: FindingProps): JSX.Element {
  const { kind, agent, tool, subject, project } = finding;
  const owner = inSession ? undefined : (project ?? (agent && agentLabel(agent)));
  const about = [owner, tool, subject].filter(Boolean).join(" · ");
  return (
    <li>
      <p class="waste-title">
        <strong>{text.kinds[kind]}</strong>
        <strong class="amount">
          <Amount of={finding} />
        </strong>
      </p>
      {about && (
        <p class="one-line" title={about}>
          <bdi>{about}</bdi>
        </p>
      )}
      <p class="muted">{arithmeticOf(finding)}</p>
      <ul>{children}</ul>
      <p>
        <span class="muted">{text.remedy}</span> {text.remedies[kind]}
      </p>
    </li>
  );
}
