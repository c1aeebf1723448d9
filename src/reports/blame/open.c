/* The file that a blame asks about: whether it may be read, and what it was called before. */
#include "blamed.h"
#include "chronicle.h"
#include "locator.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"
#include "tma1/sensors/place.h"
#include "tma1/store/sql.h"

#include <errno.h>

#define RENAME_SEARCH_COMMITS 20000

int line_range_parse(struct str text, struct line_range *range, struct error *err)
{
    *range = (struct line_range){1, 0};
    if (text.len == 0)
        return 0;
    struct str last = text, first = STR_EMPTY;
    str_split(&last, '-', &first);
    if (!str_to_int(first, &range->first) ||
        !str_to_int(first.len < text.len ? last : first, &range->last) || range->first < 1 ||
        range->last < range->first)
        return error_set(err,
                         "'%.*s' is not a line; write a number from 1, or a range such as 12-30",
                         STR_ARG(text_cut(text, 100)));
    return 0;
}

static bool lies_in_git_folder(struct str path)
{
    struct str part;
    while (str_split(&path, '/', &part)) {
        if (str_is_nocase(part, ".git"))
            return true;
    }
    return false;
}

/* Takes the file's own project if tma1 knows that, and else the nearest known one above it. */
static bool find_project(struct blame *blame)
{
    struct arena *arena = blame->arena;
    struct place place = place_find(arena, path_parent(blame->path), blame->home);
    struct str own = place.is_project ? real_path_of(arena, place.root) : STR_EMPTY;
    struct str root, found = STR_EMPTY;
    for (size_t at = 0; map_next(&blame->projects->roots, &at, &root);) {
        struct str real = real_path_of(arena, root);
        bool is_own = real.len > 0 && str_equal(real, own);
        if (is_own || (real.len > found.len && path_within(blame->path, real) &&
                       !place_find(arena, real, blame->home).is_too_wide)) {
            found = real;
            blame->project_root = arena_copy(arena, root);
        }
        if (is_own)
            break;
    }
    blame->root = place.is_project ? own : found;
    blame->tree = place.is_project ? place.tree : found;
    return found.len > 0;
}

static int read_content(struct blame *blame, struct error *err)
{
    struct buf content = BUF_INIT;
    int rc = fs_read_file(blame->path.ptr, BLAME_FILE_MAX, &content, err);
    blame->content = arena_take(blame->arena, &content);
    if (rc < 0 && err->code != EFBIG)
        return -1;
    if (rc < 0 || content_is_too_large(blame->content))
        return error_set(err, "'%s' is larger than %zu MiB or %d lines", blame->path.ptr,
                         BLAME_FILE_MAX >> 20, BLAME_LINES_MAX);
    if (content_is_binary(blame->content))
        return error_set(err, "'%s' is a binary file", blame->path.ptr);
    struct str line;
    for (struct str rest = blame->content; str_split(&rest, '\n', &line);)
        blame->line_count++;
    int64_t count = (int64_t)blame->line_count;
    if (blame->range.last > 0 && blame->range.first > count)
        return error_set(err, "'%s' has only %zu line%s", blame->path.ptr, blame->line_count,
                         count == 1 ? "" : "s");
    if (blame->range.last == 0 || blame->range.last > count)
        blame->range.last = count;
    return 0;
}

static bool has_file(const git_tree *tree, struct str name)
{
    git_tree_entry *entry = NULL;
    bool has = tree && git_tree_entry_bypath(&entry, tree, name.ptr) == 0;
    git_tree_entry_free(entry);
    return has;
}

