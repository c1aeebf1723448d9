/* The table `steps`: the tool calls of sessions in projects that have been written to. They are the
 * evidence beside what agents claim, and are kept for STEPS_KEPT_MS. */
#ifndef TMA1_KNOWLEDGE_STEPS_H
#define TMA1_KNOWLEDGE_STEPS_H

#include "visit.h"

#define STEPS_KEPT_MS (30 * MS_PER_DAY)

/* Tool calls, and the models of calls, on their way to the worker. */
struct step_batch {
    struct step_batch *next;
    struct record record;
};

/* Copies those records into `arena`, but not the ones whose session is a key of `skipped`, which
 * may be NULL. NULL when there are none. */
struct step_batch *steps_copy(struct arena *arena, const struct records *records,
                              const struct map *skipped);
/* Keeps those whose session has a row in `sessions`, and a project that has been written to. */
void steps_note(struct corpus *corpus, const struct step_batch *batch);
/* The same for a session that is about to write, whatever its project. */
void steps_note_earlier(struct corpus *corpus, const struct step_batch *batch);
void step_note(struct corpus *corpus, const struct visit *visit, const struct record *record);
/* How a step ended, from its outcome, exit code and verdict in three columns from `first`. */
struct tool step_ending(sqlite3_stmt *row, int first);
void steps_expire(struct corpus *corpus);

#endif
