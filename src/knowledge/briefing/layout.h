/* Fits a briefing's sections into its budget. */
#ifndef TMA1_KNOWLEDGE_BRIEFING_LAYOUT_H
#define TMA1_KNOWLEDGE_BRIEFING_LAYOUT_H

#include "tma1/base/buf.h"

struct entry {
    struct str text;
    struct str item; /* the id of what it shows */
    bool is_pinned;
    bool is_name;  /* it shares one line with the other names of its section, which come last */
    bool is_shown; /* set by layout_add */
};

struct section {
    const char *heading;
    const char *names_label; /* starts the line of names */
    const char *fetch;       /* the call that gives what is left out */
    struct entry *entries;   /* the pinned ones first */
    size_t count;
    size_t total; /* with those that have no entry */
};

struct room {
    size_t budget_bytes; /* only pinned entries may pass it */
    size_t cap_bytes;    /* nothing may */
};

/* Pinned entries are counted first. The rest fill what is left, in order. A section that is cut
 * says how many more there are, and one with none at all is left out. */
void layout_add(struct buf *out, struct section sections[], size_t count, struct room room);

#endif
