/* The names of projects. A name is the base name of the root, with as many parent folders as it
 * takes to tell it from every other root. */
#ifndef TMA1_REPORTS_PROJECTS_H
#define TMA1_REPORTS_PROJECTS_H

#include "tma1/base/arena.h"
#include "tma1/base/map.h"

/* A zeroed one is empty. */
struct projects {
    struct map roots;
    struct map endings; /* how many roots end in each run of folders */
    struct arena arena;
};

void projects_release(struct projects *projects);
/* Copies `root`. Add every root before asking for names. */
void projects_add(struct projects *projects, struct str root);
/* A part of `root`. */
struct str projects_name(const struct projects *projects, struct str root);

/* Visits the roots that a user means by `wanted`.
 * An absolute path is that root; else the roots beneath it; else the nearest root above it.
 * A name is the project of that name; else every root that ends in those folders. */
void projects_select(const struct projects *projects, struct str wanted,
                     void (*visit)(struct str root, void *arg), void *arg);

#endif
