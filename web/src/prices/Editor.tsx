import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { getJson, postJson, urlOf } from "../api/client";
import { useLoad } from "../frame/useData";
import { formatDateTime } from "../text/format";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { hasOwnPrice, OTHER_KEYS, PRICES_PATH, TOKEN_KEYS, useChange } from "./api";
import type { Model, PriceKey, PriceList } from "./api";
import { text } from "./text";

interface EditorProps {
  /** Empty for a model that the reader names. */
  model: string;
  onChanged: () => void;
  onClose: () => void;
}

interface OwnProps {
  listed: Model;
  unset: (from?: string) => void;
}

function OwnPrices({ listed, unset }: OwnProps): JSX.Element {
  const dates = (listed.periods ?? []).flatMap(({ from }) => from ?? []);
  return (
    <div class="prices-own">
      {dates.map((from) => (
        <button key={from} type="button" class="button" onClick={() => unset(from)}>
          {text.removeFrom(formatDateTime(Date.parse(from)))}
        </button>
      ))}
      <button type="button" class="button" onClick={() => unset()}>
        {text.removeOwn}
      </button>
    </div>
  );
}

/** Sends only what was typed, so that the other prices go on following their lists. */
export function Editor({ model: given, onChanged, onClose }: EditorProps): JSX.Element {
  const [model, setModel] = useState(given);
  const [from, setFrom] = useState("");
  const [typed, setTyped] = useState<Partial<Record<PriceKey, string>>>({});
  const found = useLoad(
    given || undefined,
    (signal) => getJson<PriceList>(urlOf(PRICES_PATH, { model: given }), signal),
    false,
  );
  const listed = found.value?.models[0];
  const change = useChange(() => {
    onChanged();
    onClose();
  });

  function submit(event: Event): void {
    event.preventDefault();
    const prices = Object.entries(typed).filter(([, amount]) => amount.trim() !== "");
    const dated = from ? { from, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone } : {};
    change.run(() => postJson(PRICES_PATH, { model, ...Object.fromEntries(prices), ...dated }));
  }

  function unset(since?: string): void {
    change.run(() => postJson(`${PRICES_PATH}/unset`, { model: given, from: since }));
  }

  const field = (key: PriceKey): JSX.Element => (
    <label key={key}>
      {text.keys[key]}
      <input
        class="input"
        inputMode="decimal"
        placeholder={listed?.[key]?.toString()}
        value={typed[key] ?? ""}
        onInput={({ currentTarget: { value } }) => setTyped((old) => ({ ...old, [key]: value }))}
      />
    </label>
  );

  return (
    <Dialog title={text.setPrice} onClose={onClose}>
      <form class="prices-form" aria-busy={change.busy} onSubmit={submit}>
        <div class="prices-fields">
          <label class="prices-model">
            {text.model}
            <input
              class="input"
              required
              readOnly={given !== ""}
              value={model}
              onInput={(event) => setModel(event.currentTarget.value)}
            />
          </label>
          <label>
            {text.from}
            <input
              class="input"
              type="date"
              onChange={(event) => setFrom(event.currentTarget.value)}
            />
          </label>
        </div>
        <p class="muted">{text.aboutFields}</p>
        <div class="prices-fields">{TOKEN_KEYS.map(field)}</div>
        <div class="prices-fields">{OTHER_KEYS.map(field)}</div>
        {change.error !== undefined && (
          <Notice tone="error" title={text.notChanged}>
            {change.error}
          </Notice>
        )}
        <div class="prices-actions">
          {listed && hasOwnPrice(listed) && <OwnPrices listed={listed} unset={unset} />}
          <button class="button primary" aria-disabled={change.busy}>
            {change.busy ? text.repricing : text.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
