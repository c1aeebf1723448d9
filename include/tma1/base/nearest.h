/* Finds the known word that is nearest to one that was mistyped. */
#ifndef TMA1_BASE_NEAREST_H
#define TMA1_BASE_NEAREST_H

#include "tma1/base/str.h"

/* Starts zeroed but for `typed`, of which the first 64 bytes count. */
struct nearest {
    struct str typed;
    const char *word; /* borrowed; NULL until one has been offered */
    size_t edits;     /* the bytes to add, drop or replace */
};

/* Of words that are as near, the first stays. */
void nearest_offer(struct nearest *nearest, const char *word);
/* Whether the word is near enough to be what was meant. */
bool nearest_is_likely(const struct nearest *nearest);

#endif
