import type { ComponentChildren, JSX } from "preact";
import { Badge } from "../ui/Badge";
import { Icon } from "../ui/Icon";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Panel";
import { Prose } from "../ui/Prose";
import type { Saving, Settings, Values } from "./settings";
import { text } from "./text";

/** The variable that sets this key, if one does. */
export function lockOf(settings: Settings, key: keyof Values): string | undefined {
  return settings.env_overrides.includes(key) ? `TMA1_${key.toUpperCase()}` : undefined;
}

function Lock({ variable }: { variable: string }): JSX.Element {
  return (
    <Badge>
      <Icon name="lock" />
      {text.setBy(variable)}
    </Badge>
  );
}

interface RowProps {
  label: string;
  help?: string;
  /** Disables the controls, and says why. */
  lockedBy?: string;
  children: ComponentChildren;
}

export function Row({ label, help, lockedBy, children }: RowProps): JSX.Element {
  return (
    <div class="settings-row">
      <div>
        <div class="settings-label">
          {label}
          {lockedBy && <Lock variable={lockedBy} />}
        </div>
        {help && (
          <p class="muted">
            <Prose>{help}</Prose>
          </p>
        )}
      </div>
      <fieldset class="settings-controls" disabled={lockedBy !== undefined}>
        {children}
      </fieldset>
    </div>
  );
}

interface SectionProps {
  title: string;
  lead: string;
  saving?: Saving;
  lockedBy?: string;
  children: ComponentChildren;
}

/** A card of rows, which says how its last change went. */
export function Section(props: SectionProps): JSX.Element {
  const { title, lead, saving, lockedBy, children } = props;
  const outcome = (
    <>
      {lockedBy && <Lock variable={lockedBy} />}
      <span class="settings-saved tone-good" role="status">
        {saving?.saved && <Icon name="check" />}
        {saving?.saved && text.saved}
      </span>
    </>
  );
  return (
    <Card title={title} controls={outcome} padded>
      <p class="settings-lead muted">{lead}</p>
      <fieldset disabled={lockedBy !== undefined}>{children}</fieldset>
      {saving?.error !== undefined && (
        <Notice tone="error" title={text.notSaved}>
          {saving.error}
        </Notice>
      )}
    </Card>
  );
}
