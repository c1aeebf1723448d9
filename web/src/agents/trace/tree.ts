/** The spans of a trace in the order of a waterfall. */
import { sumAt, textAt, type Row } from "../query";

export interface Step {
  span: Row;
  depth: number;
  /** Milliseconds since the trace began. */
  startMs: number;
}

/** Parents come before their children. A span whose parent is not there, or is its own descendant, is a root. */
export function stepsOf(spans: readonly Row[]): Step[] {
  const children = new Map<string, Row[]>(spans.map((span) => [textAt(span, "span_id"), []]));
  const roots = spans.filter((span) => !children.has(textAt(span, "parent_id")));
  for (const span of spans) children.get(textAt(span, "parent_id"))?.push(span);
  const firstUs = spans.reduce((us, span) => Math.min(us, sumAt(span, "start_us")), Infinity);

  const steps = new Map<Row, Step>();
  function visit(span: Row, depth: number): void {
    if (steps.has(span)) return;
    steps.set(span, { span, depth, startMs: (sumAt(span, "start_us") - firstUs) / 1000 });
    for (const child of children.get(textAt(span, "span_id")) ?? []) visit(child, depth + 1);
  }
  for (const span of [...roots, ...spans]) visit(span, 0);
  return [...steps.values()];
}
