/* Lines of text, reduced to what is compared. */
#ifndef TMA1_REPORTS_BLAME_LINES_H
#define TMA1_REPORTS_BLAME_LINES_H

#include "tma1/base/buf.h"

#define BLAME_FILE_MAX ((size_t)4 * 1024 * 1024)
#define BLAME_LINES_MAX 100000

/* White space at the ends is left out and each run of it counts as one space, since Claude Code
 * records tabs as spaces, and a checkout may change the line endings. */
struct line_key {
    uint64_t hash;
    uint32_t letters; /* letters and digits: how much the line says */
};

struct line_key line_key_of(struct str line, struct buf *scratch);

struct keyed_lines {
    struct line_key *items;
    size_t count;
};

/* The caller frees `items`. */
struct keyed_lines keyed_lines_of(struct str text);
/* True for what git takes for binary. */
bool content_is_binary(struct str content);
bool content_is_too_large(struct str content);

#endif
