-- name: newest
SELECT "insight_id", "ts", "summary", "avg_score", "sample_size", "total_prompts", "time_range"
FROM tma1_prompt_insights
ORDER BY "ts" DESC, "insight_id" DESC
LIMIT :most;

-- name: one
SELECT * FROM tma1_prompt_insights WHERE "insight_id" = :id;
