import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { formatCount } from "../../text/format";
import type { Step } from "../api";
import { useKeys } from "../../base/useKeys";
import { SearchField } from "../SearchField";
import { text } from "../text";
import { CHIPS, chipsOf, type Chip } from "./rows";

interface ToolbarProps {
  steps: readonly Step[];
  chips: ReadonlySet<Chip>;
  term: string;
  onChip: (chip: Chip) => void;
  onTerm: (term: string) => void;
}

export function Toolbar({ steps, chips, term, onChip, onTerm }: ToolbarProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.focus() });
  const counts = useMemo(() => {
    const found = new Map<Chip, number>();
    for (const step of steps) {
      for (const chip of chipsOf(step)) found.set(chip, (found.get(chip) ?? 0) + 1);
    }
    return found;
  }, [steps]);

  return (
    <div class="sessions-toolbar">
      <SearchField label={text.filterSteps} value={term} field={field} onChange={onTerm} />
      <div class="sessions-chips" role="group" aria-label={text.chipsLabel}>
        {CHIPS.filter((chip) => counts.has(chip)).map((chip) => (
          <button
            key={chip}
            type="button"
            aria-pressed={chips.has(chip)}
            onClick={() => onChip(chip)}
          >
            {text.chips[chip]} <span>{formatCount(counts.get(chip) ?? 0)}</span>
          </button>
        ))}
      </div>
    </div>
  );
}
