#include "locator.h"

#include "tma1/base/fs.h"
#include "tma1/sensors/place.h"

#include <stdlib.h>
#include <string.h>

struct folder {
    struct str real; /* what is gone of it keeps its spelling */
    struct str tree; /* empty when it lies in no working tree of the project */
    bool exists;
};

void locator_release(struct locator *locator)
{
    map_release(&locator->folders, NULL);
}

struct str real_path_of(struct arena *arena, struct str path)
{
    char *given = str_dup(path);
    char *real = str_starts(path, "/") && strlen(given) == path.len ? realpath(given, NULL) : NULL;
    struct str kept = arena_copy(arena, str_of(real));
    free(real);
    free(given);
    return kept;
}

/* Agents keep worktrees inside the repository, where the path still shows one that is gone. */
static struct str gone_worktree(struct str folder, size_t existing_len)
{
    static const char *const holders[] = {"/.claude/worktrees/", "/.worktrees/"};
    struct str rest, name;
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        if (!str_after(folder, holders[i], &rest) || !str_split(&rest, '/', &name))
            continue;
        size_t len = (size_t)(name.ptr - folder.ptr) + name.len;
        if (len > existing_len)
            return str_head(folder, len);
    }
    return STR_EMPTY;
}

static const struct folder *folder_of(struct locator *locator, struct str path)
{
    struct arena *arena = locator->arena;
    struct folder *folder = map_get(&locator->folders, path);
    if (folder)
        return folder;
    struct str existing = path, real = real_path_of(arena, path);
    while (real.len == 0 && str_starts(existing, "/") && existing.len > 1) {
        existing = path_parent(existing);
        real = real_path_of(arena, existing);
    }
    folder = arena_alloc(arena, sizeof(*folder));
    *folder = (struct folder){
        .real = arena_printf(arena, "%s%.*s", real.ptr, STR_ARG(str_skip(path, existing.len))),
        .exists = existing.len == path.len,
    };
    struct place place = place_find(arena, real, locator->home);
    if (place.is_project && str_equal(real_path_of(arena, place.root), locator->root))
        folder->tree = str_or(gone_worktree(folder->real, real.len), place.tree);
    else if (!place.is_project && path_within(real, locator->root))
        folder->tree = locator->root;
    map_put(&locator->folders, path, folder);
    return folder;
}

bool locator_name(struct hunk *hunk, struct str cwd, struct str project_root, void *arg)
{
    struct locator *locator = arg;
    if (!str_starts(hunk->path, "/"))
        return false;
    const struct folder *folder = folder_of(locator, path_parent(hunk->path));
    hunk->tree = folder->tree;
    if (hunk->tree.len == 0 && cwd.len > 1 && path_within(hunk->path, cwd)) {
        /* A worktree that is gone, of which only the ledger knows the project. */
        const struct folder *start = folder_of(locator, cwd);
        if (!start->exists && str_equal(folder_of(locator, project_root)->real, locator->root))
            hunk->tree = start->real;
    }
    struct str real =
        arena_printf(locator->arena, "%s/%.*s", folder->real.ptr, STR_ARG(path_base(hunk->path)));
    hunk->name = str_skip(real, hunk->tree.len + 1);
    return hunk->tree.len > 0;
}
