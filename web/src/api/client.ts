/** Requests to the daemon that served the page. */

const TIMEOUT_MS = 60_000;

export interface Reply {
  status: number;
  /** Undefined when the body was not JSON. */
  body: unknown;
}

/** Rejects only when no reply arrives, or when `signal` aborts. */
export async function get(url: string, signal?: AbortSignal): Promise<Reply> {
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  try {
    const response = await fetch(url, { signal: request.signal, cache: "no-store" });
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
