import type { ComponentChildren, JSX } from "preact";
import { formatShare } from "../../text/format";
import { BarList, type Bar } from "../../ui/BarList";
import type { Step, Story } from "../api";

const RANKED = 5;

export interface InsightProps {
  story: Story;
  jump: (step?: Step) => void;
}

interface SectionProps {
  title: string;
  note?: string;
  children: ComponentChildren;
}

export function Section({ title, note, children }: SectionProps): JSX.Element {
  return (
    <section class="sessions-section" aria-label={title}>
      <h3>{title}</h3>
      {note && <p class="sessions-note">{note}</p>}
      {children}
    </section>
  );
}

/** The largest few, or nothing when all are 0. */
export function Ranking(props: { title: string; note?: string; bars: Bar[] }): JSX.Element | null {
  const bars = props.bars.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
  if (bars.length === 0) return null;
  return (
    <Section title={props.title} note={props.note}>
      <BarList bars={bars.slice(0, RANKED)} />
    </Section>
  );
}

interface Share {
  label: string;
  value: number;
  amount: string;
  /** The name of a CSS custom property. */
  colour: string;
}

/** The parts of a whole, as one bar and its legend, largest first. */
export function Shares({ parts }: { parts: readonly Share[] }): JSX.Element {
  const shown = parts.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
  const whole = shown.reduce((sum, { value }) => sum + value, 0);
  return (
    <div class="sessions-shares">
      <div aria-hidden="true">
        {shown.map(({ label, value, colour }) => (
          <span
            key={label}
            style={{ flexGrow: (100 * value) / whole, background: `var(${colour})` }}
          />
        ))}
      </div>
      <ul>
        {shown.map(({ label, value, amount, colour }) => (
          <li key={label}>
            <i style={{ background: `var(${colour})` }} />
            <span>{label}</span>
            <small>{formatShare(value / whole)}</small>
            <span class="amount">{amount}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
