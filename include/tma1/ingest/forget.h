/* Ingest's part in forgetting a session or a project. Loop thread only.
 *
 * An order is kept as `<data>/forgetting/<id>.json` from before the first removal until after the
 * last. Every step can be repeated, so after a kill it is carried out again from FORGET_ERASE. */
#ifndef TMA1_INGEST_FORGET_H
#define TMA1_INGEST_FORGET_H

#include "tma1/base/json_writer.h"
#include "tma1/ingest/ingest.h"

/* A zeroed one is empty. Lists are texts that each end with a NUL. */
struct forget_order {
    char id[ENVELOPE_ID_SIZE];
    int64_t time_ms;
    struct buf sessions;   /* with their threads, and as OTLP names them */
    struct buf folders;    /* a project's path, also with its links resolved */
    struct buf statements; /* that remove its rows from the store */

    /* Not kept on disk. */
    struct writer listing; /* a JSON array of the sessions */
    int64_t first_ms;      /* when the earliest began; 0 when none is known */
    bool was_forgotten;    /* it names a session that has been forgotten before */
};

void forget_order_release(struct forget_order *order);
/* Blocks briefly. Hands each unfinished order to `take`, which must release it. */
void forget_orders_load(const char *data_dir, void (*take)(struct forget_order *order, void *arg),
                        void *arg);

enum forget_step {
    /* Changes nothing. The order has one folder, or one session's id or the start of it; it gets
     * every session that is meant. The code is EINVAL for a start that several ids share. */
    FORGET_SURVEY,
    /* Keeps the order and the tombstones, clears the ledger, and queues the statements. */
    FORGET_ERASE,
    /* Once they are stored: rewrites the ledger's file, and lets go of the order. */
    FORGET_FINISH,
};

/* Borrows `order` until `done`, which runs later. */
void ingest_forget(struct ingest *ingest, enum forget_step step, struct forget_order *order,
                   ingest_done done, void *arg);

#endif
