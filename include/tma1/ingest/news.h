/* What the ledger has come to know of recent sessions, from whichever sources, merged. */
#ifndef TMA1_INGEST_NEWS_H
#define TMA1_INGEST_NEWS_H

#include "tma1/agents/records.h"

/* What is older than this is no news, and a session silent for this long is not recent. */
#define NEWS_SPAN_MS (INT64_C(6) * 60 * 60 * 1000)

struct session_news {
    struct session_news *next;
    struct str agent_source;
    struct str session_id;
    struct str cwd; /* where it began */
    int64_t state;
    int64_t state_ms;
    int64_t last_ms;
    struct tokens tokens;
    struct maybe cost; /* billionths of a dollar */
    struct str memo;   /* only when it is recalled: what ingest_memo was last given */
};

/* A zeroed one is empty. Everything lives in the arena of its records, so releasing those frees it.
 */
struct news {
    struct records
        records; /* tool calls without their patches, and the main threads' model calls */
    struct session_news *sessions;
};

#endif
