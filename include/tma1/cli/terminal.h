/* Fits text to a terminal. */
#ifndef TMA1_CLI_TERMINAL_H
#define TMA1_CLI_TERMINAL_H

#include "tma1/base/terminal_text.h"

#define TERMINAL_UNLIMITED SIZE_MAX

/* COLUMNS, else the width of the terminal behind `fd`, else TERMINAL_UNLIMITED. */
size_t terminal_columns(int fd);

/* Whether stderr is a terminal on which a line can be replaced. */
bool terminal_shows_progress(void);
/* Replaces the current line of stderr by `text`, with no line break. */
void terminal_replace_line(struct str text);

/* Prints "<who>: <text>" on stderr. */
void terminal_complain(const char *who, struct str text);

/* These take what terminal_add_text wrote, and count in columns. Main thread only. */
size_t terminal_width(struct str text);
/* Appends at most `width` columns, with an ellipsis at the end or in the middle if it must cut. */
void terminal_add_cut(struct buf *out, struct str text, size_t width, bool keep_end);
/* Appends lines of at most `width` columns, broken at spaces. A longer word stays whole. */
void terminal_add_wrapped(struct buf *out, struct str text, size_t width);

#endif
