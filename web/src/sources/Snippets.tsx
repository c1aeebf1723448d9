/** How to switch on each sender's OpenTelemetry export, as in docs/reference/otlp.md. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CopyButton } from "../ui/CopyButton";
import { Card } from "../ui/Panel";
import { Prose } from "../ui/Prose";
import { Select } from "../ui/Select";
import { text } from "./text";

const SENDERS = ["claude_code", "codex", "openclaw", "sdk"] as const;
type Sender = (typeof SENDERS)[number];

const NAMES = {
  claude_code: "Claude Code",
  codex: "Codex",
  openclaw: "OpenClaw",
  sdk: text.anySdk,
};

function snippetOf(sender: Sender, origin: string): string {
  const endpoint = `${origin}/v1/otlp`;
  const protocol = "http/protobuf";
  const exporter = (signal: string): string =>
    `{ otlp-http = { endpoint = "${endpoint}/v1/${signal}", protocol = "binary" } }`;
  switch (sender) {
    case "claude_code": {
      const env = {
        CLAUDE_CODE_ENABLE_TELEMETRY: "1",
        CLAUDE_CODE_ENHANCED_TELEMETRY_BETA: "1",
        OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
        OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
        OTEL_LOGS_EXPORTER: "otlp",
        OTEL_METRICS_EXPORTER: "otlp",
        OTEL_TRACES_EXPORTER: "otlp",
      };
      return JSON.stringify({ env }, null, 2);
    }
    case "codex":
      return [
        "[otel]",
        `exporter = ${exporter("logs")}`,
        `metrics_exporter = ${exporter("metrics")}`,
        `trace_exporter = ${exporter("traces")}`,
      ].join("\n");
    case "openclaw": {
      const otel = { enabled: true, endpoint, protocol, traces: true, metrics: true };
      return JSON.stringify({ diagnostics: { enabled: true, otel } }, null, 2);
    }
    case "sdk":
      return [
        `export OTEL_EXPORTER_OTLP_ENDPOINT=${endpoint}`,
        `export OTEL_EXPORTER_OTLP_PROTOCOL=${protocol}`,
      ].join("\n");
  }
}

export function Snippets(): JSX.Element {
  const [sender, setSender] = useState<Sender>("claude_code");
  const snippet = snippetOf(sender, location.origin);
  const controls = (
    <>
      <Select
        label={text.sender}
        value={sender}
        choices={SENDERS.map((value) => ({ value, label: NAMES[value] }))}
        onChange={setSender}
      />
      <CopyButton key={sender} value={snippet} />
    </>
  );
  return (
    <Card title={text.export} note={text.exportNote} controls={controls} padded>
      <p class="sources-lead">
        <Prose>{text.snippets[sender]}</Prose>
      </p>
      <pre class="sources-code">{snippet}</pre>
    </Card>
  );
}
