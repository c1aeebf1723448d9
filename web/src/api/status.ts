/** GET /status. */
import { failureOf, get } from "./client";

export interface Status {
  version: string;
  data_dir: string;
  engine: string;
  warnings: string[];
  /** Set by `tma1 demo`. */
  demo?: boolean;
  /** While the store's program is fetched. The total is 0 when it is not known. */
  download?: { bytes: number; total_bytes: number };
  ingest: {
    files_total: number;
    /** Files whose text is not yet indexed. */
    files_pending: number;
    /** Files whose calls are not yet counted. */
    numbers_pending: number;
    queued_rows: number;
  };
}

export type Health =
  | { state: "connecting" | "unreachable" | "signedOut"; status?: undefined }
  | { state: "ready"; status: Status }
  | { state: "storeDown"; status: Status; cause: string };

function isStatus(body: unknown): body is Status {
  return typeof body === "object" && body !== null && "ingest" in body && "warnings" in body;
}

/** Never rejects. */
export async function fetchHealth(): Promise<Health> {
  const reply = await get("/status").catch(() => undefined);
  if (reply?.status === 401) return { state: "signedOut" };
  if (!reply || !isStatus(reply.body)) return { state: "unreachable" };
  if (reply.status === 200) return { state: "ready", status: reply.body };
  return { state: "storeDown", status: reply.body, cause: failureOf(reply) };
}

/** Whether calls that are on disk are still missing from the totals. */
export function isImporting(health: Health): boolean {
  return (health.status?.ingest.numbers_pending ?? 0) > 0;
}
