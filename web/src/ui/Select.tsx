import type { JSX } from "preact";
import { Icon } from "./Icon";

interface SelectProps<T extends string> {
  label: string;
  value: T;
  choices: readonly { value: T; label: string }[];
  /** Marks a choice that narrows what the page shows. */
  active?: boolean;
  onChange: (value: T) => void;
}

/** A native select, laid unseen over a face that is only as wide as the chosen text. */
export function Select<T extends string>(props: SelectProps<T>): JSX.Element {
  const { label, value, choices, active, onChange } = props;
  return (
    <div class={active ? "field active" : "field"}>
      <span aria-hidden="true">{label}</span>
      <bdi aria-hidden="true">{choices.find((choice) => choice.value === value)?.label}</bdi>
      <Icon name="down" />
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value as T)}
      >
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.label}
          </option>
        ))}
      </select>
    </div>
  );
}
