#include "chronicle.h"

#include "tma1/base/clock.h"
#include "tma1/sensors/libgit.h"

#include <errno.h>
#include <stdlib.h>

#define PARENTS_MAX 8

/* One commit as it is compared with its parents. */
struct visit {
    struct chronicle *chronicle;
    git_commit *commit;
    git_tree *tree;
    git_tree *parents[PARENTS_MAX];
    size_t parent_count;
    struct map renames;
    struct revision *revision; /* NULL until a traced file is met */
    bool loses_traced_file;
    bool gains_file;
};

struct id_stack {
    git_oid *items;
    size_t count;
    size_t capacity;
};

void chronicle_release(struct chronicle *chronicle)
{
    map_release(&chronicle->births, NULL);
}

int chronicle_error(struct error *err)
{
    return error_set(err, "%s", git_error_last() ? git_error_last()->message : "git gave no cause");
}

git_repository *chronicle_open(struct str tree, struct error *err)
{
    git_repository *repository = NULL;
    int rc =
        str_starts(tree, "/") ? libgit_open(&repository, tree, LIBGIT_AT_FOLDER) : GIT_ENOTFOUND;
    if (rc == GIT_ENOTFOUND)
        error_set_code(err, ENOENT, "'%.*s' is not a git repository", STR_ARG(tree));
    else if (rc < 0)
        chronicle_error(err);
    return repository;
}

/* Keeps a date that a broken commit gives from overflowing. */
static int64_t instant_of(const git_signature *signature)
{
    int64_t seconds = signature->when.time;
    return seconds < 0 || seconds > INT64_C(1) << 37 ? 0 : seconds * MS_PER_SECOND;
}

struct revision *chronicle_revision(struct arena *arena, git_commit *commit)
{
    struct revision *revision = arena_alloc(arena, sizeof(*revision));
    *revision = (struct revision){
        .id = arena_copy(arena, str_of(git_oid_tostr_s(git_commit_id(commit)))),
        .subject = arena_copy(arena, str_of(git_commit_summary(commit))),
        .author = arena_copy(arena, str_of(git_commit_author(commit)->name)),
        .authored_ms = instant_of(git_commit_author(commit)),
        .committed_ms = instant_of(git_commit_committer(commit)),
    };
    return revision;
}

struct revision *chronicle_working_revision(struct arena *arena, struct str tree)
{
    /* Later than any edit, whatever the agent's clock said. */
    const int64_t never_ms = INT64_MAX / 2;
    struct revision *revision = arena_alloc(arena, sizeof(*revision));
    *revision = (struct revision){
        .tree = arena_copy(arena, tree), .authored_ms = never_ms, .committed_ms = never_ms};
    return revision;
}

static struct str id_bytes(const git_oid *id)
{
    return (struct str){(const char *)id->id, sizeof(id->id)};
}

static bool is_comparable(struct str content)
{
    return !content_is_binary(content) && !content_is_too_large(content);
}

/* A line is added when none of the versions `before` has it. Each is NULL where there was none. */
static void match_versions(const struct chronicle *chronicle, struct file_change *change,
                           git_blob *const before[], size_t count, struct str after)
{
    if (change->file->count == 0 || !is_comparable(after))
        return;
    for (size_t i = 0; i < count; i++) {
        if (blob_content(before[i]).len > BLAME_FILE_MAX)
            return;
    }
    change->lines = keyed_lines_of(after);
    change->is_added = xcalloc(change->lines.count + 1, sizeof(bool));
    change->is_new = true;
    for (size_t i = 0; i < count; i++) {
        size_t *origins =
            diff_origins(blob_content(before[i]), after, change->lines.count,
                         change->revision->id.len == 0, count == 1 ? &change->removed : NULL);
        for (size_t line = 0; line < change->lines.count; line++)
            change->is_added[line] = origins[line] == 0 && (i == 0 || change->is_added[line]);
        change->is_new &= blob_content(before[i]).len == 0;
        free(origins);
    }
    const struct revision *base =
        before[0] ? map_get(&chronicle->births, id_bytes(git_blob_id(before[0]))) : NULL;
    change->base_ms = base ? base->authored_ms : 0;
    trace_match(change);
    map_release(&change->removed, NULL);
    free(change->is_added);
    free(change->lines.items);
}

static void note_gain_or_loss(const char *name, const git_oid *before, const git_oid *after,
                              void *arg)
{
    struct visit *visit = arg;
    visit->gains_file |= !before;
    visit->loses_traced_file |= !after && map_get(&visit->chronicle->trace->files, str_of(name));
}

static void match_file(const char *name, const git_oid *old_id, const git_oid *new_id, void *arg)
{
    (void)old_id;
    struct visit *visit = arg;
    struct chronicle *chronicle = visit->chronicle;
    struct file_change change = {.file = map_get(&chronicle->trace->files, str_of(name))};
    if (!change.file)
        return;
    if (!visit->revision)
        visit->revision = chronicle_revision(chronicle->trace->arena, visit->commit);
    change.revision = visit->revision;
    const char *old_name = map_get(&visit->renames, str_of(name));
    git_blob *before[PARENTS_MAX] = {0}, *after = blob_in_tree(visit->tree, name);
    bool is_inherited = false;
    for (size_t i = 0; i < visit->parent_count; i++) {
        before[i] = blob_in_tree(visit->parents[i], name);
        if (!before[i] && old_name)
            before[i] = blob_in_tree(visit->parents[i], old_name);
        is_inherited |= new_id && before[i] && git_oid_equal(new_id, git_blob_id(before[i]));
    }
    if (!is_inherited && (after || !new_id)) {
        match_versions(chronicle, &change, before, visit->parent_count, blob_content(after));
        if (new_id)
            map_put(&chronicle->births, id_bytes(new_id), visit->revision);
    }
    for (size_t i = 0; i < visit->parent_count; i++)
        git_blob_free(before[i]);
    git_blob_free(after);
}

