-- OpenClaw's gateway. Channels and session keys are on its spans alone.

-- name: channels
SELECT channel_name, count(DISTINCT span_id) AS messages,
  count(DISTINCT CASE WHEN failed = 1 OR "outcome" = 'error' THEN span_id END) AS errors
FROM :spans
WHERE item = 'openclaw.message.processed' AND channel_name IS NOT NULL
GROUP BY channel_name
ORDER BY messages DESC, channel_name;

-- name: providers
SELECT provider, count(DISTINCT span_id) AS span_count
FROM :spans
WHERE item = 'openclaw.model.usage' AND provider IS NOT NULL
GROUP BY provider
ORDER BY span_count DESC, provider;

-- name: velocity
SELECT :bucket AS at_ms, coalesce(channel_name, '') AS series, count(DISTINCT span_id) AS added
FROM :spans
WHERE item = 'openclaw.message.processed'
GROUP BY at_ms, series
ORDER BY series, at_ms;

-- name: incidents
-- kind is webhook, stuck or outcome.
SELECT listed.*, count(*) OVER () AS total
FROM (
  SELECT DISTINCT :span_row
  FROM :spans
  WHERE :kind = CASE WHEN item = 'openclaw.webhook.error' THEN 'webhook'
    WHEN item = 'openclaw.session.stuck' THEN 'stuck'
    WHEN item = 'openclaw.message.processed' AND "outcome" <> 'completed' THEN 'outcome' END
) AS listed
:newest_spans_first
LIMIT 20;

-- name: channel_costs
-- A call has the channel of the span that it was read from, else that of its session's spans.
SELECT channel_name, sum("calls") AS requests, sum(cost_nanos) / 1000000000.0 AS cost,
  sum(unpriced_calls) AS unpriced
FROM (
  SELECT is_call, "calls", cost_nanos, unpriced_calls,
    coalesce(max(named) OVER (PARTITION BY at_ms, "duration_ms"),
      max(CASE WHEN "session_id" IS NOT NULL THEN named END) OVER (PARTITION BY "session_id"),
      '') AS channel_name
  FROM (
    SELECT 1 AS is_call, CAST("ts" AS BIGINT) AS at_ms, "duration_ms", "session_id", "calls",
      cost_nanos, unpriced_calls, CAST(NULL AS VARCHAR) AS named
    FROM :calls
    UNION ALL
    SELECT 0 AS is_call, "ts", whole_ms, "session_id", 0 AS no_calls, 0 AS no_nanos,
      0 AS no_unpriced, channel_name
    FROM :spans WHERE channel_name IS NOT NULL
  ) AS both_kinds
) AS matched
WHERE is_call = 1
GROUP BY channel_name
ORDER BY cost DESC, channel_name;

-- name: sessions
-- One row for each session key, and one for each session whose spans name no key.
SELECT listed.*, count(*) OVER () AS total
FROM (
  SELECT list_key, max(session_key) AS session_key, max(channel_name) AS channel_name,
    substr(max(CAST(at_ms + 1000000000000000 AS VARCHAR) || called), 17) AS "session_id",
    nullif(count(DISTINCT message), 0) AS messages, count(DISTINCT failure) AS errors,
    sum(tokens) AS tokens, sum(nanos) / 1000000000.0 AS cost, sum(unpriced) AS unpriced,
    max(end_ms) AS at_ms, max(end_ms) - min(at_ms) AS "duration_ms"
  FROM (
    SELECT parts.*, coalesce(session_key,
      max(CASE WHEN "session_id" IS NOT NULL THEN session_key END) OVER (PARTITION BY "session_id"),
      "session_id") AS list_key
    FROM (
      SELECT "session_id", CAST(NULL AS VARCHAR) AS called, session_key, channel_name,
        CASE WHEN item = 'openclaw.message.processed' THEN span_id END AS message,
        CASE WHEN failed = 1 OR "outcome" = 'error' THEN span_id END AS failure, 0 AS tokens,
        0 AS nanos, 0 AS unpriced, "ts" AS at_ms, "ts" + whole_ms AS end_ms
      FROM :spans
      UNION ALL
      SELECT "session_id", "session_id" AS called, NULL AS no_key, NULL AS no_channel,
        NULL AS no_message, CASE WHEN "status" = 'error' THEN "call_id" END AS failure,
        prompt_tokens + "output_tokens" AS tokens, cost_nanos, unpriced_calls,
        CAST("ts" AS BIGINT) AS at_ms, CAST("ts" AS BIGINT) + coalesce("duration_ms", 0) AS end_ms
      FROM :calls
    ) AS parts
  ) AS keyed
  WHERE list_key IS NOT NULL
  GROUP BY list_key
) AS listed
WHERE instr(lower(concat(list_key, ' ', channel_name)), lower(:q)) > 0
ORDER BY at_ms DESC, list_key
LIMIT 10 OFFSET :skip;
