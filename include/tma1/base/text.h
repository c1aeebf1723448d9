/* UTF-8. Nothing that tma1 stores or sends holds half a character. */
#ifndef TMA1_BASE_TEXT_H
#define TMA1_BASE_TEXT_H

#include "tma1/base/buf.h"

#define TEXT_REPLACEMENT 0xFFFD

/* Takes one character off the non-empty `*rest`. A byte that starts none gives U+FFFD. */
uint32_t text_next(struct str *rest);
void text_add_char(struct buf *out, uint32_t code_point);
/* The length of the leading part that is valid UTF-8 and holds no NUL. */
size_t text_clean_length(struct str text);
/* Appends `text` with U+FFFD in place of each NUL and each invalid byte. */
void text_add_repaired(struct buf *out, struct str text);
/* At most `max_bytes` of `text`, cut between characters. */
struct str text_cut(struct str text, size_t max_bytes);
/* The first `max_chars` characters, and how many there are in all. */
struct str text_head(struct str text, size_t max_chars);
size_t text_count(struct str text);

#endif
