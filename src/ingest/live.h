/* What a transcript's new lines look like on the event stream: like the hooks they resemble. */
#ifndef TMA1_INGEST_LIVE_H
#define TMA1_INGEST_LIVE_H

#include "tma1/agents/records.h"

/* For each record from `since_ms` on that makes an event, appends its session and its JSON,
 * each ended by a NUL. */
void live_add_events(struct buf *events, const struct records *records, int64_t since_ms);

#endif
