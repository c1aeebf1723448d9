import type { JSX } from "preact";
import { text as now } from "../now/text";
import { Notice } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { Segmented } from "../ui/Segmented";
import { lockOf, Row, Section } from "./Section";
import { modesOf, useSave, type SectionProps } from "./settings";
import { text } from "./text";

const words = text.rules;
const MODES = ["off", "notify", "inject"] as const;
const CHOICES = MODES.map((value) => ({ value, label: words.modes[value] }));
const NAMES: Partial<Record<string, string>> = now.findings;
const HELP: Partial<Record<string, string>> = words.help;

export function Rules({ settings, onSaved }: SectionProps): JSX.Element {
  const [saving, save] = useSave(onSaved);
  const modes = modesOf(`${settings.rules},${saving.pending?.rules ?? ""}`);
  return (
    <Section
      title={words.title}
      lead={words.lead}
      saving={saving}
      lockedBy={lockOf(settings, "rules")}
    >
      {settings.injection_disabled && (
        <Notice tone="warning">
          <Prose>{words.disabled}</Prose>
        </Notice>
      )}
      {[...modes].map(([rule, mode]) => (
        <Row key={rule} label={NAMES[rule] ?? rule} help={HELP[rule]}>
          <Segmented
            label={NAMES[rule] ?? rule}
            value={mode}
            choices={CHOICES}
            onChange={(chosen) => void save({ rules: `${rule}=${chosen}` })}
          />
        </Row>
      ))}
    </Section>
  );
}
