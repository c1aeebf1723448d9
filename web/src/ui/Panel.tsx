import type { ComponentChildren, JSX } from "preact";
import { Loaded, type LoadedProps } from "./Loaded";

interface CardProps {
  title: string;
  /** A few words beside the title. */
  note?: ComponentChildren;
  controls?: ComponentChildren;
  /** Insets the body. Tables, charts, stats and bar lists bring their own margins. */
  padded?: boolean;
  /** Takes a whole row of a `.grid`. */
  wide?: boolean;
  busy?: boolean;
  children: ComponentChildren;
}

/** A titled region around what is already at hand. */
export function Card(props: CardProps): JSX.Element {
  const { title, note, controls, padded, wide, busy = false, children } = props;
  return (
    <section class={wide ? "panel wide" : "panel"} aria-label={title} aria-busy={busy}>
      <div class="panel-head">
        <div class="panel-title">
          <h2>{title}</h2>
          {note && <p>{note}</p>}
        </div>
        {controls && <div class="controls">{controls}</div>}
      </div>
      <div class={padded ? "panel-body padded" : "panel-body"}>{children}</div>
    </section>
  );
}

type PanelProps<T> = Omit<CardProps, "busy" | "children"> & LoadedProps<T>;

/** A card around data from the daemon, with its loading, empty and error states. */
export function Panel<T>({ data, isEmpty, empty, children, ...card }: PanelProps<T>): JSX.Element {
  return (
    <Card {...card} busy={data.loading}>
      <Loaded {...{ data, isEmpty, empty }}>{children}</Loaded>
    </Card>
  );
}
