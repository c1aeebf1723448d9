import { getJson, urlOf } from "../../api/client";
import { useLoad, type Data } from "../../frame/useData";
import type { Anomaly } from "../api";

/** Newest first. Without a session, the recent ones of all. */
export function useAnomalies(session_id?: string): Data<Anomaly[]> {
  const url = urlOf("/api/anomalies", { session_id, from: session_id && 0 });
  return useLoad(url, async (signal) => {
    return (await getJson<{ anomalies: Anomaly[] }>(url, signal)).anomalies;
  });
}
