-- What the built-in store's indexes say of a search, beside the messages of builtin.sql.

-- name: candidates
-- The tool calls that may hold :term in their command, or :written in their files.
_rowid_ IN (
  SELECT rowid FROM "_tma1_text.tma1_tool_calls.command"(search_tokens(:term))
  UNION ALL
  SELECT rowid FROM "_tma1_text.tma1_tool_calls.files"(search_tokens(:written)));

-- name: count
-- How many messages and tool calls may hold the term, counted up to :limit.
SELECT count(*) FROM (
  SELECT 1 FROM "_tma1_text.tma1_messages.content"(search_tokens(:term))
  UNION ALL
  SELECT 1 FROM "_tma1_text.tma1_tool_calls.command"(search_tokens(:term))
  UNION ALL
  SELECT 1 FROM "_tma1_text.tma1_tool_calls.files"(search_tokens(:written))
  LIMIT :limit
);
