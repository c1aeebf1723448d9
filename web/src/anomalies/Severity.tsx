import type { JSX } from "preact";
import { oneOf } from "../base/choices";
import { Badge } from "../ui/Badge";
import { text } from "./text";

export const SEVERITIES = ["high", "medium", "low"] as const;
const TONES = { high: "error", medium: "warning", low: "neutral" } as const;

export function SeverityBadge({ severity }: { severity: string }): JSX.Element {
  const known = oneOf(SEVERITIES, severity);
  return <Badge tone={known && TONES[known]}>{known ? text.severities[known] : severity}</Badge>;
}
