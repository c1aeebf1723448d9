-- The rows of tma1_messages whose content holds :term as whole words, in any case. The index
-- names candidates, and the rest is the condition of greptime.sql. The table must be the only
-- one in its FROM clause.
(_rowid_ IN (SELECT rowid FROM "_tma1_text.tma1_messages.content"(search_tokens(:term)))
  AND CASE WHEN has_unspaced_script(:term) THEN instr(lower(content), lower(:term)) > 0
      ELSE matches_term(lower(content), lower(:term)) END)
