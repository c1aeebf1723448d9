#include "repository.h"

#include "sample.h"

#include "tma1/base/clock.h"
#include "tma1/sensors/libgit.h"

#include <git2.h>
#include <string.h>

struct sample_edit {
    const char *path;
    const char *hunk;
    const char *commit;
    int64_t commit_ms;
    bool is_made;
    struct sample_edit *next;
};

void repository_note(struct repository *repository, const char *path, const char *hunk,
                     const char *commit, int64_t commit_ms)
{
    struct arena *arena = &repository->arena;
    struct sample_edit *edit = arena_alloc(arena, sizeof(*edit));
    *edit = (struct sample_edit){
        .path = arena_copy(arena, str_of(path)).ptr,
        .hunk = arena_copy(arena, str_of(hunk)).ptr,
        .commit = arena_copy(arena, str_of(commit)).ptr,
        .commit_ms = commit_ms,
        .next = repository->first,
    };
    repository->first = edit;
}

void repository_release(struct repository *repository)
{
    arena_release(&repository->arena);
}

static void add_file(struct buf *out, const struct repository *repository, const char *path)
{
    for (const struct sample_edit *edit = repository->first; edit; edit = edit->next) {
        if (strcmp(edit->path, path) != 0)
            continue;
        size_t before = out->len;
        sample_add_side(out, edit->hunk, edit->is_made);
        if (out->len > before)
            buf_add_char(out, '\n');
    }
}

static bool is_first_of_its_file(const struct repository *repository,
                                 const struct sample_edit *edit)
{
    const struct sample_edit *first = repository->first;
    while (strcmp(first->path, edit->path) != 0)
        first = first->next;
    return first == edit;
}

static int stage_file(git_index *index, const struct repository *repository, const char *path)
{
    struct buf text = BUF_INIT;
    add_file(&text, repository, path);
    const git_index_entry entry = {.mode = GIT_FILEMODE_BLOB, .path = path};
    int rc = git_index_add_from_buffer(index, &entry, buf_cstr(&text), text.len);
    buf_release(&text);
    return rc;
}

/* Commits the index on top of `*head`, which may be NULL, and replaces that. */
static int commit(git_repository *git, git_index *index, git_commit **head, const char *subject,
                  int64_t ms)
{
    git_oid id;
    git_tree *tree = NULL;
    git_signature *author = NULL;
    int rc = git_index_write_tree(&id, index);
    if (rc == 0)
        rc = git_tree_lookup(&tree, git, &id);
    if (rc == 0)
        rc = git_signature_new(&author, "Sample", "sample@example.com", ms / MS_PER_SECOND, 0);
    if (rc == 0)
        rc = git_commit_create_v(&id, git, "HEAD", author, author, NULL, subject, tree,
                                 *head ? 1 : 0, *head);
    git_commit_free(*head);
    *head = NULL;
    if (rc == 0)
        rc = git_commit_lookup(head, git, &id);
    git_signature_free(author);
    git_tree_free(tree);
    return rc;
}

static int write_commits(struct repository *repository, git_repository *git, int64_t start_ms)
{
    git_index *index = NULL;
    git_commit *head = NULL;
    int rc = git_repository_index(&index, git);
    for (const struct sample_edit *edit = repository->first; edit && rc == 0; edit = edit->next) {
        if (is_first_of_its_file(repository, edit))
            rc = stage_file(index, repository, edit->path);
    }
    if (rc == 0)
        rc = commit(git, index, &head, "Start the project", start_ms);
    for (struct sample_edit *edit = repository->first; edit && rc == 0; edit = edit->next) {
        if (edit->commit_ms == 0)
            continue;
        edit->is_made = true;
        rc = stage_file(index, repository, edit->path);
        if (rc == 0 && (!edit->next || edit->next->commit_ms != edit->commit_ms))
            rc = commit(git, index, &head, edit->commit, edit->commit_ms);
    }
    if (rc == 0)
        rc = git_index_write(index);
    git_commit_free(head);
    git_index_free(index);
    return rc;
}

static void write_working_tree(struct repository *repository, struct stage *stage,
                               const char *project)
{
    for (struct sample_edit *edit = repository->first; edit; edit = edit->next)
        edit->is_made = true;
    for (const struct sample_edit *edit = repository->first; edit; edit = edit->next) {
        if (!is_first_of_its_file(repository, edit))
            continue;
        struct buf text = BUF_INIT;
        add_file(&text, repository, edit->path);
        stage_append(stage, arena_printf(&repository->arena, "%s/%s", project, edit->path).ptr,
                     buf_str(&text));
        buf_release(&text);
    }
}

void repository_write(struct repository *repository, struct stage *stage, const char *project,
                      int64_t start_ms)
{
    if (stage->has_failed)
        return;
    libgit_start();
    const char *folder = arena_printf(&repository->arena, "%s/%s", stage->home, project).ptr;
    git_repository_init_options options = {
        .version = GIT_REPOSITORY_INIT_OPTIONS_VERSION,
        .flags = GIT_REPOSITORY_INIT_MKPATH,
        .initial_head = "main",
    };
    git_repository *git = NULL;
    if (git_repository_init_ext(&git, folder, &options) < 0 ||
        write_commits(repository, git, start_ms) < 0) {
        const git_error *cause = git_error_last();
        error_set(&stage->failure, "cannot write the repository '%s': %s", folder,
                  cause ? cause->message : "unknown error");
        stage->has_failed = true;
    }
    git_repository_free(git);
    write_working_tree(repository, stage, project);
}
