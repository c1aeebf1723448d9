import type { JSX } from "preact";
import type { Dimension } from "./report";
import { text } from "./text";

interface Meter {
  label: string;
  value: number;
  note?: string;
}

/** Bars on a fixed scale, where a BarList fits its longest. */
export function Meters({ meters, most }: { meters: readonly Meter[]; most: number }): JSX.Element {
  return (
    <ul class="bar-list prompts-meters">
      {meters.map(({ label, value, note }) => (
        <li key={label}>
          <span>{label}</span>
          {note && <small>{note}</small>}
          <span class="amount">{Math.round(value)}</span>
          <span class="bar-list-bar" style={{ width: `${(100 * value) / most}%` }} />
        </li>
      ))}
    </ul>
  );
}

export function Dimensions({ values }: { values: Record<Dimension, number> }): JSX.Element {
  const meters = Object.entries(values).map(([name, value]) => {
    const [label = name, note] = text.dimensions[name as Dimension];
    return { label, note, value };
  });
  return <Meters meters={meters} most={100} />;
}
