import { fetchUsage, type Report, type UsageQuery } from "../api/usage";
import { useLoad, type Data } from "../frame/useData";

/** While loading, the report answers an earlier query: read its own `query`. */
export function useUsage(query: UsageQuery): Data<Report> {
  return useLoad(JSON.stringify(query), (signal) => fetchUsage(query, signal));
}
