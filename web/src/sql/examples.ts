/** Statements to start from. They only fill the editor, and run on both engines. */

export const EXAMPLES = {
  models: `SELECT model, round(sum(cost_usd), 4) AS usd
FROM tma1_llm_calls
WHERE cost_usd > 0
GROUP BY model
ORDER BY usd DESC`,
  sessions: `SELECT title, round(cost_usd, 4) AS usd
FROM tma1_sessions
WHERE cost_usd > 0
ORDER BY usd DESC
LIMIT 20`,
  failures: `SELECT "command", count(*) AS failures
FROM tma1_tool_calls
WHERE outcome = 'failed' AND "command" <> ''
GROUP BY "command"
ORDER BY failures DESC
LIMIT 20`,
};

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function previewOf(table: string): string {
  return `SELECT * FROM ${quoted(table)} LIMIT 100`;
}
