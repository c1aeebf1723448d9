import type { JSX } from "preact";
import { pageHref, type Address } from "../frame/address";
import { Notice } from "../ui/Notice";
import type { Asking, Reviewer } from "./reviews";
import { text } from "./text";

interface AskProps {
  address: Address;
  reviewer: Reviewer | undefined;
  asking: Asking;
  label: string;
  /** Says what goes to this model at this host. */
  sends: (model: string, host: string) => string;
}

/** The button that sends prompts to the provider, or how to get one. */
export function Ask({ address, reviewer, asking, label, sends }: AskProps): JSX.Element | null {
  if (!reviewer) return null;
  if (!reviewer.available) {
    return (
      <p class="prompts-ask muted">
        {text.review.noKey}
        <a class="link" href={pageHref(address, "settings")}>
          {text.review.addKey}
        </a>
      </p>
    );
  }
  return (
    <>
      <div class="prompts-ask">
        <button type="button" class="button" aria-disabled={asking.busy} onClick={asking.start}>
          {label}
        </button>
        <span class="muted" role="status">
          {asking.busy
            ? text.review.waiting(reviewer.model)
            : sends(reviewer.model, reviewer.base_url.split("/")[2] ?? "")}
        </span>
      </div>
      {asking.error !== undefined && (
        <Notice tone="error" title={text.review.failed}>
          {asking.error}
        </Notice>
      )}
    </>
  );
}
