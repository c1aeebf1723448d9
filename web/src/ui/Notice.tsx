import type { ComponentChildren, JSX } from "preact";
import { Icon } from "./Icon";

interface NoticeProps {
  tone: "info" | "warning" | "error";
  title?: string;
  children: ComponentChildren;
}

export function Notice({ tone, title, children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "note"}>
      <Icon name={tone} />
      <div>
        {title && <strong>{title}</strong>} {children}
      </div>
    </div>
  );
}
