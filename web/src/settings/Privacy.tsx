import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Segmented } from "../ui/Segmented";
import { lockOf, Row, Section } from "./Section";
import { useSave, type SectionProps } from "./settings";
import { text } from "./text";

const words = text.privacy;
const CHOICES = [
  { value: "on", label: words.withText },
  { value: "off", label: words.numbersOnly },
];

export function Privacy({ settings, onSaved }: SectionProps): JSX.Element {
  const [saving, save] = useSave(onSaved);
  const [draft, setDraft] = useState<string>();
  const stored = settings.excluded_projects.split(":").join("\n");
  const isEdited = draft !== undefined && draft !== stored;

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (isEdited && (await save({ excluded_projects: draft }))) setDraft(undefined);
  }

  return (
    <Section
      title={words.title}
      lead={words.lead}
      saving={isEdited ? { error: saving.error } : saving}
    >
      <Row label={words.store} help={words.storeHelp} lockedBy={lockOf(settings, "store_text")}>
        <Segmented
          label={words.store}
          value={saving.pending?.store_text ?? settings.store_text}
          choices={CHOICES}
          onChange={(store_text) => void save({ store_text })}
        />
      </Row>
      <form onSubmit={(event) => void submit(event)}>
        <Row
          label={words.excluded}
          help={words.excludedHelp}
          lockedBy={lockOf(settings, "excluded_projects")}
        >
          <textarea
            class="input settings-folders"
            aria-label={words.excluded}
            placeholder="~/clients/secret"
            rows={3}
            spellcheck={false}
            value={draft ?? stored}
            onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          />
        </Row>
        {isEdited && (
          <div class="settings-actions">
            <button class="button primary">{text.save}</button>
          </div>
        )}
      </form>
    </Section>
  );
}
