import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/Icon";
import { formatAddress, onPage, type Address } from "./address";
import type { Page, Pages } from "./page";
import { text } from "./text";

export interface PageLinksProps {
  pages: Pages;
  current: Page;
  /** Whether the store has answered yet. */
  started: boolean;
  address: Address;
}

/** One row of links. In a narrow window it scrolls, and a button lays them all out. */
export function PageLinks({ pages, current, started, address }: PageLinksProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const links = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const link = links.current?.querySelector("[aria-current]");
    link?.scrollIntoView({ inline: "center", block: "nearest" });
  }, [current, isOpen]);

  function closeOnEscape({ key }: KeyboardEvent): void {
    if (key === "Escape") setOpen(false);
  }
  return (
    <nav aria-label={text.navigation} data-open={isOpen} onKeyDown={closeOnEscape}>
      <div ref={links} class="header-links">
        {pages.map(({ id, Badge, opensGroup }) => (
          <a
            key={id}
            class={opensGroup ? "header-group" : undefined}
            href={formatAddress(onPage(address, id))}
            aria-current={id === current.id ? "page" : undefined}
            onClick={() => setOpen(false)}
          >
            {text.pages[id]}
            {started && Badge && <Badge />}
          </a>
        ))}
      </div>
      <button
        type="button"
        class="header-menu"
        aria-label={text.allPages}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Icon name={isOpen ? "close" : "menu"} />
      </button>
    </nav>
  );
}
