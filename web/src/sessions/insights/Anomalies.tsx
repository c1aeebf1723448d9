import type { JSX } from "preact";
import { kindLabel } from "../../anomalies/findings";
import { adviceOf, evidenceOf } from "../../anomalies/wording";
import { getJson, urlOf } from "../../api/client";
import { useLoad, type Data } from "../../frame/useData";
import { Badge } from "../../ui/Badge";
import type { Anomaly } from "../api";
import { stepAt } from "../facts";
import { text } from "../text";
import { Section, type InsightProps } from "./Section";

/** A finding can be emitted several times, each with the time of the first. */
function keyOf({ session_id, kind, ts }: Anomaly): string {
  return `${session_id} ${kind} ${ts}`;
}

/** Newest first, each once. Without a session, the recent ones of all. */
export function useAnomalies(session_id?: string): Data<Anomaly[]> {
  const url = urlOf("/api/anomalies", { session_id, from: session_id && 0 });
  return useLoad(url, async (signal) => {
    const { anomalies } = await getJson<{ anomalies: Anomaly[] }>(url, signal);
    const keys = anomalies.map(keyOf);
    return anomalies.filter((anomaly, index) => keys.indexOf(keyOf(anomaly)) === index);
  });
}

export function Finding({ anomaly }: { anomaly: Anomaly }): JSX.Element {
  return (
    <>
      <Badge tone={anomaly.severity === "high" ? "error" : "warning"}>
        {kindLabel(anomaly.kind)}
      </Badge>
      <span class="one-line" title={evidenceOf(anomaly)}>
        {evidenceOf(anomaly)}
      </span>
    </>
  );
}

export function Anomalies({ story, jump }: InsightProps): JSX.Element | null {
  const { value, error } = useAnomalies(story.session.session_id);
  if (error === undefined && !value?.length) return null;
  return (
    <Section title={text.anomalies} note={error}>
      {value?.map((anomaly) => (
        <details key={keyOf(anomaly)}>
          <summary class="sessions-finding">
            <Finding anomaly={anomaly} />
          </summary>
          <p class="sessions-note">
            {evidenceOf(anomaly)} {adviceOf(anomaly)}
          </p>
          <button
            type="button"
            class="sessions-more"
            onClick={() => jump(stepAt(story.steps, Date.parse(anomaly.ts)))}
          >
            {text.showInTranscript}
          </button>
        </details>
      ))}
    </Section>
  );
}
