-- OpenClaw's gateway. Channels and session keys are on its spans alone, so a call belongs to the
-- channel and the key that the spans of its session name.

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
SELECT coalesce(channel_name, '') AS channel_name, sum(requests) AS requests,
  sum(nanos) / 1000000000.0 AS cost, sum(unpriced) AS unpriced
FROM :gateway_sessions
WHERE requests > 0 OR nanos > 0
GROUP BY coalesce(channel_name, '')
ORDER BY cost DESC, channel_name;

-- name: sessions
SELECT listed.*, count(*) OVER () AS total
FROM (
  SELECT coalesce(session_key, "session_id") AS list_key, max(session_key) AS session_key,
    max(CASE WHEN requests > 0 THEN "session_id" END) AS "session_id",
    max(channel_name) AS channel_name, sum(messages) AS messages, sum(tokens) AS tokens,
    sum(nanos) / 1000000000.0 AS cost, sum(unpriced) AS unpriced, sum(errors) AS errors,
    max(last_ms) AS at_ms, max(last_ms) - min(first_ms) AS "duration_ms"
  FROM :gateway_sessions
  WHERE coalesce(session_key, "session_id") IS NOT NULL
  GROUP BY list_key
) AS listed
WHERE instr(lower(concat(list_key, ' ', channel_name)), lower(:q)) > 0
ORDER BY at_ms DESC, list_key
LIMIT 10 OFFSET :skip;
