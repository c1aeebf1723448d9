/* The library through which tma1 reads repositories. */
#ifndef TMA1_SENSORS_LIBGIT_H
#define TMA1_SENSORS_LIBGIT_H

#include "tma1/base/str.h"

#include <git2.h>

/* Call it before any other use of the library. Any thread, any number of times. */
void libgit_start(void);

enum libgit_search {
    LIBGIT_AT_FOLDER,
    LIBGIT_AT_OR_ABOVE_FOLDER,
};

/* Also starts the library. Returns its code, which is GIT_ENOTFOUND for an empty `folder` too.
 * Free `*repository`, which is NULL on failure, with git_repository_free. */
int libgit_open(git_repository **repository, struct str folder, enum libgit_search search);

#endif
