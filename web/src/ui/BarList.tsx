import type { ComponentChildren, JSX } from "preact";

export interface Bar {
  label: string;
  /** Sets the bar's length. */
  value: number;
  /** The value as the reader sees it. */
  amount: ComponentChildren;
  note?: ComponentChildren;
  href?: string;
  onSelect?: () => void;
  /** The name of a CSS custom property. */
  colour?: string;
}

function Label({ label, href, onSelect }: Bar): JSX.Element {
  const name = <bdi title={label}>{label}</bdi>;
  if (href) return <a href={href}>{name}</a>;
  if (!onSelect) return name;
  return (
    <button type="button" onClick={onSelect}>
      {name}
    </button>
  );
}

/** A ranking, in the order given. `whole` is the value of a full bar; by default, the largest. */
export function BarList({ bars, whole }: { bars: readonly Bar[]; whole?: number }): JSX.Element {
  const longest = whole ?? bars.reduce((most, bar) => Math.max(most, bar.value), 0);
  return (
    <ul class="bar-list">
      {bars.map((bar, index) => (
        <li key={index}>
          <Label {...bar} />
          {bar.note && <small>{bar.note}</small>}
          <span class="amount">{bar.amount}</span>
          <span
            class="bar-list-bar"
            style={{
              width: `${longest > 0 ? (100 * bar.value) / longest : 0}%`,
              background: `var(${bar.colour ?? "--series-1"})`,
            }}
          />
        </li>
      ))}
    </ul>
  );
}
