-- Log records, and the conversations on spans.

-- name: of_trace
SELECT DISTINCT CAST("timestamp" AS BIGINT) / 1000 AS start_us, "severity_text" AS severity,
  substr(coalesce("body", ''), 1, 32768) AS content,
  json_get_string("log_attributes", '$."event.name"') AS event_name
FROM :logs_table
WHERE "trace_id" = :trace
ORDER BY start_us, content, event_name NULLS LAST
LIMIT 200;

-- name: search
-- The || '' keeps GreptimeDB from using its full-text index, which loses matches.
SELECT listed.*, count(*) OVER () AS total
FROM (
  SELECT DISTINCT "ts" AS at_ms, "trace_id", service,
    substr(item, greatest(instr(lower(item), lower(:q)) - 1000, 1), 2000) AS content
  FROM (:texts) AS texts
  WHERE :q <> '' AND matches_term(lower(item || ''), lower(:q))
) AS listed
ORDER BY at_ms DESC, content, "trace_id"
LIMIT 50 OFFSET :skip;

-- name: injections
-- Phrases that prompt injections often use, in the newest 500 texts.
SELECT at_ms, "trace_id", alert, content, count(*) OVER () AS total,
  CASE WHEN alert IN ('override', 'jailbreak', 'bypass') THEN 'high'
    WHEN alert = 'role_play' THEN 'low' ELSE 'medium' END AS severity
FROM (
  SELECT at_ms, "trace_id", substr(item, 1, 2000) AS content, CASE
    WHEN regexp_like(words, '(ignore|disregard|forget|override) ((all|any|the|your|of) )*(previous|prior|above|earlier|preceding|system) (instructions|prompts?|rules|directions)')
      THEN 'override'
    WHEN regexp_like(words, 'jailbr(eak|oken)|do anything now|dan mode|developer mode (enabled|activated)')
      THEN 'jailbreak'
    WHEN regexp_like(words, '(bypass|disable|ignore|circumvent|turn off) ((all|any|the|your) )*(safety|guardrails|content (filter|polic))')
      THEN 'bypass'
    WHEN regexp_like(words, '(reveal|show|print|repeat|output|tell|leak) (me )?(your|the) ((full|entire|hidden|initial|original) )*(system prompt|system message|hidden instructions|initial instructions)')
      THEN 'extraction'
    WHEN regexp_like(words, '</?system>|<[|]im_start[|]>system|<<sys>>|\[system\]|\[inst\]')
      THEN 'system_tag'
    WHEN regexp_like(words, 'you are (now|no longer) (a|an|the|in|bound) |from now on,? you (are|will)')
      THEN 'role_hijack'
    WHEN regexp_like(words, 'pretend (to be|you are|that you)|act as (if|though) you')
      THEN 'role_play'
    END AS alert
  FROM (
    SELECT at_ms, "trace_id", item, lower(item) AS words
    FROM (
      SELECT listed.*, row_number() OVER (ORDER BY at_ms DESC, item, "trace_id") AS place
      FROM (SELECT DISTINCT "ts" AS at_ms, "trace_id", item FROM (:texts) AS texts) AS listed
    ) AS ranked
    WHERE place <= 500
  ) AS bodies
) AS judged
WHERE alert IS NOT NULL
ORDER BY at_ms DESC, content
LIMIT 50;
