/* Which file of a project a recorded path is, whatever worktree or link it went through. Blocking.
 */
#ifndef TMA1_REPORTS_BLAME_LOCATOR_H
#define TMA1_REPORTS_BLAME_LOCATOR_H

#include "trace.h"

/* Set the first three, and zero the rest. */
struct locator {
    struct arena *arena;
    struct str root; /* a real path */
    struct str home;
    struct map folders;
};

void locator_release(struct locator *locator);
/* A path_namer whose argument is the locator. */
bool locator_name(struct hunk *hunk, struct str cwd, struct str project_root, void *arg);

/* The path without links, in `arena`; empty when it leads nowhere. */
struct str real_path_of(struct arena *arena, struct str path);

#endif
