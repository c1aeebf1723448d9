import type { JSX } from "preact";

interface TabsProps {
  label: string;
  /** The id of the open tab. */
  value: string;
  /** A tab is a link, so that it has an address. */
  tabs: readonly { id: string; label: string; href: string }[];
}

export function Tabs({ label, value, tabs }: TabsProps): JSX.Element {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a key={tab.id} href={tab.href} aria-current={tab.id === value ? "page" : undefined}>
          {tab.label}
        </a>
      ))}
    </nav>
  );
}
