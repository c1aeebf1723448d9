-- name: insert
INSERT INTO tma1_prompt_insights (
  "ts", "source_record_id", "insight_id", "summary", "patterns", "top_tip", "model", "sample_size",
  "total_prompts", "avg_score", "sample_prompts", "time_range", "rubric_version"
) VALUES (
  :ts, :source_record_id, :insight_id, :summary, :patterns, :top_tip, :model, :sample_size,
  :total_prompts, :avg_score, :sample_prompts, :time_range, :rubric_version
);
