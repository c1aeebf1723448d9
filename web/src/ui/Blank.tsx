import type { ComponentChildren, JSX } from "preact";

interface BlankProps {
  title?: string;
  children: ComponentChildren;
}

/** Stands where figures would be, and says why there are none. */
export function Blank({ title, children }: BlankProps): JSX.Element {
  return (
    <div class="blank">
      {title && <h2>{title}</h2>}
      {children}
    </div>
  );
}
