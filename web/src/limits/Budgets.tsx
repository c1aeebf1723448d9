import type { JSX } from "preact";
import { sessionHref, type Address } from "../frame/address";
import { useData } from "../frame/useData";
import { formatCost, formatMoment, formatShare } from "../text/format";
import { sessionLabel } from "../text/labels";
import { Badge } from "../ui/Badge";
import { Cost } from "../ui/Cost";
import { Notice } from "../ui/Notice";
import { Panel } from "../ui/Panel";
import { Prose } from "../ui/Prose";
import { alertTitle, BUDGETS_PATH, nameOf, type Budget } from "./budget";
import "./limits.css";
import { Meter, toneOf } from "./Meter";
import { text } from "./text";

function unsetCommand({ period, project }: Budget): string {
  const flag = project ? ` --project '${project.replace(/'/g, "'\\''")}'` : "";
  return `tma1 budget unset ${period}${flag}`;
}

function Spent({ budget }: { budget: Budget }): JSX.Element {
  return (
    <>
      <Cost dollars={budget.spent_usd} unpriced={budget.unpriced_calls} />{" "}
      {text.ofBudget(formatCost(budget.usd))}
    </>
  );
}

function Alert({ budget }: { budget: Budget }): JSX.Element {
  const isOver = budget.state === "over";
  return (
    <Notice tone={isOver ? "error" : "warning"} title={alertTitle(budget)}>
      <bdi>{nameOf(budget)}</bdi> · <Spent budget={budget} />
      {isOver && budget.hard && (
        <p class="limits-lift">
          {text.lift} <code>{unsetCommand(budget)}</code>
        </p>
      )}
    </Notice>
  );
}

export function BudgetAlerts({ reached }: { reached: readonly Budget[] }): JSX.Element {
  return (
    <>
      {reached.map((budget) => (
        <Alert key={nameOf(budget)} budget={budget} />
      ))}
    </>
  );
}

function Row({ budget, address }: { budget: Budget; address: Address }): JSX.Element {
  const share = budget.used_percent / 100;
  const facts = [
    budget.end ? text.resets(formatMoment(Date.parse(budget.end))) : text.dearest,
    budget.hard && text.hard,
  ];
  return (
    <li class="limits-row">
      <bdi>{nameOf(budget)}</bdi>
      <Badge tone={toneOf(share)}>{formatShare(share)}</Badge>
      <Meter share={share} />
      <small class="muted">
        <Spent budget={budget} /> · {facts.filter(Boolean).join(" · ")}
      </small>
      {budget.sessions?.map(({ session, title, spent_usd }) => (
        <small key={session} class="one-line">
          {formatCost(spent_usd)}{" "}
          <a class="link" href={sessionHref(address, session)}>
            <bdi>{sessionLabel(title)}</bdi>
          </a>
        </small>
      ))}
    </li>
  );
}

export function Budgets({ address }: { address: Address }): JSX.Element {
  const data = useData<{ budgets: Budget[] }>(BUDGETS_PATH);
  return (
    <Panel title={text.budgets} data={data}>
      {({ budgets }) =>
        budgets.length === 0 ? (
          <p class="limits-note muted">
            <Prose>{text.noBudget}</Prose>
          </p>
        ) : (
          <ul class="rows">
            {budgets.map((budget) => (
              <Row key={nameOf(budget)} budget={budget} address={address} />
            ))}
          </ul>
        )
      }
    </Panel>
  );
}
