/* Which project a folder belongs to, also once it is gone. */
#include "parts.h"

#include "tma1/base/fs.h"
#include "tma1/ingest/repository.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Agents keep their worktrees inside the repository, which the path still shows. */
static struct str above_worktrees(struct str folder)
{
    static const char *const holders[] = {"/.claude/worktrees/", "/.worktrees/"};
    struct str name;
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        if (str_after(folder, holders[i], &name))
            return str_head(folder, folder.len - name.len - strlen(holders[i]));
    }
    return STR_EMPTY;
}

/* `folder` is followed by a NUL. */
static struct str look_up(struct merger *merger, struct str folder)
{
    struct ledger *ledger = merger->ledger;
    struct arena *arena = &merger->arena;
    if (!str_starts(folder, "/"))
        return STR_EMPTY;
    struct stat info;
    if (stat(folder.ptr, &info) == 0 && S_ISDIR(info.st_mode)) {
        struct str root = str_or(repository_above(arena, folder, 1), folder);
        LEDGER_RUN(ledger, "ledger/sessions#put_folder", TEXT_ARG(folder), TEXT_ARG(root));
        return root;
    }
    struct str root;
    if (db_load_bytes(&ledger->db,
                      LEDGER_BIND(ledger, "ledger/sessions#find_folder", TEXT_ARG(folder)), arena,
                      &root))
        return root;
    /* A repository of dotfiles at the home would otherwise take every deleted project. */
    size_t floor = path_within(folder, merger->home) ? merger->home.len : 1;
    return str_or(above_worktrees(folder), repository_above(arena, folder, floor));
}

/* Empty for a folder that is gone and left no trace of its project. */
static struct str known_root(struct merger *merger, struct str folder)
{
    struct str *root = map_get(&merger->projects, folder);
    if (!root) {
        root = arena_alloc(&merger->arena, sizeof(*root));
        *root = look_up(merger, arena_copy(&merger->arena, folder));
        map_put(&merger->projects, folder, root);
    }
    return *root;
}

struct str project_root(struct merger *merger, struct str cwd, struct str session_cwd)
{
    session_cwd = path_without_final_slash(session_cwd);
    cwd = str_or(path_without_final_slash(cwd), session_cwd);
    struct str root = known_root(merger, cwd);
    if (root.len > 0)
        return root;
    bool is_below_start = path_within(cwd, session_cwd) && session_cwd.len > 1 &&
                          !str_equal(session_cwd, merger->home);
    return is_below_start ? str_or(known_root(merger, session_cwd), session_cwd) : cwd;
}

static struct str place_in_main_tree(struct arena *arena, struct str folder, struct str root)
{
    struct stat info;
    for (struct str tree = folder; tree.len > 1; tree = path_parent(tree)) {
        if (stat(arena_printf(arena, "%.*s/.git", STR_ARG(tree)).ptr, &info) == 0)
            return arena_printf(arena, "%.*s%.*s", STR_ARG(root),
                                STR_ARG(str_skip(folder, tree.len)));
    }
    return STR_EMPTY;
}

void folder_twins(struct merger *merger, struct str folder, struct str twins[FOLDER_TWINS])
{
    struct arena *arena = &merger->arena;
    twins[0] = twins[1] = twins[2] = STR_EMPTY;
    if (!str_starts(folder, "/"))
        return;
    folder = arena_copy(arena, path_without_final_slash(folder));
    char *real = realpath(folder.ptr, NULL);
    if (!real) {
        twins[1] = look_up(merger, folder);
        return;
    }
    twins[0] = arena_copy(arena, str_of(real));
    twins[1] = repository_above(arena, twins[0], 1);
    twins[2] = place_in_main_tree(arena, twins[0], twins[1]);
    free(real);
}
