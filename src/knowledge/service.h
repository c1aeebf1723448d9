/* What the parts share on the loop: the worker, and the chores that it takes in order. */
#ifndef TMA1_KNOWLEDGE_SERVICE_H
#define TMA1_KNOWLEDGE_SERVICE_H

#include "corpus.h"

#include "tma1/base/worker.h"

struct knowledge {
    uv_loop_t *loop;
    const struct config *config;
    struct ingest *ingest;
    struct sensors *sensors;
    struct stream_hub *stream;
    struct store *store;

    struct corpus corpus;  /* the worker's alone */
    struct worker *worker; /* NULL until the first chore */
    size_t chores;         /* submitted and not done */
    bool is_used;          /* the data directory holds knowledge */
    bool has_started_parts;
    struct map dormant;     /* sessions whose hooks need no chore */
    struct map recalled;    /* sessions whose earlier tool calls were fetched from the ledger */
    uint64_t last_reported; /* a hash */
    struct memory_watch *memory_watch;
    struct embedder *embedder;
    struct backlog *backlog;
    struct gardener *gardener;
    bool is_warming; /* a chore is out for the prompt index */

    bool is_closing;
    size_t holds; /* it is freed when the last is given up, and its owner has one */
    void (*closed)(void *arg);
    void *closed_arg;
};

/* Work on the corpus. Embed it in whatever carries the input and result; fill in the first three
 * and zero the rest. Hooks wait behind it, so long work goes in slices of a few milliseconds. */
struct chore {
    /* On the worker, in a transaction, which is rolled back on -1. It sets `failure`. */
    int (*run)(struct chore *chore, struct corpus *corpus);
    /* Then on the loop. It may submit the chore again, and must release `arena` in the end. */
    void (*done)(struct chore *chore);
    bool writes; /* it puts the database on disk */

    struct knowledge *knowledge;
    struct arena arena; /* the corpus's while it runs */
    bool has_failed;
    struct error failure;

    struct job job;
    struct knowledge_config settings;
    struct privacy_config privacy;
    bool has_changed;
    bool is_on_disk;
};

void chore_submit(struct knowledge *knowledge, struct chore *chore);

/* For a chore that nobody waits for: logs its failure, unless it is the one last logged. */
void knowledge_report(const struct chore *chore);

/* Whatever may submit a chore from a later callback holds the layer open until then. */
void knowledge_hold(struct knowledge *knowledge);
void knowledge_let_go(struct knowledge *knowledge);

/* hooks.c: takes the tool calls in what the ledger has learnt. */
void knowledge_hear(const struct news *news, void *knowledge);

#endif
