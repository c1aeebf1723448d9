/* A session's figures for people to read. Any thread. */
#ifndef TMA1_REPORTS_SESSION_PRINT_H
#define TMA1_REPORTS_SESSION_PRINT_H

#include "tma1/reports/session_row.h"
#include "tma1/reports/zone.h"

/* 2026-01-02 03:04 */
void session_print_time(struct buf *out, const struct zone *zone, int64_t ms);
/* 45ms, 1.2s, 3m 4s, 5h 6m, 7d 8h */
void session_print_duration(struct buf *out, int64_t ms);
/* $1.23, $1.23+ when some calls have no price, or "unknown". */
void session_print_cost(struct buf *out, const struct spending *spent);
/* The same for dollars in JSON, where null is unknown. */
void session_print_dollars(struct buf *out, struct span dollars, int64_t unpriced_calls);

#endif
