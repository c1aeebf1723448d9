import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isImporting } from "../api/status";
import { common } from "../text/common";
import { agentLabel } from "../text/labels";
import { Blank } from "../ui/Blank";
import { Prose } from "../ui/Prose";
import { Select } from "../ui/Select";
import { isFiltered } from "./address";
import { ClearFilters } from "./FilterBar";
import type { PageProps } from "./page";
import { text } from "./text";

const SENDERS = ["otel", "claude_code", "codex", "openclaw"] as const;

/** What makes a sender export to this daemon. */
function snippetOf(sender: (typeof SENDERS)[number]): string {
  const endpoint = `${location.origin}/v1/otlp`;
  const variables = `OTEL_EXPORTER_OTLP_ENDPOINT=${endpoint}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf`;
  switch (sender) {
    case "otel":
      return variables;
    case "claude_code":
      return `CLAUDE_CODE_ENABLE_TELEMETRY=1\nOTEL_LOGS_EXPORTER=otlp\nOTEL_METRICS_EXPORTER=otlp\n${variables}`;
    case "codex":
      return `# ~/.codex/config.toml\n[otel]\nexporter = { otlp-http = { endpoint = "${endpoint}/v1/logs", protocol = "binary" } }`;
    case "openclaw":
      return `# needs the plugin @openclaw/diagnostics-otel\nopenclaw config set diagnostics.enabled true\nopenclaw config set diagnostics.otel.enabled true\nopenclaw config set diagnostics.otel.endpoint ${endpoint}`;
  }
}

function Exporters(): JSX.Element {
  const [sender, setSender] = useState<(typeof SENDERS)[number]>("otel");
  const choices = SENDERS.map((value) => ({
    value,
    label: value === "otel" ? text.empty.anySdk : agentLabel(value),
  }));
  return (
    <>
      <Select label={common.keys.agent} value={sender} choices={choices} onChange={setSender} />
      <pre>{snippetOf(sender)}</pre>
    </>
  );
}

function FirstSteps(): JSX.Element {
  return (
    <Blank title={text.empty.title}>
      <p>{text.empty.lead}</p>
      <div class="steps">
        <div>
          <h3>{text.empty.runTitle}</h3>
          <p>
            <Prose>{text.empty.run}</Prose>
          </p>
          <p>
            <Prose>{text.empty.demo}</Prose>
          </p>
        </div>
        <div>
          <h3>{text.empty.otlpTitle}</h3>
          <p>{text.empty.otlp}</p>
          <Exporters />
        </div>
      </div>
    </Blank>
  );
}

/** Says why a page has nothing to show, and what to do about it. */
export function NoData({ address, health, hasHistory }: PageProps): JSX.Element {
  if (isImporting(health)) {
    return (
      <Blank title={text.empty.importing}>
        <p>{text.empty.importingLead}</p>
      </Blank>
    );
  }
  if (!isFiltered(address) || hasHistory === false) return <FirstSteps />;
  return (
    <Blank title={text.empty.noMatch}>
      <p>{text.empty.noMatchLead}</p>
      <ClearFilters />
    </Blank>
  );
}
