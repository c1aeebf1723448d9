#include "tma1/sensors/place.h"

#include "tma1/base/fs.h"
#include "tma1/ingest/repository.h"

#include <stdlib.h>
#include <sys/stat.h>

/* By their real paths, as either may be reached through a link. */
static bool holds_home(struct arena *arena, struct str folder, struct str home)
{
    char *real_folder = realpath(arena_copy(arena, folder).ptr, NULL);
    char *real_home = realpath(arena_copy(arena, home).ptr, NULL);
    folder = str_or(str_of(real_folder), folder);
    bool holds = str_is(folder, "/") || path_within(str_or(str_of(real_home), home), folder);
    free(real_folder);
    free(real_home);
    return holds;
}

struct place place_find(struct arena *arena, struct str folder, struct str home)
{
    folder = arena_copy(arena, folder);
    struct place place = {.root = folder, .tree = folder};
    struct stat info;
    if (!str_starts(folder, "/") || !fs_is_folder(folder.ptr))
        return place;
    struct str checkout = STR_EMPTY;
    struct str at = folder;
    for (; at.len > 1 && !holds_home(arena, at, home); at = path_parent(at)) {
        const char *git = arena_printf(arena, "%.*s/.git", STR_ARG(at)).ptr;
        if (checkout.len == 0 && stat(git, &info) == 0)
            checkout = at;
    }
    struct str root = repository_above(arena, folder, at.len);
    place.is_too_wide = at.len == folder.len;
    place.is_project = root.len > 0;
    if (place.is_project) {
        place.root = arena_copy(arena, root);
        place.tree = arena_copy(arena, str_or(checkout, root));
    }
    return place;
}
