/* Finds the memories whose name and description share rare words with a prompt. It uses an index in
 * memory, which follows the changes to `items`. */
#ifndef TMA1_KNOWLEDGE_BRIEFING_MATCHING_H
#define TMA1_KNOWLEDGE_BRIEFING_MATCHING_H

#include "picks.h"

#define MATCHES_MAX 3

struct matching {
    struct str project; /* the global scope is searched too */
    struct str prompt;
    /* Passes over a memory that should not be among the results. */
    bool (*skips)(struct corpus *corpus, const struct pick *pick, const void *arg);
    const void *arg;
};

/* The best MATCHES_MAX at most. */
struct picks matching_find(struct corpus *corpus, const struct matching *matching);
/* Builds the index or brings it up to date, for about `ms`. Returns true while there is more. */
bool matching_refresh(struct corpus *corpus, int64_t ms);
void matching_release(struct corpus *corpus);

#endif
