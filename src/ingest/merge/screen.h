/* The gate, for the rows of an export: what this directory would not store stays out. */
#ifndef TMA1_INGEST_MERGE_SCREEN_H
#define TMA1_INGEST_MERGE_SCREEN_H

#include "merger.h"

#include "tma1/ingest/transfer.h"

/* Starts zeroed but for the first two. */
struct screen {
    struct merger *merger; /* it has absorbed the export's ledger */
    const struct ledger_transfer *transfer;
    struct map span_names; /* of the spans that passed */
    struct arena arena;    /* for one row */
};

void screen_release(struct screen *screen);
/* A `dump_loading.admits`. */
bool screen_admits(void *screen, struct dump_row *row);

#endif
