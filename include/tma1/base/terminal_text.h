/* Users' text, made harmless for a terminal to show. Any thread. */
#ifndef TMA1_BASE_TERMINAL_TEXT_H
#define TMA1_BASE_TERMINAL_TEXT_H

#include "tma1/base/json.h"

/* True for what a terminal would obey rather than show, changes of writing direction included. */
bool terminal_is_control(uint32_t code_point);
/* Appends one line: white space controls become a space, other controls and bad bytes U+FFFD. */
void terminal_add_text(struct buf *out, struct str text);
/* The same for a JSON string, after `before`, which is ours. */
void terminal_add_span(struct buf *out, const char *before, struct span string);
/* Appends a JSON document with the same meaning, and an escape for each control in its strings. */
void terminal_add_json(struct buf *out, struct str json);

#endif
