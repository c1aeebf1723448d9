/* An agent's program: where it is, and which release. */
#ifndef TMA1_SETUP_PROGRAM_H
#define TMA1_SETUP_PROGRAM_H

#include "tma1/base/arena.h"

/* A name with a slash is checked, and any other is looked for in the absolute folders of PATH.
 * NULL when there is no such program. */
const char *program_find(struct arena *arena, const char *name);
/* Runs `<path> --version`, for 10 s at most. 0 when that tells nothing. */
int64_t program_version(const char *path);
/* The first a.b.c in a text, as a number that orders releases; else 0. */
int64_t version_number(const char *text);

#endif
