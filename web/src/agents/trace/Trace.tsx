import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useData, useLoad } from "../../frame/useData";
import { formatClockSeconds } from "../../text/format";
import { Loaded } from "../../ui/Loaded";
import { Segmented } from "../../ui/Segmented";
import { labelled } from "../columns";
import { fetchRows, sumAt, textAt, type Answer } from "../query";
import { text } from "../text";
import { messagesOf, roleOfEvent, type Message } from "./messages";
import { Waterfall } from "./Waterfall";

const PARTS = ["waterfall", "conversation", "logs"] as const;
const hasNoRows = ({ rows }: Answer): boolean => rows.length === 0;

interface TraceProps {
  id: string;
}

/** From the trace's logs, else from its last span that holds messages. */
async function fetchConversation(trace: string, signal: AbortSignal): Promise<Message[]> {
  const logs = await fetchRows("logs/of_trace", { trace }, signal);
  const logged = logs.rows.flatMap((row) =>
    messagesOf(textAt(row, "content"), roleOfEvent(textAt(row, "event_name"))),
  );
  if (logged.length > 0) return logged;
  const [span] = (await fetchRows("spans/messages", { trace }, signal)).rows;
  const asked = messagesOf(textAt(span, "asked"), "user");
  return [...asked, ...messagesOf(textAt(span, "answered"), "assistant")];
}

function Spans({ id }: TraceProps): JSX.Element {
  const data = useData<Answer>("/api/panels/spans/waterfall", { parameters: { trace: id } });
  return (
    <Loaded data={data} isEmpty={hasNoRows} empty={text.trace.noSpans}>
      {({ rows }) => <Waterfall trace={id} spans={rows} />}
    </Loaded>
  );
}

function Conversation({ id }: TraceProps): JSX.Element {
  const data = useLoad(id, (signal) => fetchConversation(id, signal));
  return (
    <Loaded data={data} empty={text.trace.noMessages}>
      {(messages) => (
        <ul class="agents-lines" aria-label={text.trace.conversation}>
          {messages.map(({ role, content }, index) => (
            <li key={index}>
              <bdi class={role === "user" ? "tone-accent" : "muted"}>
                {labelled(text.roles, role)}
              </bdi>
              <p dir="auto">{content}</p>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function Logs({ id }: TraceProps): JSX.Element {
  const data = useData<Answer>("/api/panels/logs/of_trace", { parameters: { trace: id } });
  return (
    <Loaded data={data} isEmpty={hasNoRows} empty={text.trace.noLogs}>
      {({ rows }) => (
        <ul class="agents-lines" aria-label={text.trace.logs}>
          {rows.map((row, index) => (
            <li key={index}>
              <span class="muted">
                {formatClockSeconds(sumAt(row, "start_us") / 1000)} {row.severity}
              </span>
              <pre class="agents-text">{textAt(row, "content") || row.event_name}</pre>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

export function Trace({ id }: TraceProps): JSX.Element {
  const [part, setPart] = useState<(typeof PARTS)[number]>("waterfall");
  const Part = { waterfall: Spans, conversation: Conversation, logs: Logs }[part];
  return (
    <div class="agents-trace">
      <Segmented
        label={text.columns.trace}
        value={part}
        choices={PARTS.map((value) => ({ value, label: text.trace[value] }))}
        onChange={setPart}
      />
      <Part id={id} />
    </div>
  );
}
