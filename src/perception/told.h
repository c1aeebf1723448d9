/* What a session has been told, so that nothing is said twice. It outlives the daemon as a memo in
 * the ledger: JSON with a version. A zeroed one is a session that has been told nothing. */
#ifndef TMA1_PERCEPTION_TOLD_H
#define TMA1_PERCEPTION_TOLD_H

#include "moment.h"

#include "tma1/base/buf.h"
#include "tma1/config/rules.h"

#define SAYINGS_KEPT 64

struct saying {
    int64_t key;
    moment first_at;
    moment last_at;
};

/* What the session's context already holds of each section. */
struct baseline {
    moment at; /* when it was last used; 0 when there is none */
    int64_t project;
    int64_t focus;
    int64_t build;
    int64_t build_had_failed;
    int64_t change_ms; /* the newest outside change */
};

struct told {
    struct saying sayings[SAYINGS_KEPT];
    size_t count;
    moment rule_at[RULE_COUNT]; /* when a finding of each that lists several files was last said */
    struct baseline baseline;
    /* These three are known only from hooks. */
    int64_t context_window;
    moment compacted_at;
    moment interrupted_at;
};

/* What was said under `key` at `since` or later, or NULL. */
const struct saying *told_find(const struct told *told, int64_t key, moment since);
/* Notes that it was said now. What was said before `since` was about an earlier finding. */
const struct saying *told_add(struct told *told, int64_t key, moment since, moment now);

void told_encode(const struct told *told, struct buf *memo);
/* Adds what the memo knows beyond `told`. A memo of another version adds nothing. */
void told_decode(struct told *told, struct str memo);

#endif
