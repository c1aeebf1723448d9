import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { postJson, postJsonText, urlOf } from "../api/client";
import { formatCount, formatDate } from "../text/format";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Panel";
import { Prose } from "../ui/Prose";
import { PRICES_PATH, useChange, type PriceList } from "./api";
import { text } from "./text";

interface ImportProps {
  imported: PriceList["imported"];
  onChanged: () => void;
}

export function Import({ imported, onChanged }: ImportProps): JSX.Element {
  const change = useChange(onChanged);
  const picker = useRef<HTMLInputElement>(null);

  function take(input: HTMLInputElement): void {
    const file = input.files?.[0];
    if (!file) return;
    const url = urlOf(`${PRICES_PATH}/import`, { source: file.name });
    change.run(async () => postJsonText(url, await file.text()));
    input.value = "";
  }

  const controls = (
    <>
      {imported && (
        <button
          type="button"
          class="button"
          onClick={() => change.run(() => postJson(`${PRICES_PATH}/import/unset`, {}))}
        >
          {text.removeImport}
        </button>
      )}
      <button type="button" class="button" onClick={() => picker.current?.click()}>
        {change.busy ? text.repricing : text.importFile}
      </button>
      <input
        ref={picker}
        type="file"
        accept=".json"
        hidden
        onChange={(e) => take(e.currentTarget)}
      />
    </>
  );
  return (
    <Card title={text.table} controls={controls} busy={change.busy} padded>
      {imported && (
        <p class="prices-note">
          {text.imported(formatCount(imported.models), formatDate(Date.parse(imported.at)))}{" "}
          <code>{imported.source}</code>
        </p>
      )}
      <p class="prices-note muted">
        <Prose>{text.aboutImport}</Prose>
      </p>
      {change.error !== undefined && (
        <Notice tone="error" title={text.notChanged}>
          {change.error}
        </Notice>
      )}
    </Card>
  );
}
