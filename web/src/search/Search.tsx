import { Fragment, type JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSettled } from "../base/useSettled";
import type { Address } from "../frame/address";
import type { Pages } from "../frame/page";
import { common } from "../text/common";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { Highlight } from "./Highlight";
import { useResults } from "./results";
import "./search.css";
import { text } from "./text";

const MOST_CHARS = 500;

interface SearchProps {
  pages: Pages;
  address: Address;
}

function Palette({ pages, address, onClose }: SearchProps & { onClose: () => void }): JSX.Element {
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(0);
  const query = useSettled(typed.trim());
  const { results, loading, hasMore, error } = useResults(query, pages, address);
  const isCurrent = query === typed.trim();
  const active = Math.min(chosen, results.length - 1);
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
  }, [active]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const href = results[active]?.href;
    if (event.key === "ArrowDown") setChosen((active + 1) % Math.max(1, results.length));
    else if (event.key === "ArrowUp") setChosen(Math.max(0, (active || results.length) - 1));
    else if (event.key === "Enter" && href && isCurrent) {
      location.hash = href;
      onClose();
    } else return;
    event.preventDefault();
  }

  let status = hasMore ? text.more : text.keys;
  if (loading) status = common.loading;
  else if (results.length === 0) status = text.nothing;

  return (
    <Dialog title={text.open} size="bare" onClose={onClose}>
      <div class="search">
        <label class="search-field">
          <Icon name="search" />
          <input
            role="combobox"
            aria-label={text.open}
            aria-controls="search-results"
            aria-expanded={results.length > 0}
            aria-activedescendant={active < 0 ? undefined : `search-result-${active}`}
            placeholder={text.placeholder}
            autocomplete="off"
            spellcheck={false}
            maxLength={MOST_CHARS}
            value={typed}
            onInput={(event) => {
              setTyped(event.currentTarget.value);
              setChosen(0);
            }}
            onKeyDown={onKeyDown}
          />
        </label>
        <div
          ref={list}
          id="search-results"
          role="listbox"
          aria-label={text.results}
          aria-busy={loading || !isCurrent}
          hidden={results.length === 0}
        >
          {results.map(({ group, label, note, snippet, href }, index) => (
            <Fragment key={`${group} ${href}`}>
              {group !== results[index - 1]?.group && <p aria-hidden="true">{text[group]}</p>}
              <a
                id={`search-result-${index}`}
                role="option"
                aria-selected={index === active}
                tabIndex={-1}
                href={href}
                onClick={onClose}
                onPointerMove={() => setChosen(index)}
              >
                <Highlight text={label} query={query} />
                <small class="one-line">{note}</small>
                {snippet && <Highlight text={snippet} query={query} cuts />}
              </a>
            </Fragment>
          ))}
        </div>
        <p class="search-status" role="status">
          {error ?? status}
        </p>
      </div>
    </Dialog>
  );
}

/** The header's button, and the dialog that it or Ctrl-K opens. */
export function Search(props: SearchProps): JSX.Element {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "k") return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
  return (
    <>
      <button
        type="button"
        class="button search-button"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen(true)}
      >
        <Icon name="search" />
        <span>{text.open}</span>
        <kbd aria-hidden="true">{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}</kbd>
      </button>
      {open && <Palette {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
