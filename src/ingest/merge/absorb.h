/* Merges another ledger, by the rules that merge records. */
#ifndef TMA1_INGEST_MERGE_ABSORB_H
#define TMA1_INGEST_MERGE_ABSORB_H

#include "merger.h"

#include "tma1/ingest/transfer.h"

/* Starts zeroed but for the first two. */
struct absorption {
    struct ledger *from; /* a row that makes no sense is a failure of this one */
    struct ledger_transfer *transfer;
    int stage;
    int64_t rowid;
    struct map withheld;       /* the keys of the sessions that the gate leaves out */
    struct map withheld_times; /* of their messages */
};

void absorption_release(struct absorption *absorption);

/* Does a part, and returns true while there is more. With a NULL `merger` it only checks and
 * counts.
 */
bool merger_absorb(struct merger *merger, struct absorption *absorption);

#endif
