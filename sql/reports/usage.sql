-- The usage report. Numbers come from the quarter-hour rollup, as filter.sql gives it.

-- name: sums
SELECT sum("calls") AS calls_sum, sum("input_tokens") AS input_sum,
  sum("output_tokens") AS output_sum, sum("reasoning_tokens") AS reasoning_sum,
  sum("cache_read_tokens") AS cache_read_sum, sum("cache_write_tokens") AS cache_write_sum,
  sum("cost_nanos") AS cost_sum, sum("unpriced_calls") AS unpriced_sum,
  sum("uncounted_calls") AS uncounted_sum, :keys
FROM :source
WHERE true :conditions
GROUP BY :groups;

-- name: single_calls
-- The rollup's columns, with "agent_id" and "purpose". A call's row does not say whether a total
-- of its session has since covered its missing counts, so the number of uncounted calls is the
-- rollup's: the second part gives them to the main conversation, and the third takes back those
-- that the first gave to others.
(SELECT "ts", "agent_source", coalesce("session_id", '') AS "session_id",
  coalesce("model", '') AS "model", coalesce("project_root", '') AS "project_root",
  coalesce("branch", '') AS "branch", coalesce("host", '') AS "host",
  coalesce("user", '') AS "user", coalesce("agent_id", '') AS "agent_id", "purpose",
  "calls", "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens",
  "cache_write_tokens", CAST(round(coalesce("cost_usd", 0) * 1000000000) AS BIGINT) AS "cost_nanos",
  CASE WHEN "cost_usd" IS NULL THEN 1 ELSE 0 END AS "unpriced_calls",
  CASE WHEN "cost_source" <> 'priced' AND ("input_tokens" IS NULL OR "output_tokens" IS NULL)
    AND ("purpose" <> 'main' OR "agent_id" <> '') THEN 1 ELSE 0 END AS "uncounted_calls"
FROM tma1_llm_calls
WHERE "status" IN ('ok', 'incomplete') :range
UNION ALL
SELECT "ts", "agent_source", "session_id", "model", "project_root", "branch", "host", "user",
  '' AS main_id, 'main' AS main_purpose, 0 AS no_calls, 0 AS no_input, 0 AS no_output,
  0 AS no_reasoning, 0 AS no_reads, 0 AS no_writes, 0 AS no_cost, 0 AS no_unpriced,
  "uncounted_calls"
FROM :rollup
WHERE "uncounted_calls" > 0 :range
UNION ALL
SELECT "ts", "agent_source", coalesce("session_id", '') AS its_session,
  coalesce("model", '') AS its_model, coalesce("project_root", '') AS its_root,
  coalesce("branch", '') AS its_branch, coalesce("host", '') AS its_host,
  coalesce("user", '') AS its_user, '' AS main_id, 'main' AS main_purpose, 0 AS no_calls,
  0 AS no_input, 0 AS no_output, 0 AS no_reasoning, 0 AS no_reads, 0 AS no_writes, 0 AS no_cost,
  0 AS no_unpriced, -1 AS taken_back
FROM tma1_llm_calls
WHERE "cost_source" <> 'priced' AND ("input_tokens" IS NULL OR "output_tokens" IS NULL)
  AND ("purpose" <> 'main' OR "agent_id" <> '') AND "status" IN ('ok', 'incomplete') :range
) AS single_calls;

-- name: unpriced_models
SELECT "model", count(*) AS row_count
FROM :source
WHERE "unpriced_calls" > coalesce("uncounted_calls", 0) :conditions
GROUP BY "model"
ORDER BY "model";

-- name: titles
SELECT "session_id", "title"
FROM tma1_sessions
WHERE "title" <> '' :conditions
ORDER BY "ts", "agent_source";

-- name: subagent_types
SELECT "agent_id", max("agent_type") AS its_type
FROM tma1_hook_events
WHERE "session_id" IN (:sessions) AND "agent_id" <> '' AND "agent_type" <> ''
GROUP BY "agent_id";

-- name: subagent_tasks
-- Latest first, so that each one's first text is taken last. Agents open their own with a tag.
SELECT "agent_id", substr("content", 1, 200) AS opening
FROM tma1_messages
WHERE "session_id" IN (:sessions) AND "agent_id" <> '' AND "message_type" = 'user'
  AND "content" NOT LIKE '<%' AND "content" NOT LIKE '# AGENTS.md%'
ORDER BY "ts" DESC, opening;

-- name: sessions_with_subagents
SELECT "session_id" FROM tma1_llm_calls WHERE "agent_id" <> '' :conditions;

-- name: slot
-- An instant that stands for all rows of one local hour or day, so that the store returns few.
-- Outside the stretches it is the row's own time. Either way the caller finds its local date.
-- GreptimeDB compares a timestamp with a number only in WHERE, hence the casts.
CASE WHEN CAST("ts" AS BIGINT) >= :end THEN CAST("ts" AS BIGINT) :stretches
ELSE CAST("ts" AS BIGINT) END AS slot;

-- name: slot_stretch
-- A stretch with one UTC offset, whose first whole hour or day begins at :edge. Latest first.
WHEN CAST("ts" AS BIGINT) >= :edge THEN :edge + (CAST("ts" AS BIGINT) - :edge) / :width * :width
WHEN CAST("ts" AS BIGINT) >= :start THEN :start;

-- name: slot_name
slot;

-- name: agent
-- From here on, the column of each key.
"agent_source";

-- name: model
"model";

-- name: project
"project_root";

-- name: branch
"branch";

-- name: session
"session_id";

-- name: host
"host";

-- name: user
"user";

-- name: subagent
"agent_id";

-- name: purpose
"purpose";
