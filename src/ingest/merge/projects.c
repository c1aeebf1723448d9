/* Which project a folder belongs to: the repository above it, a worktree's being its main one. */
#include "parts.h"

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

/* The nearest repository, else the nearest manifest, among the folders of a path longer than
 * `floor`. Empty when there is neither. */
static struct str search_upwards(struct arena *arena, struct str folder, size_t floor)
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

static struct str look_up(struct merger *merger, struct str folder)
{
    struct ledger *ledger = merger->ledger;
    struct arena *arena = &merger->arena;
    if (!str_starts(folder, "/"))
        return STR_EMPTY;
    if (S_ISDIR(mode_of(folder, "."))) {
        struct str root = str_or(search_upwards(arena, folder, 1), folder);
        LEDGER_RUN(ledger, "ledger/sessions#put_folder", TEXT_ARG(folder), TEXT_ARG(root));
        return root;
    }
    struct str root;
    if (ledger_load_bytes(ledger,
                          LEDGER_BIND(ledger, "ledger/sessions#find_folder", TEXT_ARG(folder)),
                          arena, &root))
        return root;
    /* A repository of dotfiles at the home would otherwise take every deleted project. */
    size_t floor = path_within(folder, merger->home) ? merger->home.len : 1;
    return str_or(above_worktrees(folder), search_upwards(arena, folder, floor));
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

static struct str without_final_slash(struct str folder)
{
    while (folder.len > 1 && str_ends(folder, "/"))
        folder.len--;
    return folder;
}

struct str project_root(struct merger *merger, struct str cwd, struct str session_cwd)
{
    session_cwd = without_final_slash(session_cwd);
    cwd = str_or(without_final_slash(cwd), session_cwd);
    struct str root = known_root(merger, cwd);
    if (root.len > 0)
        return root;
    bool is_below_start = path_within(cwd, session_cwd) && session_cwd.len > 1 &&
                          !str_equal(session_cwd, merger->home);
    return is_below_start ? str_or(known_root(merger, session_cwd), session_cwd) : cwd;
}
