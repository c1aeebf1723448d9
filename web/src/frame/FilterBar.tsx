import type { JSX } from "preact";
import type { Row } from "../api/usage";
import { addDays, localDay } from "../base/calendar";
import { labelOrder, valueLabel } from "../text/labels";
import { common } from "../text/common";
import { DateInput } from "../ui/DateInput";
import { Select } from "../ui/Select";
import { withoutFilters, type Address } from "./address";
import { FILTER_KEYS, type FilterKey } from "./filter";
import { navigate, setOptions } from "./navigation";
import { NAMED_RANGES, spanOf, type Range, type Span } from "./ranges";
import { text } from "./text";

const RANGE_CHOICES = [...NAMED_RANGES, "custom"] as const;
const FIRST_CUSTOM_DAYS = 30;

function setRange(range: Range): void {
  navigate((address) => ({ ...address, range }));
}

function RangeSelect({ range }: { range: Range }): JSX.Element {
  const today = localDay(Date.now());
  const recent = { since: addDays(today, 1 - FIRST_CUSTOM_DAYS), until: today };
  return (
    <Select
      label={text.filters.range}
      value={typeof range === "string" ? range : "custom"}
      choices={RANGE_CHOICES.map((value) => ({ value, label: text.ranges[value] }))}
      active={range !== "all"}
      onChange={(name) => setRange(name === "custom" ? (spanOf(range, today) ?? recent) : name)}
    />
  );
}

function CustomDates({ since, until }: Span): JSX.Element {
  return (
    <>
      <DateInput
        label={text.filters.since}
        value={since}
        max={until}
        onChange={(day) => setRange({ since: day, until: day > until ? day : until })}
      />
      <DateInput
        label={text.filters.until}
        value={until}
        min={since}
        onChange={(day) => setRange({ since: day < since ? day : since, until: day })}
      />
    </>
  );
}

interface ValueSelectProps {
  name: FilterKey;
  chosen: string;
  known: readonly Row[];
}

function ValueSelect({ name, chosen, known }: ValueSelectProps): JSX.Element {
  const values = new Set([chosen, ...known.map((row) => row[name] ?? "")]);
  values.delete("");
  const compare = labelOrder();
  const choices = [...values].map((value) => ({ value, label: valueLabel(name, value) }));
  choices.sort((a, b) => compare(a.label, b.label));
  return (
    <Select
      label={common.keys[name]}
      value={chosen}
      choices={[{ value: "", label: text.filters.all }, ...choices]}
      active={chosen !== ""}
      onChange={(value) => setOptions({ [name]: value })}
    />
  );
}

export function ClearFilters(): JSX.Element {
  return (
    <button type="button" class="button" onClick={() => navigate(withoutFilters)}>
      {text.filters.clear}
    </button>
  );
}

interface FilterBarProps {
  address: Address;
  shown: readonly ("range" | FilterKey)[];
  /** Rows that hold every project, agent and model to choose from. */
  known: readonly Row[];
}

export function FilterBar({ address, shown, known }: FilterBarProps): JSX.Element {
  const { range, options } = address;
  const hasRange = shown.includes("range");
  const keys = FILTER_KEYS.filter((name) => shown.includes(name));
  const narrows = (hasRange && range !== "all") || keys.some((name) => options[name]);
  return (
    <div class="filters" role="group" aria-label={text.filters.label}>
      {hasRange && <RangeSelect range={range} />}
      {hasRange && typeof range !== "string" && <CustomDates {...range} />}
      {keys.map((name) => (
        <ValueSelect key={name} name={name} chosen={options[name] ?? ""} known={known} />
      ))}
      {narrows && <ClearFilters />}
    </div>
  );
}
