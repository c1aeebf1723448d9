/* A pass over all files, which brings the index up to date in slices so that hooks get their turn.
 */
#ifndef TMA1_KNOWLEDGE_MEMORY_RECONCILE_H
#define TMA1_KNOWLEDGE_MEMORY_RECONCILE_H

#include "../errand.h"

/* How long background work keeps the worker at a time. */
#define SLICE_MS 8

/* Begins the first pass. It is finished at once in a run that lasts for one command. */
void reconcile_open(struct corpus *corpus);
void reconcile_release(struct corpus *corpus);

/* Begins a pass, in place of one under way. A thorough one reads files whose stat is unchanged. */
void reconcile_start(struct corpus *corpus, bool is_thorough);
/* Adds one path to the pass, to be read whatever its stat says. */
void reconcile_add(struct corpus *corpus, struct str path);
/* Returns true while there is more to do. */
bool reconcile_some(struct corpus *corpus);
/* How many files all passes have found out of step. */
int64_t reconcile_changes(const struct corpus *corpus);

/* Calls `each` with memory/, notes/ and the folders in them, as absolute paths. */
void reconcile_list_folders(struct corpus *corpus, void (*each)(const char *path, void *arg),
                            void *arg);

/* For an operation that needs the whole index. While the first pass is under way this does a slice,
 * arranges for `step` to run again, and returns true: the operation then returns 0. */
bool reconcile_defers(struct errand *errand, int (*step)(struct errand *errand));

/* watch.c: the part's work on the loop. */
void memory_watch_start(struct knowledge *knowledge);
void memory_watch_resume(struct knowledge *knowledge);
void memory_watch_stop(struct knowledge *knowledge);

#endif
