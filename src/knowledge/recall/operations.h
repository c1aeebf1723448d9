/* The operations of recall; part.c lists their parameters. */
#ifndef TMA1_KNOWLEDGE_RECALL_OPERATIONS_H
#define TMA1_KNOWLEDGE_RECALL_OPERATIONS_H

#include "../errand.h"
#include "embedder.h"

int recall_run(struct errand *errand);
/* The owner's recall, which can do without the provider. */
int recall_for_owner(struct errand *errand);
int recall_embedding_status(struct errand *errand);
int recall_embedding_check(struct errand *errand);
int recall_reembed(struct errand *errand);

/* For an errand that has saved an item: once that is committed, fetches its vector and adds the
 * member "similar" if there are near twins. It waits briefly, and never fails the errand. */
void recall_report_similar(struct errand *errand, struct str id);

/* A vector that an errand waits for. Put it first in the errand's context. */
struct awaited_vector {
    struct embedding call;
    bool was_asked; /* there is a provider */
    struct errand *errand;
    int (*step)(struct errand *errand);
};

/* Embeds `text` after the commit, and then runs `step`. */
void errand_await_vector(struct errand *errand, struct str text, uint64_t timeout_ms,
                         int (*step)(struct errand *errand));

#endif
