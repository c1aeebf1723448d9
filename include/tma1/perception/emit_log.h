/* Reports on the findings that were emitted. Loop thread only. */
#ifndef TMA1_PERCEPTION_EMIT_LOG_H
#define TMA1_PERCEPTION_EMIT_LOG_H

#include "tma1/store/store.h"

/* Runs exactly once. On failure `json` is empty, and `failure` is as in store/reads.h. */
typedef void (*emit_log_done)(struct str json, const struct error *failure, void *arg);

/* The newest emissions since `from_ms`, of one session unless `session_id` is empty. */
void emit_log_latest(struct store *store, struct str session_id, int64_t from_ms, int64_t limit,
                     emit_log_done done, void *arg);
/* How often each kind was said on each of the last local `days`. */
void emit_log_budget(struct store *store, int64_t days, int64_t budget, emit_log_done done,
                     void *arg);
/* How often one of the next `window` tool calls read a file that the finding named. */
void emit_log_follow_rate(struct store *store, int64_t days, int64_t window, emit_log_done done,
                          void *arg);

#endif
