/* The git history of the made-up projects, in which each session's edits are one commit. A file is
 * the hunks that edit it, each as it was before its edit or is after. */
#ifndef TMA1_CLI_DEMO_REPOSITORY_H
#define TMA1_CLI_DEMO_REPOSITORY_H

#include "stage.h"

#include "tma1/base/arena.h"

struct sample_edit;

/* A zeroed one has no edits. */
struct repository {
    struct arena arena;
    struct sample_edit *first;
};

/* Notes a hunk of the file at `path`, under the project, ahead of all that were noted before: so
 * note the latest first. `commit` is its commit's subject, and `commit_ms` that commit's time, or 0
 * for an edit that is not committed. Texts are copied. */
void repository_note(struct repository *repository, const char *path, const char *hunk,
                     const char *commit, int64_t commit_ms);
/* Writes the project's folder: a first commit at `start_ms`, the others, and the working tree. */
void repository_write(struct repository *repository, struct stage *stage, const char *project,
                      int64_t start_ms);
void repository_release(struct repository *repository);

#endif
