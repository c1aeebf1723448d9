/* The working tree that a folder lies in. Blocking. */
#ifndef TMA1_SENSORS_PLACE_H
#define TMA1_SENSORS_PLACE_H

#include "tma1/base/arena.h"

struct place {
    struct str root; /* a worktree's is that of its main repository */
    struct str tree; /* the folder itself when it lies in no project */
    bool is_project;
    bool is_too_wide; /* the home folder or one above it, which is never a project */
};

/* The texts are in `arena`, each followed by a NUL. */
struct place place_find(struct arena *arena, struct str folder, struct str home);

#endif
