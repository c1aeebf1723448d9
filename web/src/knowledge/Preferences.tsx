/** The tab of Settings that belongs to this area. */
import type { JSX } from "preact";
import { lockOf, Row, Section } from "../settings/Section";
import { modesOf, useSave, type SectionProps } from "../settings/settings";
import { Loaded } from "../ui/Loaded";
import { Segmented } from "../ui/Segmented";
import { useOperation } from "./operations";
import { Action, wordOf } from "./parts";
import { text } from "./text";

const words = text.settings;
const BUDGETS = [500, 1000, 1500, 3000];

function choicesOf(...values: string[]): { value: string; label: string }[] {
  return values.map((value) => ({ value, label: wordOf(value) }));
}

function Features({ settings, onSaved }: SectionProps): JSX.Element {
  const [saving, save] = useSave(onSaved);
  const labels: Partial<Record<string, string>> = words.features;
  return (
    <Section
      title={words.title}
      lead={words.lead}
      saving={saving}
      lockedBy={lockOf(settings, "knowledge")}
    >
      {[...modesOf(`${settings.knowledge},${saving.pending?.knowledge ?? ""}`)].map(
        ([name, value]) => (
          <Row key={name} label={labels[name] ?? name}>
            <Segmented
              label={labels[name] ?? name}
              value={value}
              choices={choicesOf("off", "on")}
              onChange={(chosen) => void save({ knowledge: `${name}=${chosen}` })}
            />
          </Row>
        ),
      )}
    </Section>
  );
}

function Briefing({ settings, onSaved }: SectionProps): JSX.Element {
  const [saving, save] = useSave(onSaved);
  const { briefing_tokens, briefing_order } = { ...settings, ...saving.pending };
  const budgets = [...new Set([...BUDGETS, briefing_tokens])].sort((a, b) => a - b).map(String);
  return (
    <Section title={words.features.briefing} lead={words.briefingLead} saving={saving}>
      <Row label={words.budget} lockedBy={lockOf(settings, "briefing_tokens")}>
        <Segmented
          label={words.budget}
          value={String(briefing_tokens)}
          choices={choicesOf(...budgets)}
          onChange={(chosen) => void save({ briefing_tokens: Number(chosen) })}
        />
      </Row>
      <Row label={words.order} help={words.orderHelp} lockedBy={lockOf(settings, "briefing_order")}>
        <Segmented
          label={words.order}
          value={briefing_order}
          choices={choicesOf("off", "auto", "on")}
          onChange={(chosen) => void save({ briefing_order: chosen })}
        />
      </Row>
    </Section>
  );
}

interface EmbeddingStatus {
  model?: string;
  items: number;
  embedded: number;
  backlog_error?: string;
}

function Embeddings(): JSX.Element {
  return (
    <Section title={words.vectors} lead={words.vectorsLead}>
      <Loaded data={useOperation<EmbeddingStatus>("embedding_status")}>
        {({ model, items, embedded, backlog_error }) =>
          model ? (
            <Row label={model} help={backlog_error ?? text.overview.of(embedded, items)}>
              <Action label={words.reembed} operation="reembed" parameters={{}} />
            </Row>
          ) : (
            <Row label={text.words.off} help={words.noVectors}>
              {null}
            </Row>
          )
        }
      </Loaded>
    </Section>
  );
}

export function KnowledgePreferences(props: SectionProps): JSX.Element {
  const isOn = modesOf(props.settings.knowledge).get("knowledge") === "on";
  return (
    <div class="settings">
      <div>
        <Features {...props} />
      </div>
      <div>
        <Briefing {...props} />
        {isOn && <Embeddings />}
      </div>
    </div>
  );
}
