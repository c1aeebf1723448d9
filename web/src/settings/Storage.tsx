import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Health } from "../api/status";
import { text as frame } from "../frame/text";
import { formatDateTime } from "../text/format";
import { Badge } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { Select } from "../ui/Select";
import { lockOf, Row, Section } from "./Section";
import { useSave, type Save, type SectionProps, type Settings } from "./settings";
import { text } from "./text";
import { formatTtl, parseTtl, TTL_UNITS, ttlMs, type Ttl } from "./ttl";

const words = text.storage;
const LOG_LEVELS = ["debug", "info", "warn", "error"];
const CONCURRENCIES = Array.from({ length: 32 }, (_, index) => String(index + 1));

function plainChoices(values: string[]): { value: string; label: string }[] {
  return values.map((value) => ({ value, label: value }));
}

interface ShortenProps {
  ttl: Ttl;
  onAnswer: (confirmed: boolean) => void;
}

function ShortenDialog({ ttl, onAnswer }: ShortenProps): JSX.Element {
  const cutoff = formatDateTime(Math.max(0, Date.now() - ttlMs(ttl)));
  return (
    <Dialog title={words.shorten.title} onClose={() => onAnswer(false)}>
      <div class="settings-question">
        <p>{words.shorten.deleted(cutoff)}</p>
        <p class="muted">{words.shorten.kept}</p>
        <div class="settings-actions">
          <button type="button" class="button" onClick={() => onAnswer(false)}>
            {words.shorten.cancel}
          </button>
          <button type="button" class="button settings-danger" onClick={() => onAnswer(true)}>
            {words.shorten.confirm}
          </button>
        </div>
      </div>
    </Dialog>
  );
}

function TtlRow({ settings, save }: { settings: Settings; save: Save }): JSX.Element {
  const stored = parseTtl(settings.data_ttl);
  const [ttl, setTtl] = useState(stored);
  const [asks, setAsks] = useState(false);
  const isEdited = formatTtl(ttl) !== formatTtl(stored);

  function answer(confirmed: boolean): void {
    setAsks(false);
    if (confirmed) void save({ data_ttl: formatTtl(ttl) });
    else setTtl(stored);
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (ttlMs(ttl) < ttlMs(stored) && !settings.store_is_shared) setAsks(true);
    else if (isEdited) answer(true);
  }

  return (
    <form onSubmit={submit}>
      <Row
        label={words.ttl}
        help={settings.store_is_shared ? words.ttlShared : words.ttlHelp}
        lockedBy={lockOf(settings, "data_ttl")}
      >
        {ttl.unit !== "forever" && (
          <input
            class="input"
            type="number"
            aria-label={words.ttl}
            min={1}
            required
            value={ttl.amount}
            onInput={(event) => setTtl({ ...ttl, amount: event.currentTarget.value })}
          />
        )}
        <Select
          label={words.unit}
          value={ttl.unit}
          choices={TTL_UNITS.map((value) => ({ value, label: words.units[value] }))}
          onChange={(unit) => setTtl({ ...ttl, unit })}
        />
        <button class={isEdited ? "button primary" : "button"} aria-disabled={!isEdited}>
          {text.save}
        </button>
      </Row>
      {asks && <ShortenDialog ttl={ttl} onAnswer={answer} />}
    </form>
  );
}

export function Storage(props: SectionProps & { health: Health }): JSX.Element {
  const { settings, health } = props;
  const { status } = health;
  const [saving, save] = useSave(props.onSaved);
  const shown = { ...settings, ...saving.pending };
  return (
    <Section title={words.title} lead={words.lead} saving={saving}>
      <Row
        label={words.database}
        help={
          status && `${frame.health.details(status.version, status.engine)} · ${status.data_dir}`
        }
      >
        <Badge tone={health.state === "ready" ? "good" : "error"}>
          {frame.health[health.state]}
        </Badge>
      </Row>
      <TtlRow settings={settings} save={save} />
      <Row
        label={words.concurrency}
        help={words.concurrencyHelp}
        lockedBy={lockOf(settings, "query_concurrency")}
      >
        <Select
          label={words.concurrency}
          value={String(shown.query_concurrency)}
          choices={plainChoices(CONCURRENCIES)}
          onChange={(chosen) => void save({ query_concurrency: Number(chosen) })}
        />
      </Row>
      <Row label={words.logLevel} lockedBy={lockOf(settings, "log_level")}>
        <Select
          label={words.logLevel}
          value={shown.log_level}
          choices={plainChoices(LOG_LEVELS)}
          onChange={(log_level) => void save({ log_level })}
        />
      </Row>
    </Section>
  );
}
