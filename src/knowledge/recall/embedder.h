/* Calls to the embedding provider. Loop thread only. */
#ifndef TMA1_KNOWLEDGE_RECALL_EMBEDDER_H
#define TMA1_KNOWLEDGE_RECALL_EMBEDDER_H

#include "../service.h"
#include "vectors.h"

#define EMBEDDING_BATCH_MAX 16

/* One call. It must live until `done` has run. */
struct embedding {
    struct str texts[EMBEDDING_BATCH_MAX];
    size_t count;
    uint64_t timeout_ms;
    bool is_optional;    /* it fails at once while the provider has lately been too slow */
    struct arena *arena; /* for the results */
    void (*done)(struct embedding *embedding);

    struct str model;
    struct vector vectors[EMBEDDING_BATCH_MAX]; /* of length 1 */
    bool has_failed;
    int status; /* of the reply; 0 when there was none */
    struct error failure;

    struct knowledge *knowledge;
    enum embedding_provider provider;
    struct str url;
    struct str key;
};

bool embedder_is_set(const struct knowledge *knowledge);
/* Only when one is set. Calls `done` exactly once, perhaps before this returns. */
void embedder_ask(struct knowledge *knowledge, struct embedding *embedding);
bool embedder_is_busy(const struct knowledge *knowledge);
/* Fails the calls that are under way. */
void embedder_close(struct knowledge *knowledge);

/* backlog.c: gives a vector to every item that lacks one, in the background. */
void backlog_start(struct knowledge *knowledge);
void backlog_wake(struct knowledge *knowledge);
/* The same, without waiting out a pause after a failure. */
void backlog_hurry(struct knowledge *knowledge);
/* Why it is stuck, or "". */
const char *backlog_failure(const struct knowledge *knowledge);
void backlog_stop(struct knowledge *knowledge);

#endif
