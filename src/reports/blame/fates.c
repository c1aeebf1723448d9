#include "fates.h"

#include "chronicle.h"
#include "locator.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <stdlib.h>

/* A branch may be rebased onto a rename that is older than its edits. */
#define RENAME_LOOKBACK_MS (30 * MS_PER_DAY)

struct working_tree {
    git_repository *repository; /* NULL when it is gone */
    const struct revision *revision;
};

static void free_tree(void *tree)
{
    git_repository_free(((struct working_tree *)tree)->repository);
    free(tree);
}

static const struct working_tree *tree_at(struct arena *arena, struct map *trees, struct str path)
{
    struct working_tree *tree = map_get(trees, path);
    if (!tree) {
        tree = xmalloc(sizeof(*tree));
        *tree = (struct working_tree){chronicle_open(path, NULL),
                                      chronicle_working_revision(arena, path)};
        map_put(trees, path, tree);
    }
    return tree;
}

static void add_working_files(struct chronicle *chronicle)
{
    struct arena *arena = chronicle->trace->arena;
    struct map trees = {0}, seen = {0};
    struct buf path = BUF_INIT, content = BUF_INIT;
    for (const struct recorded_edit *edit = chronicle->trace->edits; edit; edit = edit->next) {
        for (const struct hunk *hunk = edit->hunks; hunk; hunk = hunk->next) {
            buf_clear(&path);
            buf_printf(&path, "%.*s/%.*s", STR_ARG(hunk->tree), STR_ARG(hunk->name));
            const struct working_tree *tree = tree_at(arena, &trees, hunk->tree);
            if (!tree->repository || map_put(&seen, buf_str(&path), &seen))
                continue;
            buf_clear(&content);
            (void)fs_read_file(path.data, BLAME_FILE_MAX, &content, NULL);
            struct working_file file = {hunk->name, buf_str(&content)};
            chronicle_find_in_head(arena, tree->repository, &file);
            chronicle_add_working(chronicle, tree->revision, &file);
            git_blob_free(file.blob);
        }
    }
    buf_release(&content);
    buf_release(&path);
    map_release(&seen, NULL);
    map_release(&trees, free_tree);
}

struct tally {
    const struct revision *revision;
    size_t lines;
};

/* Any commit beats a working tree. Then more lines win, and then the earlier. */
static bool holds_more(struct tally a, struct tally b, int64_t edit_ms)
{
    if (!b.revision || (a.revision->id.len > 0) != (b.revision->id.len > 0))
        return !b.revision || a.revision->id.len > 0;
    if (a.lines != b.lines)
        return a.lines > b.lines;
    return revision_took_ms(a.revision, edit_ms) < revision_took_ms(b.revision, edit_ms);
}

/* Counts one more line for the revision. */
static struct tally count_line(struct map *counts, const struct revision *revision)
{
    struct str key = str_or(revision->id, revision->tree);
    size_t *count = map_get_or_add(counts, key, sizeof(*count));
    return (struct tally){revision, ++*count};
}

/* Where most of the edit's lines went, or for one that only removed lines, where they left. */
static const struct revision *destination_of(const struct recorded_edit *edit)
{
    struct map counts = {0};
    struct tally best = {0};
    for (const struct hunk *hunk = edit->hunks; hunk; hunk = hunk->next) {
        bool writes = false;
        for (size_t i = 0; i < hunk->count; i++) {
            const struct revision *revision = hunk->lines[i].landing.revision;
            writes |= hunk->lines[i].is_written && hunk->lines[i].key.letters > 0;
            struct tally tally = revision ? count_line(&counts, revision) : best;
            if (revision && holds_more(tally, best, edit->at_ms))
                best = tally;
        }
        struct tally removal = {hunk->removed_in, 0};
        if (!writes && removal.revision && holds_more(removal, best, edit->at_ms))
            best = removal;
    }
    map_release(&counts, free);
    return best.revision;
}

static bool is_ignored(git_repository *repository, const struct recorded_edit *edit)
{
    int ignores = true;
    for (const struct hunk *hunk = edit->hunks; hunk && ignores; hunk = hunk->next) {
        if (git_ignore_path_is_ignored(&ignores, repository, hunk->name.ptr) < 0)
            return false;
    }
    return ignores;
}

/* An edit of which nothing is left was a step towards its session's next edit of that file. `next`
 * has where that went, and edits come latest first. */
static const struct revision *follow_rework(struct map *next, const struct recorded_edit *edit)
{
    const struct revision *own = destination_of(edit), *later = NULL;
    for (const struct hunk *hunk = edit->hunks; hunk; hunk = hunk->next) {
        char *key = xasprintf("%s/%s", edit->session_id.ptr, hunk->name.ptr);
        if (own)
            map_put(next, str_of(key), (void *)own);
        else if (!later)
            later = map_get(next, str_of(key));
        free(key);
    }
    return own ? own : later;
}

static struct fates list_fates(git_repository *repository, const struct recorded_edit *latest)
{
    struct fates fates = {0};
    struct map next = {0};
    size_t capacity = 0;
    for (const struct recorded_edit *edit = latest; edit; edit = edit->next) {
        const struct revision *revision = follow_rework(&next, edit);
        bool is_committed = revision && revision->id.len > 0;
        if (!is_committed && is_ignored(repository, edit))
            continue;
        fates.items = xgrow(fates.items, &capacity, fates.count + 1, sizeof(*fates.items));
        fates.items[fates.count++] = (struct fate){edit, is_committed ? revision : NULL,
                                                   revision ? SHORT_UNCOMMITTED : SHORT_NOT_FOUND};
    }
    for (size_t i = 0; i < fates.count / 2; i++) {
        struct fate late = fates.items[i];
        fates.items[i] = fates.items[fates.count - 1 - i];
        fates.items[fates.count - 1 - i] = late;
    }
    map_release(&next, NULL);
    return fates;
}

int fates_find(struct arena *arena, struct str root, struct str home, const struct edit_row rows[],
               size_t count, struct fates *fates, struct error *err)
{
    *fates = (struct fates){0};
    git_repository *repository = chronicle_open(root, err);
    if (!repository)
        return -1;
    struct locator locator = {arena, real_path_of(arena, root), home};
    struct trace trace = {arena};
    struct chronicle chronicle = {&trace};
    for (size_t i = 0; i < count; i++)
        trace_add_edit(&trace, &rows[i], locator_name, &locator);
    if (trace.edits)
        chronicle_add_commits(&chronicle, repository, true, trace.earliest_ms - RENAME_LOOKBACK_MS);
    add_working_files(&chronicle);
    *fates = list_fates(repository, trace.edits);
    chronicle_release(&chronicle);
    trace_release(&trace);
    locator_release(&locator);
    git_repository_free(repository);
    return 0;
}
