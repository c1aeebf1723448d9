import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { oneOf } from "../base/choices";
import { setOptions } from "../frame/navigation";
import { text as frame } from "../frame/text";
import { Blank } from "../ui/Blank";
import { Pager, paginate } from "../ui/Pager";
import { Card } from "../ui/Panel";
import { Segmented } from "../ui/Segmented";
import { Select } from "../ui/Select";
import { verbLabel } from "./Patterns";
import { PromptCard } from "./PromptCard";
import { ordered, ORDERS, TIERS, type Advice } from "./report";
import type { TabProps } from "./tabs";
import { text } from "./text";

const PAGE_SIZE = 50;
const words = text.list;
const ADVICE = Object.keys(text.advice) as Advice[];

interface NarrowProps<T extends string> {
  /** Its name in the address. */
  option: "tier" | "verb" | "advice";
  value: T | undefined;
  values: readonly T[];
  labelOf: (value: T) => string;
}

function Narrow<T extends string>({ option, value, values, labelOf }: NarrowProps<T>): JSX.Element {
  const choices = values.map((each) => ({ value: each, label: labelOf(each) }));
  return (
    <Select
      label={words[option]}
      value={value ?? ""}
      active={value !== undefined}
      choices={[{ value: "", label: frame.filters.all }, ...choices]}
      onChange={(chosen) => setOptions({ [option]: chosen, page: "" })}
    />
  );
}

export function PromptList({ report, ...shared }: TabProps): JSX.Element {
  const { options } = shared.address;
  const list = useRef<HTMLUListElement>(null);
  const verbs = [...new Set(report.prompts.map((prompt) => prompt.verb))].sort();
  const order = oneOf(ORDERS, options.sort) ?? "time";
  const tier = oneOf(TIERS, options.tier);
  const verb = oneOf(verbs, options.verb);
  const advice = oneOf(ADVICE, options.advice);
  const prompts = ordered(report.prompts, order)
    .filter((prompt) => !tier || prompt.tier === tier)
    .filter((prompt) => !verb || prompt.verb === verb)
    .filter((prompt) => !advice || prompt.suggestions.includes(advice));
  const paging = paginate(prompts.length, PAGE_SIZE, (parseInt(options.page ?? "") || 1) - 1);

  function turnTo(page: number): void {
    setOptions({ page: page > 0 ? String(page + 1) : "" });
    list.current?.firstElementChild?.scrollIntoView({ block: "center" });
  }

  const controls = (
    <>
      <Narrow option="tier" value={tier} values={TIERS} labelOf={(each) => text.tiers[each]} />
      <Narrow option="verb" value={verb} values={verbs} labelOf={verbLabel} />
      <Narrow
        option="advice"
        value={advice}
        values={ADVICE}
        labelOf={(each) => text.advice[each][0] ?? each}
      />
      <Segmented
        label={words.order}
        value={order}
        choices={ORDERS.map((value) => ({ value, label: words.orders[value] }))}
        onChange={(sort) => setOptions({ sort, page: "" })}
      />
    </>
  );
  return (
    <Card title={text.prompts(prompts.length)} controls={controls}>
      {prompts.length === 0 && <Blank>{frame.empty.noMatch}</Blank>}
      <ul ref={list}>
        {prompts.slice(paging.start, paging.end).map((prompt) => (
          <PromptCard key={prompt.id} prompt={prompt} {...shared} />
        ))}
      </ul>
      <Pager paging={paging} onChange={turnTo} />
    </Card>
  );
}
