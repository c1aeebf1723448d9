import type { InputHTMLAttributes, JSX } from "preact";
import { useState } from "preact/hooks";
import { Segmented } from "../ui/Segmented";
import { lockOf, Row, Section } from "./Section";
import { PROVIDERS, useSave, type SectionProps, type Settings, type Values } from "./settings";
import { text } from "./text";

const words = text.review;
const ERASE_KEY = "__clear__";
const PROVIDER_NAMES = { anthropic: "Anthropic", openai: "OpenAI" };

type Draft = Pick<Values, "llm_api_key" | "llm_provider" | "llm_model" | "llm_base_url">;
type TextKey = Exclude<keyof Draft, "llm_provider">;

/** A default is left empty, so that it follows the provider. */
function draftOf({ llm_provider, llm_model, llm_base_url, llm_defaults }: Settings): Draft {
  const model = llm_model === llm_defaults[llm_provider].model ? "" : llm_model;
  return { llm_api_key: "", llm_provider, llm_model: model, llm_base_url };
}

/** The model that reviews prompts. Its fields belong together, so they are saved together. */
export function Reviewer({ settings, onSaved }: SectionProps): JSX.Element {
  const [saving, save] = useSave(onSaved);
  const [edits, setEdits] = useState<Partial<Draft>>({});
  const [showsKey, setShowsKey] = useState(false);
  const stored = draftOf(settings);
  const draft = { ...stored, ...edits };
  const defaults = settings.llm_defaults[draft.llm_provider];
  const isEdited = JSON.stringify(draft) !== JSON.stringify(stored);
  const keyLock = lockOf(settings, "llm_api_key");
  const addressOf = ({ llm_base_url, llm_provider }: Draft): string =>
    llm_base_url || settings.llm_defaults[llm_provider].base_url;
  const moves =
    draft.llm_base_url !== stored.llm_base_url || addressOf(draft) !== addressOf(stored);
  const needsKey = moves && settings.llm_api_key_set && !keyLock;

  function field(key: TextKey, label: string, placeholder: string): InputHTMLAttributes {
    return {
      class: "input",
      "aria-label": label,
      placeholder,
      value: draft[key],
      autocomplete: "off",
      spellcheck: false,
      onInput: ({ currentTarget: { value } }) => setEdits((now) => ({ ...now, [key]: value })),
    };
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (!isEdited || !(await save(draft))) return;
    setEdits({});
    setShowsKey(false);
  }

  return (
    <Section
      title={words.title}
      lead={words.lead}
      saving={isEdited ? { error: saving.error } : saving}
    >
      <form onSubmit={(event) => void submit(event)}>
        <Row label={words.provider} lockedBy={lockOf(settings, "llm_provider")}>
          <Segmented
            label={words.provider}
            value={draft.llm_provider}
            choices={PROVIDERS.map((value) => ({ value, label: PROVIDER_NAMES[value] }))}
            onChange={(llm_provider) => setEdits((now) => ({ ...now, llm_provider }))}
          />
        </Row>
        <Row label={words.key} help={needsKey ? words.keyAgain : words.keyHelp} lockedBy={keyLock}>
          <input
            {...field("llm_api_key", words.key, settings.llm_api_key_hint || words.noKey)}
            type={showsKey ? "text" : "password"}
            required={needsKey}
          />
          {draft.llm_api_key !== "" && (
            <button type="button" class="button" onClick={() => setShowsKey(!showsKey)}>
              {showsKey ? words.hide : words.show}
            </button>
          )}
          {draft.llm_api_key === "" && settings.llm_api_key_set && (
            <button
              type="button"
              class="button"
              onClick={() => void save({ llm_api_key: ERASE_KEY })}
            >
              {words.clear}
            </button>
          )}
        </Row>
        <Row label={words.model} help={words.modelHelp} lockedBy={lockOf(settings, "llm_model")}>
          <input {...field("llm_model", words.model, defaults.model)} />
        </Row>
        <Row
          label={words.address}
          help={keyLock ? words.addressFixed : words.addressHelp}
          lockedBy={lockOf(settings, "llm_base_url")}
        >
          <input
            {...field("llm_base_url", words.address, defaults.base_url)}
            type="url"
            disabled={keyLock !== undefined}
          />
        </Row>
        <div class="settings-actions">
          <button class={isEdited ? "button primary" : "button"} aria-disabled={!isEdited}>
            {text.save}
          </button>
        </div>
      </form>
    </Section>
  );
}
