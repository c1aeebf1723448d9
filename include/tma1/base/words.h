/* Letters and words in UTF-8 text, as GreptimeDB's matches_term sees them. Any thread. */
#ifndef TMA1_BASE_WORDS_H
#define TMA1_BASE_WORDS_H

#include "tma1/base/buf.h"

enum letter_kind {
    LETTER_NONE,
    LETTER_ASCII, /* letters and digits */
    LETTER_HAN,
    LETTER_OTHER,
};

enum letter_kind letter_kind(uint32_t code_point);
/* True in the scripts besides Han that run words together. sql/search/greptime.sql lists the
 * same ranges. */
bool letter_is_unspaced(uint32_t code_point);
/* True when `text` has a character of such a script. */
bool words_hold_unspaced(struct str text);

/* Both give one character for each that they take. */
void words_add_lower(struct buf *out, struct str text);
void words_add_upper(struct buf *out, struct str text);

/* True when `text` holds `term`, in the same case, and not as part of a longer word. A term with
 * a Han character matches anywhere. */
bool words_hold_term(struct str text, struct str term);
/* The same, and sets `*at` to where the first such match starts. */
bool words_find_term(struct str text, struct str term, size_t *at);

#endif
