#include "tma1/ingest/repository.h"

#include "tma1/base/fs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define GIT_FILE_MAX 8192

/* The mode of `<directory>/<name>`, or 0 when there is no such file. */
static mode_t mode_of(struct str directory, const char *name)
{
    char *path = xasprintf("%.*s/%s", STR_ARG(directory), name);
    struct stat info;
    mode_t mode = stat(path, &info) == 0 ? info.st_mode : 0;
    free(path);
    return mode;
}

/* Follows the leading ".." of a relative path. */
static struct str join(struct arena *arena, struct str directory, struct str path)
{
    if (str_starts(path, "/"))
        return arena_copy(arena, path);
    for (; str_starts(path, "../"); path = str_skip(path, strlen("../")))
        directory = path_parent(directory);
    return arena_printf(arena, "%.*s/%.*s", STR_ARG(directory), STR_ARG(path));
}

/* A worktree's .git is a file that says "gitdir: <main>/.git/worktrees/<name>". */
static struct str main_repository(struct arena *arena, struct str tree)
{
    struct buf file = BUF_INIT;
    struct str root = tree;
    struct str git_dir;
    if (fs_read_file(arena_printf(arena, "%.*s/.git", STR_ARG(tree)).ptr, GIT_FILE_MAX, &file,
                     NULL) == 0 &&
        str_after(buf_str(&file), "gitdir:", &git_dir)) {
        struct str worktrees = path_parent(join(arena, tree, str_trim(git_dir)));
        struct str common = path_parent(worktrees);
        if (str_is(path_base(worktrees), "worktrees"))
            root = str_starts(path_base(common), ".") ? path_parent(common) : common;
    }
    buf_release(&file);
    return root;
}

static bool has_manifest(struct str directory)
{
    static const char *const manifests[] = {"go.mod", "package.json", "Cargo.toml",
                                            "pyproject.toml", "pom.xml"};
    for (size_t i = 0; i < COUNT_OF(manifests); i++) {
        if (mode_of(directory, manifests[i]) != 0)
            return true;
    }
    return false;
}

struct str repository_above(struct arena *arena, struct str folder, size_t floor)
{
    for (struct str at = folder; at.len > floor; at = path_parent(at)) {
        mode_t mode = mode_of(at, ".git");
        if (mode != 0)
            return S_ISREG(mode) ? main_repository(arena, at) : at;
    }
    for (struct str at = folder; at.len > floor; at = path_parent(at)) {
        if (has_manifest(at))
            return at;
    }
    return STR_EMPTY;
}
