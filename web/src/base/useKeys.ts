import { useLayoutEffect, useRef } from "preact/hooks";

/** Whether the control that has the focus uses this key itself. */
function isTaken({ target, key }: KeyboardEvent): boolean {
  const isOn = (controls: string): boolean => target instanceof Element && target.matches(controls);
  if (key.startsWith("Arrow")) return isOn("input, textarea, select");
  if (key === " " && isOn("button, summary")) return true;
  return isOn("input:not([type=radio], [type=range]), textarea, select");
}

/**
 * Runs the action named by each key pressed on its own, outside text fields. While a dialog is
 * open, only the actions that are `inDialog` run.
 */
export function useKeys(actions: Record<string, (() => void) | undefined>, inDialog = false): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const action = latest.current[event.key];
      const isModified = event.ctrlKey || event.metaKey || event.altKey;
      const hasDialog = document.querySelector("dialog[open]") !== null;
      if (!action || isModified || event.defaultPrevented) return;
      if (isTaken(event) || hasDialog !== inDialog) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [inDialog]);
}
