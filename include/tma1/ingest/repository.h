/* Finds the root of a project on disk. Blocking. */
#ifndef TMA1_INGEST_REPOSITORY_H
#define TMA1_INGEST_REPOSITORY_H

#include "tma1/base/arena.h"

/* The nearest repository at or above the absolute `folder`, a worktree's being its main one; else
 * the nearest folder with a manifest such as go.mod; else "". Paths of `floor` bytes or fewer are
 * not looked at. The result lies in `folder` or in `arena`. */
struct str repository_above(struct arena *arena, struct str folder, size_t floor);

#endif
