/* One round of the gardener's passes, taken a step at a time so that hooks need not wait for it. */
#ifndef TMA1_KNOWLEDGE_GARDEN_ROUND_H
#define TMA1_KNOWLEDGE_GARDEN_ROUND_H

#include "proposal.h"

/* It starts zeroed, and needs one arena for all of its steps. */
struct round {
    size_t step;
    struct str cursor;
    int64_t started_ms;
};

/* Gives the connection what the passes' statements need. */
void round_prepare(struct corpus *corpus);
/* Returns true while there is more to do. */
bool round_step(struct corpus *corpus, struct round *round);

/* The passes that take more than a statement, each in the file of its name. */
void lessons_propose(struct pass *pass);
void stale_plans_propose(struct pass *pass);

#endif
