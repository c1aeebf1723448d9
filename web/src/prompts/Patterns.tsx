import type { JSX } from "preact";
import { formatCount } from "../text/format";
import { language } from "../text/language";
import { Cost } from "../ui/Cost";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Panel";
import { Table, type Column } from "../ui/Table";
import { weakestOf, type Group } from "./report";
import { tabHref, type TabProps } from "./tabs";
import { text } from "./text";

const words = text.patterns;

export function verbLabel(verb: string): string {
  return verb === "other" ? words.other : verb;
}

export function formatTurns(turns: number): string {
  return turns.toLocaleString(language, { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

export function Patterns({ address, report }: TabProps): JSX.Element {
  const hrefOf = ({ name }: Group): string =>
    tabHref(address, "pr-prompts", { verb: name, sort: "score" });
  const columns: Column<Group>[] = [
    {
      label: text.list.verb,
      cell: (group) => <a href={hrefOf(group)}>{verbLabel(group.name)}</a>,
      sortBy: (group) => group.name,
    },
    {
      label: text.tabs["pr-prompts"],
      kind: "figure",
      cell: (group) => formatCount(group.count),
      sortBy: (group) => group.count,
    },
    {
      label: text.score,
      kind: "figure",
      cell: (group) => Math.round(group.avg_score),
      sortBy: (group) => group.avg_score,
    },
    {
      label: words.cost,
      kind: "figure",
      cell: (group) => <Cost dollars={group.avg_cost_usd} unpriced={group.unpriced_calls} />,
      sortBy: (group) => group.avg_cost_usd,
    },
    {
      label: words.turns,
      kind: "figure",
      cell: (group) => formatTurns(group.avg_turns),
      sortBy: (group) => group.avg_turns,
    },
  ];
  const weakest = weakestOf(report.verbs);
  return (
    <>
      {weakest && (
        <Notice tone="warning">
          {words.weakest(verbLabel(weakest.name), Math.round(weakest.avg_score))}{" "}
          <a class="link" href={hrefOf(weakest)}>
            {words.seeThem}
          </a>
        </Notice>
      )}
      <Card title={words.title} note={words.note}>
        <Table
          label={words.title}
          columns={columns}
          rows={report.verbs}
          rowKey={(group) => group.name}
        />
      </Card>
    </>
  );
}
