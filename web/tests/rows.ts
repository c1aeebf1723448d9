import type { Report, Row, UsageQuery } from "../src/api/usage";
import { NO_FIGURES } from "../src/usage/figures";

/** One call, with whatever a test cares about. */
export function row(fields: Partial<Row>): Row {
  return { ...NO_FIGURES, calls: 1, ...fields };
}

export function report(query: UsageQuery, rows: Row[]): Report {
  return { query, rows, total: NO_FIGURES };
}
