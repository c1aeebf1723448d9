import type { JSX } from "preact";
import { useId } from "preact/hooks";

interface SegmentedProps<T extends string> {
  label: string;
  value: T;
  /** An icon is shown in place of its label. */
  choices: readonly { value: T; label: string; icon?: JSX.Element }[];
  onChange: (value: T) => void;
}

/** One of a few choices, all in view. They are radio buttons, so arrow keys move among them. */
export function Segmented<T extends string>(props: SegmentedProps<T>): JSX.Element {
  const group = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={props.label}>
      {props.choices.map(({ value, label, icon }) => (
        <label key={value} title={icon && label}>
          <input
            type="radio"
            name={group}
            aria-label={label}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          <span>{icon ?? label}</span>
        </label>
      ))}
    </div>
  );
}
