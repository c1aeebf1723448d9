#include "tma1/sensors/libgit.h"

#include "tma1/base/alloc.h"

#include <pthread.h>
#include <stdlib.h>

static void start_libgit2(void)
{
    /* Older releases refuse repositories with these, which make no difference to a reader. */
    const char *extensions[] = {"worktreeconfig", "partialclone", "preciousobjects",
                                "relativeworktrees"};
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
}

void libgit_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, start_libgit2);
}

int libgit_open(git_repository **repository, struct str folder, enum libgit_search search)
{
    *repository = NULL;
    libgit_start();
    if (folder.len == 0)
        return GIT_ENOTFOUND;
    char *path = str_dup(folder);
    unsigned flags = search == LIBGIT_AT_FOLDER ? GIT_REPOSITORY_OPEN_NO_SEARCH : 0;
    int rc = git_repository_open_ext(repository, path, flags, NULL);
    free(path);
    return rc;
}
