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
