import { useEffect, useState } from "preact/hooks";
import { fetchUsage, type Report, type UsageQuery } from "../api/usage";
import { serial } from "../base/serial";
import { onRefresh } from "./refresh";

export interface Usage {
  /** While `loading`, the answer to an earlier query: read its own `query`. */
  report?: Report;
  /** With a report, its latest refresh failed. */
  error?: string;
  loading: boolean;
}

interface Answer {
  asked?: string;
  report?: Report;
  error?: string;
}

/** Runs the query now, when it changes, and on every refresh. */
export function useUsage(query: UsageQuery): Usage {
  const asked = JSON.stringify(query);
  const [answer, setAnswer] = useState<Answer>({});

  useEffect(() => {
    const requests = new AbortController();
    let report: Report | undefined;
    const load = serial(async () => {
      let error: string | undefined;
      try {
        report = await fetchUsage(JSON.parse(asked) as UsageQuery, requests.signal);
      } catch (failure) {
        error = failure instanceof Error ? failure.message : String(failure);
      }
      if (!requests.signal.aborted) setAnswer({ asked, report, error });
    });
    const unsubscribe = onRefresh(load);
    load();
    return () => {
      unsubscribe();
      requests.abort();
    };
  }, [asked]);

  const loading = answer.asked !== asked;
  return { report: answer.report, error: loading ? undefined : answer.error, loading };
}
