/* Plays stored rows to the rules as the hooks they would have been. For one thread at a time. */
#ifndef TMA1_PERCEPTION_HISTORY_H
#define TMA1_PERCEPTION_HISTORY_H

#include "answer.h"

#include "tma1/perception/replay.h"

/* The statements of sql/reports/replay.sql that give one stretch of time. */
enum history_part {
    HISTORY_TOOLS,
    HISTORY_CALLS,
    HISTORY_MESSAGES,
    HISTORY_HOOKS,
    HISTORY_CHANGES,
    HISTORY_PARTS,
};

/* Starts zeroed but for the first two. */
struct history {
    struct config config; /* only the rules' settings are read */
    struct replay_wish wish;

    struct arena arena;
    struct roster roster;
    struct map roots; /* of each session's project, by id */
    struct change_seen *changes;
    size_t change_count;
    size_t change_capacity;
    struct writer said; /* the elements of an array */
    int64_t totals[RULE_COUNT];
};

void history_release(struct history *history);
/* Stretches come in order of time. */
void history_play(struct history *history, const struct str bodies[HISTORY_PARTS]);
/* The result, as one object. */
void history_write(struct history *history, struct writer *out);

#endif
