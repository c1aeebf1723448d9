/* Text for a terminal. Users' text is made harmless here before it is shown. */
#ifndef TMA1_CLI_TERMINAL_H
#define TMA1_CLI_TERMINAL_H

#include "tma1/base/json.h"

#define TERMINAL_UNLIMITED SIZE_MAX

/* COLUMNS, else the width of the terminal behind `fd`, else TERMINAL_UNLIMITED. */
size_t terminal_columns(int fd);

/* True for what a terminal would obey rather than show, changes of writing direction included. */
bool terminal_is_control(uint32_t code_point);
/* Appends one line: white space controls become a space, other controls and bad bytes U+FFFD. */
void terminal_add_text(struct buf *out, struct str text);
/* The same for a JSON string, after `before`, which is ours. */
void terminal_add_span(struct buf *out, const char *before, struct span string);
/* Appends a JSON document with the same meaning, and an escape for each control in its strings. */
void terminal_add_json(struct buf *out, struct str json);
/* Prints "<who>: <text>" on stderr. */
void terminal_complain(const char *who, struct str text);

/* These take what terminal_add_text wrote, and count in columns. Main thread only. */
size_t terminal_width(struct str text);
/* Appends at most `width` columns, with an ellipsis at the end or in the middle if it must cut. */
void terminal_add_cut(struct buf *out, struct str text, size_t width, bool keep_end);
/* Appends lines of at most `width` columns, broken at spaces. A longer word stays whole. */
void terminal_add_wrapped(struct buf *out, struct str text, size_t width);

#endif
