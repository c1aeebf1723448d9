import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { setTitleCount } from "../frame/title";
import { announcementsOf, useNotifications } from "./notifications";
import { text } from "./text";
import { useWatch } from "./watch";

/** How many things need the reader, beside the page's name and in the tab's title. */
export function NeedCount(): JSX.Element | null {
  const watched = useWatch();
  const count = watched ? announcementsOf(watched).length : 0;
  useNotifications(watched);
  useEffect(() => setTitleCount(count), [count]);
  if (count === 0) return null;
  return (
    <span class="now-count" role="img" aria-label={text.needs.count(count)}>
      {count}
    </span>
  );
}
