/* Whole lines of a user's text, added and removed with that text's own line end. */
#ifndef TMA1_SETUP_LINES_H
#define TMA1_SETUP_LINES_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

/* Where the text starts, after any byte order mark. */
size_t lines_first(struct str text);
/* "\r\n" when the first line ends so, else "\n". */
const char *lines_ending(struct str text);
/* Where the line that holds `offset` starts, and where the next one does. */
size_t lines_start(struct str text, size_t offset);
size_t lines_next(struct str text, size_t offset);
/* Puts "line <n>: <problem>" in `err`. */
int lines_error(struct str text, size_t offset, const char *problem, struct error *err);
/* Refuses UTF-16 and binary data. */
int lines_check(struct str text, struct error *err);

/* Replaces the bytes from `start` to `end`, writing each "\n" of `with` as the text would. */
void lines_splice(struct buf *text, size_t start, size_t end, struct str with);
/* Inserts lines at the start of a line or at the end, where an unfinished line is ended first. */
void lines_insert(struct buf *text, size_t offset, struct str lines);
/* Appends lines, after a blank one unless the text is empty. */
void lines_append_block(struct buf *text, struct str lines);
/* Removes the lines from `start` to `end`, and one blank line before them. */
void lines_cut_block(struct buf *text, size_t start, size_t end);

#endif
