-- The rows of tma1_messages whose content holds :term as whole words, in any case. Thai, Lao,
-- Myanmar, Khmer, kana and Hangul run words together, so a term in them matches anywhere, as
-- matches_term lets one in Han characters do.
-- The || '' keeps GreptimeDB from using its full-text index, which takes foo_bar or a run of Han
-- characters for one word, and so loses matches once a table has been flushed.
(matches_term(lower(content || ''), lower(:term))
  OR (regexp_like(:term, '[\x{0E00}-\x{0EFF}\x{1000}-\x{109F}\x{1780}-\x{17FF}\x{3040}-\x{30FF}\x{AC00}-\x{D7AF}]')
      AND instr(lower(content), lower(:term)) > 0))
