/* What git says of one working tree, through libgit2. Blocking, and for one thread. It only reads.
 * A tree that is no repository, or one that libgit2 refuses, still has its .gitignore files. */
#ifndef TMA1_SENSORS_CHECKOUT_H
#define TMA1_SENSORS_CHECKOUT_H

#include "tma1/base/buf.h"

#define SHA_TEXT_SIZE 65

/* Set `tree` and zero the rest. It is opened on first use, and holds git's rules until released. */
struct checkout {
    struct str tree; /* followed by a NUL */
    struct git_repository *repository;
    struct git_index *index;
    bool was_opened;
    bool is_repository;
};

void checkout_release(struct checkout *checkout);

/* True for a name that is left out whatever git says. Any thread. */
bool name_is_noise(struct str name);
/* `path` is absolute and within the tree. What git tracks is not ignored. */
bool checkout_ignores(struct checkout *checkout, struct str path, bool is_folder);

struct head {
    char branch[256];        /* "HEAD" when detached */
    char sha[SHA_TEXT_SIZE]; /* empty before the first commit */
    char subject[1024];
};

/* Returns false when git's state is unknown, or in the middle of a rebase. */
bool checkout_read_head(struct checkout *checkout, struct head *head);
/* True when the last thing to move HEAD was a new commit. */
bool checkout_just_committed(struct checkout *checkout);
/* When HEAD last moved, in microseconds, or 0. */
int64_t checkout_moved_us(struct checkout *checkout);
/* Appends the folders in which a move of HEAD or a change to the excluded paths shows. Each ends
 * with a NUL. */
void checkout_add_folders(struct checkout *checkout, struct buf *folders);

#endif