static void follow_renames(struct visit *visit, git_repository *repository)
{
    struct trace *trace = visit->chronicle->trace;
    diff_trees(repository, visit->parents[0], visit->tree, note_gain_or_loss, visit);
    if (!visit->loses_traced_file || !visit->gains_file)
        return;
    diff_renames(trace->arena, repository, visit->parents[0], visit->tree, &visit->renames);
    const char *old_name;
    struct str name;
    for (size_t at = 0; (old_name = map_next(&visit->renames, &at, &name));) {
        if (map_get(&trace->files, str_of(old_name)))
            trace_rename(trace, str_of(old_name), name);
    }
}

static void match_commit(struct chronicle *chronicle, git_commit *commit)
{
    struct visit visit = {chronicle, commit, .parent_count = 1};
    unsigned parents = git_commit_parentcount(commit);
    bool is_whole = parents <= PARENTS_MAX && git_commit_tree(&visit.tree, commit) == 0;
    for (unsigned i = 0; is_whole && i < parents; i++) {
        visit.parents[i] = tree_of_parent(commit, i);
        visit.parent_count = i + 1;
        is_whole = visit.parents[i] != NULL;
    }
    if (is_whole) {
        follow_renames(&visit, git_commit_owner(commit));
        diff_trees(git_commit_owner(commit), visit.parents[0], visit.tree, match_file, &visit);
    }
    map_release(&visit.renames, NULL);
    for (size_t i = 0; i < visit.parent_count; i++)
        git_tree_free(visit.parents[i]);
    git_tree_free(visit.tree);
}

static void push(struct id_stack *stack, const git_oid *id)
{
    stack->items = xgrow(stack->items, &stack->capacity, stack->count + 1, sizeof(*id));
    stack->items[stack->count++] = *id;
}

static void push_head(struct id_stack *stack, git_repository *repository)
{
    git_oid id;
    if (git_reference_name_to_id(&id, repository, "HEAD") == 0)
        push(stack, &id);
}

static void push_branches(struct id_stack *stack, git_repository *repository)
{
    git_branch_iterator *branches = NULL;
    git_reference *tip;
    git_branch_t kind;
    (void)git_branch_iterator_new(&branches, repository, GIT_BRANCH_LOCAL);
    while (branches && git_branch_next(&tip, &kind, branches) == 0) {
        if (git_reference_target(tip))
            push(stack, git_reference_target(tip));
        git_reference_free(tip);
    }
    git_branch_iterator_free(branches);
    git_strarray worktrees = {0};
    (void)git_worktree_list(&worktrees, repository);
    for (size_t i = 0; i < worktrees.count; i++) {
        if (git_repository_head_for_worktree(&tip, repository, worktrees.strings[i]) < 0)
            continue;
        if (git_reference_target(tip))
            push(stack, git_reference_target(tip));
        git_reference_free(tip);
    }
    git_strarray_dispose(&worktrees);
}

/* libgit2's own walk reads all of history before it sorts, and fails in a shallow clone. */
void chronicle_add_commits(struct chronicle *chronicle, git_repository *repository,
                           bool all_branches, int64_t since_ms)
{
    static char entered, finished;
    struct map states = {0};
    struct id_stack stack = {0};
    if (all_branches)
        push_branches(&stack, repository);
    push_head(&stack, repository);
    while (stack.count > 0) {
        git_oid id = stack.items[stack.count - 1];
        const char *state = map_get(&states, id_bytes(&id));
        git_commit *commit = NULL;
        bool counts = state != &finished && git_commit_lookup(&commit, repository, &id) == 0 &&
                      instant_of(git_commit_committer(commit)) + MS_PER_SECOND > since_ms;
        if (counts && !state) {
            map_put(&states, id_bytes(&id), &entered);
            for (unsigned i = git_commit_parentcount(commit); i-- > 0;)
                push(&stack, git_commit_parent_id(commit, i));
        } else {
            if (counts)
                match_commit(chronicle, commit);
            map_put(&states, id_bytes(&id), &finished);
            stack.count--;
        }
        git_commit_free(commit);
    }
    map_release(&states, NULL);
    free(stack.items);
}

void chronicle_find_in_head(struct arena *arena, git_repository *repository,
                            struct working_file *file)
{
    git_tree *head = tree_of_head(repository);
    struct str name = arena_copy(arena, file->name);
    file->blob = blob_in_tree(head, name.ptr);
    git_index *index = NULL;
    if (head && !file->blob && git_repository_index(&index, repository) == 0 &&
        git_index_get_bypath(index, name.ptr, 0)) {
        struct map renames = {0};
        diff_renames(arena, repository, head, NULL, &renames);
        name = str_of(map_get(&renames, name));
        file->blob = name.len > 0 ? blob_in_tree(head, name.ptr) : NULL;
        map_release(&renames, NULL);
    }
    file->name_in_head = file->blob ? name : STR_EMPTY;
    git_index_free(index);
    git_tree_free(head);
}

void chronicle_add_working(struct chronicle *chronicle, const struct revision *revision,
                           const struct working_file *file)
{
    if (file->blob)
        trace_rename(chronicle->trace, file->name_in_head, file->name);
    struct file_change change = {revision, trace_file(chronicle->trace, file->name)};
    if (!str_equal(blob_content(file->blob), file->content))
        match_versions(chronicle, &change, &file->blob, 1, file->content);
}
