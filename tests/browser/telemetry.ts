/** Sends recorded OTLP, and the made-up telemetry of tests/fixtures/panels. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { FIXTURES, type Daemon } from "./daemon";

const START_SECONDS = Date.UTC(2026, 10, 20, 12) / 1000;
const CUMULATIVE = 2;

type Values = Record<string, string | number | string[]>;

interface Sent {
  spans: {
    name: string;
    trace: string;
    id: string;
    parent?: string;
    at: number;
    seconds: number;
    error?: string;
    attributes: Values;
  }[];
  logs: { trace: string; at: number; body: string }[];
  metrics: { name: string; unit: string; labels: Values; points: [number, number, number?][] }[];
}

function nanos(at: number): string {
  return `${(START_SECONDS + at) * 1000}000000`;
}

function valueOf(value: Values[string]): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(valueOf) } };
  return typeof value === "string" ? { stringValue: value } : { intValue: value };
}

function attributesOf(values: Values): object[] {
  return Object.entries(values).map(([key, value]) => ({ key, value: valueOf(value) }));
}

function spanOf(span: Sent["spans"][number]): object {
  return {
    name: span.name,
    traceId: span.trace.repeat(16),
    spanId: span.id.repeat(8),
    parentSpanId: span.parent?.repeat(8),
    startTimeUnixNano: nanos(span.at),
    endTimeUnixNano: nanos(span.at + span.seconds),
    status: span.error && { code: 2, message: span.error },
    attributes: attributesOf(span.attributes),
  };
}

function logOf({ trace, at, body }: Sent["logs"][number]): object {
  return { traceId: trace.repeat(16), timeUnixNano: nanos(at), body: valueOf(body) };
}

function metricOf({ name, unit, labels, points }: Sent["metrics"][number]): object {
  const dataPoints = points.map(([at, value, count]) => ({
    attributes: attributesOf(labels),
    startTimeUnixNano: nanos(0),
    timeUnixNano: nanos(at),
    ...(count === undefined ? { asDouble: value } : { sum: value, count, bucketCounts: [count] }),
  }));
  const data = { aggregationTemporality: CUMULATIVE, dataPoints };
  const isHistogram = points[0]?.[2] !== undefined;
  return {
    name,
    unit,
    ...(isHistogram ? { histogram: data } : { sum: { ...data, isMonotonic: true } }),
  };
}

export async function post(
  daemon: Daemon,
  target: string,
  body: string | Uint8Array,
): Promise<string> {
  const type = typeof body === "string" ? "application/json" : "application/x-protobuf";
  const sent = { method: "POST", headers: { "Content-Type": type }, body: body as BodyInit };
  const reply = await fetch(daemon.origin + target, sent);
  const text = await reply.text();
  assert.equal(reply.status, 200, text);
  return text;
}

export async function sendMadeUp(daemon: Daemon): Promise<void> {
  const file = readFileSync(path.join(FIXTURES, "panels/telemetry.json"), "utf8");
  for (const [service, sent] of Object.entries(JSON.parse(file) as Record<string, Sent>)) {
    const resource = { attributes: attributesOf({ "service.name": service }) };
    const signals = [
      ["traces", "Spans", { spans: sent.spans.map(spanOf) }],
      ["logs", "Logs", { logRecords: sent.logs.map(logOf) }],
      ["metrics", "Metrics", { metrics: sent.metrics.map(metricOf) }],
    ] as const;
    for (const [signal, kind, items] of signals) {
      const body = { [`resource${kind}`]: [{ resource, [`scope${kind}`]: [items] }] };
      await post(daemon, `/v1/${signal}`, JSON.stringify(body));
    }
  }
}

/** For a recording whose bodies are not compressed. */
export async function sendRecorded(daemon: Daemon, agent: string): Promise<void> {
  const folder = path.join(FIXTURES, agent, "otlp");
  for (const name of readdirSync(folder).sort()) {
    const [, signal, format] = /^\d+-(\w+)\.(pb|json)$/.exec(name) ?? [];
    if (!signal) continue;
    const bytes = readFileSync(path.join(folder, name));
    await post(daemon, `/v1/${signal}`, format === "json" ? bytes.toString() : bytes);
  }
}
