/** The browser's notifications, for a reader who asked for them and is looking elsewhere. */
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { readPreference, writePreference } from "../base/storage";
import { alertTitle, nameOf } from "../limits/budget";
import { sessionLabel } from "../text/labels";
import { Icon } from "../ui/Icon";
import type { Need } from "./situation";
import { text } from "./text";
import type { Watched } from "./watch";

const PREFERENCE = "tma1-notify";

export function needLabel({ kind }: Need): string {
  const labels = { ...text.findings, permission: text.needs.permission, error: text.needs.error };
  return new Map(Object.entries(labels)).get(kind) ?? kind;
}

function isOn(): boolean {
  return readPreference(PREFERENCE) === "on" && Notification.permission === "granted";
}

interface Announcement {
  key: string;
  title: string;
  body: string;
}

/** What is counted and announced: the urgent needs, and the budgets that have reached 80%. */
export function announcementsOf({ needs, budgets }: Watched): Announcement[] {
  return [
    ...needs
      .filter(({ isUrgent }) => isUrgent)
      .map((need) => ({
        key: need.key,
        title: `${needLabel(need)}: ${sessionLabel(need.session.title)}`,
        body: need.detail,
      })),
    ...budgets.map((budget) => ({
      key: `budget ${nameOf(budget)} ${budget.state}`,
      title: alertTitle(budget),
      body: nameOf(budget),
    })),
  ];
}

/** Announces each that was not there before. */
export function useNotifications(watched: Watched | undefined): void {
  const known = useRef<Set<string>>();
  useEffect(() => {
    if (!watched) return;
    const standing = announcementsOf(watched);
    const fresh = standing.filter(({ key }) => known.current?.has(key) === false);
    known.current = new Set(standing.map(({ key }) => key));
    if (document.hasFocus() || !("Notification" in window) || !isOn()) return;
    for (const { key, title, body } of fresh) {
      // With a tag, several tabs show one notification between them.
      new Notification(title, { body, tag: key }).onclick = () => focus();
    }
  }, [watched]);
}

export function NotifyButton(): JSX.Element {
  const [on, setOn] = useState(isOn);
  const [blocked, setBlocked] = useState(false);

  async function toggle(): Promise<void> {
    const granted = !on && (await Notification.requestPermission()) === "granted";
    writePreference(PREFERENCE, granted ? "on" : "off");
    setOn(granted);
    setBlocked(!on && !granted);
  }

  if (blocked) return <span class="muted">{text.notify.blocked}</span>;
  return (
    <button type="button" class="button quiet" aria-pressed={on} onClick={() => void toggle()}>
      <Icon name="bell" />
      {on ? text.notify.on : text.notify.off}
    </button>
  );
}
