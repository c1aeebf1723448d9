import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useData } from "../../frame/useData";
import { formatDuration } from "../../text/format";
import { Loaded } from "../../ui/Loaded";
import { sumAt, textAt, type Answer, type Row } from "../query";
import { text } from "../text";
import { stepsOf, type Step } from "./tree";

const INDENT_PX = 12;
const DEEPEST_INDENT = 10;
/** The row of the waterfall already shows these. */
const SHOWN_COLUMNS = ["timestamp", "timestamp_end", "duration_nano", "span_name", "trace_id"];

function colourOf(span: Row): string {
  if (span.failed) return "var(--error)";
  if (span.tool) return "var(--series-2)";
  return span.model_name ? "var(--series-1)" : "var(--series-rest)";
}

function attributesOf(span: object): [string, string][] {
  const written = Object.entries(span).map(([name, value]: [string, unknown]): [string, string] => [
    name.replace(/^span_attributes\./, "").replace(/^resource_attributes/, "resource"),
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return written
    .filter(([name, value]) => !SHOWN_COLUMNS.includes(name) && !["", "null", "[]"].includes(value))
    .sort(([a], [b]) => a.localeCompare(b));
}

function Attributes({ trace, span }: { trace: string; span: string }): JSX.Element {
  const parameters = { trace, span };
  const data = useData<Answer>("/api/panels/spans/attributes", { parameters, live: false });
  return (
    <Loaded data={data}>
      {({ rows }) => (
        <dl class="agents-attributes">
          {attributesOf(rows[0] ?? {}).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </Loaded>
  );
}

interface StepRowProps {
  trace: string;
  step: Step;
  lengthMs: number;
}

function StepRow({ trace, step: { span, depth, startMs }, lengthMs }: StepRowProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const duration = sumAt(span, "duration_ms");
  const percent = (ms: number): string => `${lengthMs > 0 ? (100 * ms) / lengthMs : 0}%`;
  const name = textAt(span, "item");
  const subject = textAt(span, "tool") || textAt(span, "model_name");
  return (
    <li>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span
          class="one-line"
          title={name}
          style={{ paddingLeft: Math.min(depth, DEEPEST_INDENT) * INDENT_PX }}
        >
          <bdi>{name}</bdi> {!name.includes(subject) && <bdi class="muted">{subject}</bdi>}{" "}
          {span.failed === 1 && <span class="tone-error">{text.states.error}</span>}
        </span>
        <span class="agents-track">
          <span
            style={{ left: percent(startMs), width: percent(duration), background: colourOf(span) }}
          />
        </span>
        <span class="amount">{formatDuration(duration)}</span>
      </button>
      {isOpen && <Attributes trace={trace} span={textAt(span, "span_id")} />}
    </li>
  );
}

export function Waterfall({ trace, spans }: { trace: string; spans: Row[] }): JSX.Element {
  const steps = stepsOf(spans);
  const lengthMs = Math.max(...steps.map((step) => step.startMs + sumAt(step.span, "duration_ms")));
  const total = sumAt(spans[0], "total");
  return (
    <>
      <ul class="agents-waterfall" aria-label={text.trace.waterfall}>
        {steps.map((step) => (
          <StepRow key={textAt(step.span, "span_id")} {...{ trace, step, lengthMs }} />
        ))}
      </ul>
      {total > spans.length && <p class="muted">{text.shownOf(spans.length, total)}</p>}
    </>
  );
}