/* Returns false at the commit that created the file. */
static bool look_for_rename(struct blame *blame, git_commit *commit)
{
    struct str name = blame->names[blame->name_count - 1];
    git_tree *tree = NULL, *parent = tree_of_parent(commit, 0);
    (void)git_commit_tree(&tree, commit);
    bool goes_on =
        git_commit_parentcount(commit) > 1 || !has_file(tree, name) || has_file(parent, name);
    if (!goes_on && parent) {
        struct map renames = {0};
        diff_renames(blame->arena, git_commit_owner(commit), parent, tree, &renames);
        const char *old_name = map_get(&renames, name);
        if (old_name) {
            blame->names[blame->name_count++] = str_of(old_name);
            goes_on = blame->name_count < BLAME_NAMES_MAX;
        }
        map_release(&renames, NULL);
    }
    git_tree_free(parent);
    git_tree_free(tree);
    return goes_on;
}

static void find_former_names(struct blame *blame, git_repository *repository)
{
    git_revwalk *walk = NULL;
    bool goes_on = git_revwalk_new(&walk, repository) == 0 && git_revwalk_push_head(walk) == 0;
    git_oid id;
    for (int i = 0; goes_on && i < RENAME_SEARCH_COMMITS && git_revwalk_next(&id, walk) == 0; i++) {
        git_commit *commit = NULL;
        goes_on =
            git_commit_lookup(&commit, repository, &id) == 0 && look_for_rename(blame, commit);
        git_commit_free(commit);
    }
    git_revwalk_free(walk);
}

static void ask_git(struct blame *blame)
{
    struct error err;
    git_repository *repository = chronicle_open(blame->tree, &err);
    blame->is_in_git = repository || err.code != ENOENT;
    blame->is_private = true;
    if (!repository)
        return;
    struct working_file file = {blame->names[0]};
    chronicle_find_in_head(blame->arena, repository, &file);
    int is_ignored = true;
    if (!file.blob && git_ignore_path_is_ignored(&is_ignored, repository, file.name.ptr) < 0)
        is_ignored = true;
    blame->is_private = !file.blob && is_ignored;
    if (file.blob && !str_equal(file.name_in_head, file.name))
        blame->names[blame->name_count++] = file.name_in_head;
    if (file.blob)
        find_former_names(blame, repository);
    git_blob_free(file.blob);
    git_repository_free(repository);
}

/* Worktrees put anything before a name, so the store finds the paths that end in one. */
static void ask_for_edits(const struct blame *blame, struct buf *sql)
{
    struct buf conditions = BUF_INIT, ending = BUF_INIT, endings = BUF_INIT;
    for (size_t i = 0; i < blame->name_count; i++) {
        buf_clear(&ending);
        json_add_string(&ending, arena_printf(blame->arena, "/%s", blame->names[i].ptr));
        buf_add_char(&endings, ' ');
        SQL_RENDER(&endings, "reports/blame#or_ending",
                   SQL_ARG_TEXT("ending", str_skip(buf_str(&ending), 1)));
    }
    SQL_RENDER(&conditions, "reports/blame#of_file",
               SQL_ARG_FRAGMENT("endings", buf_str(&endings)));
    SQL_RENDER(sql, "reports/blame#edits", SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
               SQL_ARG_INT("most", EDITS_PER_READ));
    buf_release(&conditions);
    buf_release(&endings);
    buf_release(&ending);
}

struct blame *blame_open(struct arena *arena, const struct blame_question *question,
                         struct buf statements[], struct error *err)
{
    struct blame *blame = arena_alloc(arena, sizeof(*blame));
    *blame = (struct blame){
        .arena = arena,
        .projects = question->projects,
        .home = question->home,
        .path = real_path_of(arena, question->path),
        .range = question->lines,
    };
    struct stat info;
    if (stat(blame->path.ptr, &info) < 0 || !S_ISREG(info.st_mode) ||
        lies_in_git_folder(blame->path) || !find_project(blame)) {
        error_set_code(err, ENOENT,
                       "'%.*s' is not a file of a project in which an agent has worked",
                       STR_ARG(text_cut(question->path, 500)));
        return NULL;
    }
    if (read_content(blame, err) < 0)
        return NULL;
    blame->names[blame->name_count++] = str_skip(blame->path, blame->tree.len + 1);
    ask_git(blame);
    ask_for_edits(blame, &statements[BLAME_READ_EDITS]);
    return blame;
}
