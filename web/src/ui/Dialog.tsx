import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { common } from "../text/common";
import { Icon } from "./Icon";

interface DialogProps {
  title: string;
  /** A `bare` one shows neither its title nor a button to close it. */
  size?: "normal" | "full" | "bare";
  /** On Escape, the close button, or a click outside. */
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. The focus then returns to where it was. */
export function Dialog({ title, size = "normal", onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={`dialog ${size}`}
      aria-label={title}
      onCancel={(event) => {
        event.preventDefault();
        onClose();
      }}
      onMouseDown={(event) => {
        if (event.target === event.currentTarget) onClose();
      }}
    >
      {size !== "bare" && (
        <div class="panel-head">
          <h2>{title}</h2>
          <button type="button" class="button quiet" aria-label={common.close} onClick={onClose}>
            <Icon name="close" />
          </button>
        </div>
      )}
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
