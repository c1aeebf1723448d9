import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { common } from "../text/common";
import { Icon } from "./Icon";

/** Browsers offer the clipboard only on a secure or local address. Elsewhere there is no button. */
export function CopyButton(props: { value: string; label?: string }): JSX.Element | null {
  const { value, label = common.copy } = props;
  const [copied, setCopied] = useState(false);
  if (!isSecureContext) return null;
  const copy = (): void => {
    navigator.clipboard.writeText(value).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  };
  return (
    <button type="button" class="button" onClick={copy} onBlur={() => setCopied(false)}>
      <Icon name={copied ? "check" : "copy"} />
      {copied ? common.copied : label}
    </button>
  );
}
