/* Turns the store's sessions and calls back into records, for a ledger that was lost. What only
 * hooks or OTLP reported is nowhere else. */
#ifndef TMA1_INGEST_RECOVERY_H
#define TMA1_INGEST_RECOVERY_H

#include "merge/merger.h"

enum recovery_stage {
    RECOVER_SESSIONS,
    RECOVER_CALLS,
    RECOVERED,
};

/* Starts zeroed. */
struct recovery {
    enum recovery_stage stage;
    int64_t after_ms;
    char after_id[ID_MAX + 128];
    int64_t rows;
};

/* Appends the query for the next page. */
void recovery_add_query(struct buf *sql, const struct recovery *recovery, struct str host,
                        struct str user);
/* Merges the store's reply to it, and moves on. After the last page, queues the deletion of what
 * was recovered: the caller must then send everything again. */
void recovery_take_page(struct recovery *recovery, struct merger *merger, struct str reply);

#endif
