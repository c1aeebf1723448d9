/* Takes a trace through what git knows of one repository. Blocking. It only reads. */
#ifndef TMA1_REPORTS_BLAME_CHRONICLE_H
#define TMA1_REPORTS_BLAME_CHRONICLE_H

#include "trace.h"

#include <git2.h>

/* Set `trace` and zero the rest. */
struct chronicle {
    struct trace *trace;
    struct map births; /* when each version of a traced file was authored, by its id */
};

void chronicle_release(struct chronicle *chronicle);

/* NULL on failure, with the code ENOENT when `tree` is no repository. */
git_repository *chronicle_open(struct str tree, struct error *err);
/* Sets `err` to git's last complaint on this thread. */
int chronicle_error(struct error *err);
struct revision *chronicle_revision(struct arena *arena, git_commit *commit);

/* Matches every commit made since then that HEAD reaches, parents first. With `all_branches`, also
 * those of each local branch and worktree. History ends where a commit is missing. */
void chronicle_add_commits(struct chronicle *chronicle, git_repository *repository,
                           bool all_branches, int64_t since_ms);

/* A file of a working tree, beside what HEAD has of it. */
struct working_file {
    struct str name;
    struct str content;
    struct str name_in_head; /* another after a staged rename; empty when HEAD lacks it */
    git_blob *blob;          /* NULL likewise */
};

/* `repository` may be NULL. Fills in what HEAD has; free the blob. */
void chronicle_find_in_head(struct arena *arena, git_repository *repository,
                            struct working_file *file);
/* Matches what is not committed, after the commits. */
void chronicle_add_working(struct chronicle *chronicle, const struct revision *revision,
                           const struct working_file *file);
struct revision *chronicle_working_revision(struct arena *arena, struct str tree);

/* For each of the `count` lines of `after`, the line of `before` that it is, from 1, or 0 when it
 * was added. Owned by the caller. Adds the hashes of removed lines to `removed`, unless NULL. */
size_t *diff_origins(struct str before, struct str after, size_t count, bool ignores_endings,
                     struct map *removed);
struct str blob_content(const git_blob *blob);
/* NULL when the tree has no such file. */
git_blob *blob_in_tree(git_tree *tree, const char *name);
/* Both are NULL when there is none. */
git_tree *tree_of_head(git_repository *repository);
git_tree *tree_of_parent(const git_commit *commit, unsigned parent);

/* Visits each file that differs, without entering folders that are the same. Either tree may be
 * NULL, and so may either id. */
typedef void (*file_visitor)(const char *name, const git_oid *before, const git_oid *after,
                             void *arg);
void diff_trees(git_repository *repository, const git_tree *before, const git_tree *after,
                file_visitor visit, void *arg);
/* Fills `renames` with the old name, in `arena`, of each new name. A NULL `after` is the index. */
void diff_renames(struct arena *arena, git_repository *repository, git_tree *before,
                  git_tree *after, struct map *renames);

#endif
