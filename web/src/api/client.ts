/** Requests to the daemon that served the page. */
import { keyHeaders } from "./key";

const TIMEOUT_MS = 90_000;

export interface Reply {
  status: number;
  /** Undefined when the body was not JSON. */
  body: unknown;
}

/** Rejects only when no reply arrives, or when `signal` aborts. */
export function get(url: string, signal?: AbortSignal): Promise<Reply> {
  return send(url, {}, signal);
}

async function send(url: string, options: RequestInit, signal?: AbortSignal): Promise<Reply> {
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  try {
    const headers = { "Content-Type": "application/json", ...keyHeaders() };
    const response = await fetch(url, {
      ...options,
      headers,
      signal: request.signal,
      cache: "no-store",
    });
    return { status: response.status, body: parseJson(await response.text()) };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** The daemon's own words for a failure, else the status. */
export function failureOf({ status, body }: Reply): string {
  if (typeof body === "object" && body !== null && "error" in body) return String(body.error);
  return `HTTP ${status}`;
}

/** One that is undefined or empty is left out. */
export type Parameters = Readonly<Record<string, string | number | undefined>>;

export function urlOf(path: string, parameters: Parameters = {}): string {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${query.toString()}` : path;
}

function bodyOf(reply: Reply): unknown {
  if (reply.status >= 300 || reply.body === undefined) throw new Error(failureOf(reply));
  return reply.body;
}

/** Rejects with the daemon's own words for a failure. The reply's type is taken on trust. */
export async function getJson<T>(url: string, signal?: AbortSignal): Promise<T> {
  return bodyOf(await get(url, signal)) as T;
}

export function postJson<T>(url: string, body: unknown, signal?: AbortSignal): Promise<T> {
  return postJsonText(url, JSON.stringify(body), signal);
}

/** For what is JSON already, such as a file. */
export async function postJsonText<T>(url: string, body: string, signal?: AbortSignal): Promise<T> {
  return bodyOf(await send(url, { method: "POST", body }, signal)) as T;
}

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}
