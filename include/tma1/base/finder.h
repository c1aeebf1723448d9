/* Looks for many words at once, in one pass and ignoring ASCII case. A zeroed finder is empty;
 * once filled, any number of threads may search with it. Uses libc alone. */
#ifndef TMA1_BASE_FINDER_H
#define TMA1_BASE_FINDER_H

#include "tma1/base/str.h"

#define FINDER_WORDS_MAX 127
#define FINDER_SLOT_BITS 14

struct finder {
    /* Words are numbered from 1 and chained by a hash of their first three bytes. */
    uint8_t first[1 << FINDER_SLOT_BITS];
    uint8_t next[FINDER_WORDS_MAX + 1];
    struct str words[FINDER_WORDS_MAX + 1];
    uint8_t count;
};

struct finder_match {
    size_t at;
    size_t len;
    size_t index; /* how many words were added before this one */
};

/* `word` has three bytes or more, and outlives the finder. */
void finder_add(struct finder *finder, const char *word);
/* The first word that starts at or after `from`; the longest, where several start together. */
bool finder_find(const struct finder *finder, struct str text, size_t from,
                 struct finder_match *match);

#endif
