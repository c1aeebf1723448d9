import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { EARLIEST_DAY, isDay, LATEST_DAY, type Day } from "../base/calendar";

interface DateInputProps {
  label: string;
  value: Day;
  /** A date outside these is reported only once the reader leaves the field or presses Enter. */
  min?: Day;
  max?: Day;
  onChange: (day: Day) => void;
}

/** The field is not controlled: a render must not overwrite a date that is half typed. */
export function DateInput(props: DateInputProps): JSX.Element {
  const { label, value, min = EARLIEST_DAY, max = LATEST_DAY, onChange } = props;
  const input = useRef<HTMLInputElement>(null);
  // A day typed here comes back as `value` later, when the reader may have typed on.
  const reported = useRef(new Set<Day>());

  useEffect(() => {
    if (reported.current.delete(value)) return;
    reported.current.clear();
    if (input.current && input.current.value !== value) input.current.value = value;
  }, [value]);

  function finish(field: HTMLInputElement): void {
    reported.current.clear();
    if (!isDay(field.value)) field.value = value;
    else if (field.value !== value) onChange(field.value);
  }

  return (
    <label class="field active">
      <span>{label}</span>
      <input
        ref={input}
        type="date"
        min={EARLIEST_DAY}
        max={LATEST_DAY}
        onChange={({ currentTarget: { value: day } }) => {
          if (!isDay(day) || day < min || day > max) return;
          reported.current.add(day);
          onChange(day);
        }}
        onBlur={(event) => finish(event.currentTarget)}
        onKeyDown={(event) => {
          if (event.key === "Enter") finish(event.currentTarget);
        }}
      />
    </label>
  );
}
