/** The colour theme. Styles read it from the root's data-theme, which is "light" or "dark". */
import { useEffect, useState } from "preact/hooks";
import { oneOf } from "../base/choices";
import { readPreference, writePreference } from "../base/storage";

export const THEMES = ["light", "dark", "system"] as const;
export type Theme = (typeof THEMES)[number];

/** Sent to the window after the colours have changed, for what is drawn on a canvas. */
export const THEME_EVENT = "tma1-theme";

const PREFERENCE = "tma1-theme";
const systemIsLight = matchMedia("(prefers-color-scheme: light)");

let theme: Theme = oneOf(THEMES, readPreference(PREFERENCE)) ?? "dark";

function apply(): void {
  const system = systemIsLight.matches ? "light" : "dark";
  document.documentElement.dataset.theme = theme === "system" ? system : theme;
  dispatchEvent(new Event(THEME_EVENT));
}

export function startTheme(): void {
  apply();
  systemIsLight.addEventListener("change", apply);
}

/** The chosen theme, whichever control chose it. */
export function useTheme(): Theme {
  const [shown, show] = useState(theme);
  useEffect(() => {
    const follow = (): void => show(theme);
    follow();
    addEventListener(THEME_EVENT, follow);
    return () => removeEventListener(THEME_EVENT, follow);
  }, []);
  return shown;
}

export function setTheme(chosen: Theme): void {
  theme = chosen;
  writePreference(PREFERENCE, chosen);
  apply();
}
