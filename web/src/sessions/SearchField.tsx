import type { JSX, Ref } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/Icon";

const TYPING_PAUSE_MS = 200;

interface SearchFieldProps {
  label: string;
  value: string;
  field?: Ref<HTMLInputElement>;
  /** Called once the reader pauses. */
  onChange: (value: string) => void;
}

export function SearchField({ label, value, field, onChange }: SearchFieldProps): JSX.Element {
  const [typed, setTyped] = useState(value);
  const sent = useRef(value);
  const timer = useRef<number>();

  // A value that is only the echo of earlier typing must not undo what was typed since.
  useLayoutEffect(() => {
    if (value !== sent.current) setTyped((sent.current = value));
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function type(next: string): void {
    setTyped(next);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => onChange((sent.current = next)), TYPING_PAUSE_MS);
  }

  return (
    <label class="field sessions-search">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed}
        onInput={(event) => type(event.currentTarget.value)}
      />
    </label>
  );
}
