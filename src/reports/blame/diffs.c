/* Differences between texts and between trees. */
#include "chronicle.h"

#include <stdlib.h>

#define FOLDER_DEPTH_MAX 128

struct str blob_content(const git_blob *blob)
{
    return blob ? (struct str){git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob)}
                : STR_EMPTY;
}

git_blob *blob_in_tree(git_tree *tree, const char *name)
{
    git_object *blob = NULL;
    if (tree)
        (void)git_object_lookup_bypath(&blob, (git_object *)tree, name, GIT_OBJECT_BLOB);
    return (git_blob *)blob;
}

git_tree *tree_of_head(git_repository *repository)
{
    git_object *tree = NULL;
    if (repository)
        (void)git_revparse_single(&tree, repository, "HEAD^{tree}");
    return (git_tree *)tree;
}

git_tree *tree_of_parent(const git_commit *commit, unsigned parent)
{
    git_commit *found = NULL;
    git_tree *tree = NULL;
    if (git_commit_parent(&found, commit, parent) == 0)
        (void)git_commit_tree(&tree, found);
    git_commit_free(found);
    return tree;
}

struct origins {
    size_t *lines;
    size_t count;
    size_t filled;
    size_t next_old; /* from 1 */
    struct map *removed;
    struct buf scratch;
};

static void fill_unchanged(struct origins *origins, size_t end)
{
    while (origins->filled < end && origins->filled < origins->count)
        origins->lines[origins->filled++] = origins->next_old++;
}

static int on_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *arg)
{
    (void)delta;
    struct origins *origins = arg;
    /* A hunk that adds nothing names the line before it. */
    fill_unchanged(origins, (size_t)hunk->new_start - (hunk->new_lines > 0));
    origins->filled += (size_t)hunk->new_lines;
    origins->next_old += (size_t)hunk->old_lines;
    return 0;
}

static int on_line(const git_diff_delta *delta, const git_diff_hunk *hunk,
                   const git_diff_line *line, void *arg)
{
    (void)delta;
    (void)hunk;
    struct origins *origins = arg;
    struct str rest = {line->content, line->content_len}, text;
    if (origins->removed && line->origin == GIT_DIFF_LINE_DELETION &&
        str_split(&rest, '\n', &text)) {
        struct line_key key = line_key_of(text, &origins->scratch);
        map_put(origins->removed, STR_BYTES_OF(key.hash), origins->removed);
    }
    return 0;
}

size_t *diff_origins(struct str before, struct str after, size_t count, bool ignores_endings,
                     struct map *removed)
{
    struct origins origins = {xcalloc(count + 1, sizeof(size_t)), count, 0, 1, removed};
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.context_lines = 0;
    options.flags = GIT_DIFF_FORCE_TEXT | (ignores_endings ? GIT_DIFF_IGNORE_WHITESPACE_EOL : 0);
    if (before.len > 0 && git_diff_buffers(before.ptr, before.len, NULL, after.ptr, after.len, NULL,
                                           &options, NULL, NULL, on_hunk, on_line, &origins) == 0)
        fill_unchanged(&origins, count);
    buf_release(&origins.scratch);
    return origins.lines;
}

struct tree_walk {
    git_repository *repository;
    file_visitor visit;
    void *arg;
    struct buf name;
};

static const git_oid *id_if(const git_tree_entry *entry, git_object_t type)
{
    return entry && git_tree_entry_type(entry) == type ? git_tree_entry_id(entry) : NULL;
}

static git_tree *folder_of(const struct tree_walk *walk, const git_tree_entry *entry)
{
    git_tree *tree = NULL;
    if (id_if(entry, GIT_OBJECT_TREE))
        (void)git_tree_lookup(&tree, walk->repository, git_tree_entry_id(entry));
    return tree;
}

static void walk_folder(struct tree_walk *walk, const git_tree *before, const git_tree *after,
                        int depth);

/* NOLINTNEXTLINE(misc-no-recursion): FOLDER_DEPTH_MAX bounds it */
static void walk_entry(struct tree_walk *walk, const git_tree_entry *before,
                       const git_tree_entry *after, int depth)
{
    if (before && after && git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)))
        return;
    size_t len = walk->name.len;
    buf_add_cstr(&walk->name, git_tree_entry_name(after ? after : before));
    const git_oid *old_id = id_if(before, GIT_OBJECT_BLOB), *new_id = id_if(after, GIT_OBJECT_BLOB);
    if (old_id || new_id)
        walk->visit(buf_cstr(&walk->name), old_id, new_id, walk->arg);
    git_tree *old_folder = folder_of(walk, before), *new_folder = folder_of(walk, after);
    buf_add_char(&walk->name, '/');
    if (depth < FOLDER_DEPTH_MAX)
        walk_folder(walk, old_folder, new_folder, depth + 1);
    git_tree_free(old_folder);
    git_tree_free(new_folder);
    buf_set_len(&walk->name, len);
}

/* NOLINTNEXTLINE(misc-no-recursion): FOLDER_DEPTH_MAX bounds it */
static void walk_folder(struct tree_walk *walk, const git_tree *before, const git_tree *after,
                        int depth)
{
    /* Both are in git's order, and an index past the end gives NULL. */
    for (size_t i = 0, j = 0;;) {
        const git_tree_entry *old = before ? git_tree_entry_byindex(before, i) : NULL;
        const git_tree_entry *new = after ? git_tree_entry_byindex(after, j) : NULL;
        if (!old && !new)
            return;
        int order = old && new ? git_tree_entry_cmp(old, new) : (old ? -1 : 1);
        walk_entry(walk, order <= 0 ? old : NULL, order >= 0 ? new : NULL, depth);
        i += order <= 0;
        j += order >= 0;
    }
}

void diff_trees(git_repository *repository, const git_tree *before, const git_tree *after,
                file_visitor visit, void *arg)
{
    struct tree_walk walk = {repository, visit, arg};
    walk_folder(&walk, before, after, 0);
    buf_release(&walk.name);
}

void diff_renames(struct arena *arena, git_repository *repository, git_tree *before,
                  git_tree *after, struct map *renames)
{
    git_diff *diff = NULL;
    git_diff_find_options options;
    git_diff_find_options_init(&options, GIT_DIFF_FIND_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FIND_RENAMES;
    int rc = after ? git_diff_tree_to_tree(&diff, repository, before, after, NULL)
                   : git_diff_tree_to_index(&diff, repository, before, NULL, NULL);
    size_t count =
        rc == 0 && git_diff_find_similar(diff, &options) == 0 ? git_diff_num_deltas(diff) : 0;
    for (size_t i = 0; i < count; i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        if (delta->status == GIT_DELTA_RENAMED)
            map_put(renames, str_of(delta->new_file.path),
                    (void *)arena_copy(arena, str_of(delta->old_file.path)).ptr);
    }
    git_diff_free(diff);
}
