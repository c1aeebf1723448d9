/** The browser's notifications, for a reader who asked for them and is looking elsewhere. */
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { readPreference, writePreference } from "../base/storage";
import { sessionLabel } from "../text/labels";
import { Icon } from "../ui/Icon";
import type { Need } from "./situation";
import { text } from "./text";

const PREFERENCE = "tma1-notify";

export function needLabel({ kind }: Need): string {
  const labels = { ...text.findings, permission: text.needs.permission, error: text.needs.error };
  return new Map(Object.entries(labels)).get(kind) ?? kind;
}

function isOn(): boolean {
  return readPreference(PREFERENCE) === "on" && Notification.permission === "granted";
}

/** Announces each urgent need that was not there before. */
export function useNotifications(needs: readonly Need[] | undefined): void {
  const known = useRef<Set<string>>();
  useEffect(() => {
    if (!needs) return;
    const fresh = needs.filter((need) => need.isUrgent && known.current?.has(need.key) === false);
    known.current = new Set(needs.map(({ key }) => key));
    if (document.hasFocus() || !("Notification" in window) || !isOn()) return;
    for (const need of fresh) {
      const title = `${needLabel(need)}: ${sessionLabel(need.session.title)}`;
      // With a tag, several tabs show one notification between them.
      new Notification(title, { body: need.detail, tag: need.key }).onclick = () => focus();
    }
  }, [needs]);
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
