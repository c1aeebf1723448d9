/* Watches the files and the git state of one working tree. Loop thread only. While nothing changes
 * it runs no timer, unless the system has refused a watch and it polls. */
#ifndef TMA1_SENSORS_TREE_WATCH_H
#define TMA1_SENSORS_TREE_WATCH_H

#include "look.h"
#include "tma1/base/worker.h"

struct tree_watch;

struct tree_watch_owner {
    /* Whether a change to `path`, or to git when that is empty, would count as an outside one. */
    bool (*is_outside)(struct str path, struct interval when, void *arg);
    /* After every look, which is borrowed. It may close the watch. */
    void (*looked)(const struct look *look, void *arg);
    void *arg;
    bool *has_warned; /* of a refused watch; shared by all trees */
};

struct tree_watch *tree_watch_start(uv_loop_t *loop, struct worker *worker, struct str tree,
                                    struct str data_dir, struct tree_watch_owner owner);
/* The owner is not called again. The loop frees it. */
void tree_watch_close(struct tree_watch *watch);

/* Looks at once at whatever has been noticed, without waiting for it to settle. */
void tree_watch_hurry(struct tree_watch *watch);
/* Watches a folder of the tree that was left out only for want of room. */
void tree_watch_cover(struct tree_watch *watch, struct str folder);
/* A mark that is reached once the tree is watched, and every outside change that has been noticed
 * by now is reported. */
uint64_t tree_watch_mark(const struct tree_watch *watch);
bool tree_watch_has_reached(const struct tree_watch *watch, uint64_t mark);

#endif
