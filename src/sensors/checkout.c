#include "checkout.h"

#include "moment.h"
#include "tma1/base/fs.h"
#include "tma1/base/log.h"
#include "tma1/config/config.h"
#include "tma1/sensors/libgit.h"

#include <git2.h>
#include <git2/sys/repository.h>
#include <stdlib.h>
#include <string.h>

#define BRANCH_PREFIX "refs/heads/"

/* NULL when not even the ignore files can be read. */
static git_repository *repository_of(struct checkout *checkout)
{
    if (checkout->was_opened)
        return checkout->repository;
    checkout->was_opened = true;
    const char *tree = checkout->tree.ptr;
    int rc = libgit_open(&checkout->repository, checkout->tree, LIBGIT_AT_FOLDER);
    checkout->is_repository = rc == 0;
    if (rc < 0 && rc != GIT_ENOTFOUND && git_error_last())
        log_debug("git state unknown", LOG_TEXT("tree", tree),
                  LOG_TEXT("error", git_error_last()->message));
    if (rc < 0 && git_repository_new(&checkout->repository) == 0)
        (void)git_repository_set_workdir(checkout->repository, tree, false);
    return checkout->repository;
}

void checkout_release(struct checkout *checkout)
{
    git_index_free(checkout->index);
    git_repository_free(checkout->repository);
    *checkout = (struct checkout){.tree = checkout->tree};
}

bool name_is_noise(struct str name)
{
    static const char *const names[] = {"node_modules", ".tma1", "4913", NULL};
    static const char *const endings[] = {
        ".pyc",      ".swp", ".swo",         ".swx",         ".log", "~",
        ".DS_Store", ".tmp", "___jb_tmp___", "___jb_old___", NULL};
    return str_ends_any(name, endings) || str_is_any(name, names) || str_contains(name, ".tmp.") ||
           str_starts(name, ".#") || str_contains(name, CONTEXT_FILE);
}

static bool is_output_folder(struct str path)
{
    static const char *const names[] = {
        ".next",       ".cache",      "dist",  "build",         "target",      "bin",
        "out",         "vendor",      ".venv", "venv",          ".gocache",    ".gradle",
        ".turbo",      ".svelte-kit", ".nuxt", ".parcel-cache", ".angular",    ".mypy_cache",
        ".ruff_cache", ".terraform",  ".idea", ".vscode",       "__pycache__", ".pytest_cache",
        "coverage",    ".claude",     NULL,
    };
    return str_is_any(path_base(path), names) || str_ends(path, "/.vitepress/cache");
}

/* A folder's `relative` ends with a slash, and it is tracked when anything in it is. */
static bool is_tracked(struct checkout *checkout, const char *relative, bool is_folder)
{
    if (!checkout->index &&
        (!checkout->is_repository || git_repository_index(&checkout->index, checkout->repository)))
        return false;
    size_t position;
    return is_folder ? git_index_find_prefix(&position, checkout->index, relative) == 0
                     : git_index_find(&position, checkout->index, relative) == 0;
}

bool checkout_ignores(struct checkout *checkout, struct str path, bool is_folder)
{
    git_repository *repository = repository_of(checkout);
    char *relative =
        xasprintf("%.*s%s", STR_ARG(str_skip(path, checkout->tree.len + 1)), is_folder ? "/" : "");
    int matches = is_folder && is_output_folder(path);
    if (!matches && repository && git_ignore_path_is_ignored(&matches, repository, relative) < 0)
        matches = false;
    bool is_ignored = matches && !is_tracked(checkout, relative, is_folder);
    free(relative);
    return is_ignored;
}

/* The full name of the reference that HEAD points to, owned by the caller; NULL when unknown. */
static char *head_target(struct checkout *checkout)
{
    git_reference *head;
    if (!repository_of(checkout) || !checkout->is_repository ||
        git_reference_lookup(&head, checkout->repository, "HEAD") < 0)
        return NULL;
    const char *target = git_reference_symbolic_target(head);
    char *name = xstrdup(target ? target : "HEAD");
    git_reference_free(head);
    return name;
}

static bool is_rebasing(git_repository *repository)
{
    int state = git_repository_state(repository);
    return state == GIT_REPOSITORY_STATE_REBASE || state == GIT_REPOSITORY_STATE_REBASE_MERGE ||
           state == GIT_REPOSITORY_STATE_REBASE_INTERACTIVE;
}

bool checkout_read_head(struct checkout *checkout, struct head *head)
{
    *head = (struct head){0};
    char *target = head_target(checkout);
    if (!target || is_rebasing(checkout->repository)) {
        free(target);
        return false;
    }
    struct str name = str_of(target);
    str_copy(head->branch, sizeof(head->branch),
             str_skip(name, str_starts(name, BRANCH_PREFIX) ? strlen(BRANCH_PREFIX) : 0));
    git_oid id;
    git_commit *commit = NULL;
    int rc = git_reference_name_to_id(&id, checkout->repository, target);
    if (rc == 0)
        git_oid_tostr(head->sha, sizeof(head->sha), &id);
    if (rc == 0 && git_commit_lookup(&commit, checkout->repository, &id) == 0)
        str_copy(head->subject, sizeof(head->subject), str_of(git_commit_summary(commit)));
    git_commit_free(commit);
    free(target);
    return rc == 0 || rc == GIT_ENOTFOUND;
}

int64_t checkout_moved_us(struct checkout *checkout)
{
    char *path = xasprintf("%slogs/HEAD", git_repository_path(checkout->repository));
    struct stat info;
    int64_t moved_us = stat(path, &info) == 0 ? moment_of(info.st_ctim) : 0;
    free(path);
    return moved_us;
}

bool checkout_just_committed(struct checkout *checkout)
{
    git_reflog *log;
    /* libgit2 would create a log that is missing. */
    if (checkout_moved_us(checkout) == 0 || git_reflog_read(&log, checkout->repository, "HEAD") < 0)
        return false;
    const git_reflog_entry *last = git_reflog_entry_byindex(log, 0);
    bool is_commit = last && str_starts(str_of(git_reflog_entry_message(last)), "commit");
    git_reflog_free(log);
    return is_commit;
}

/* `base` ends with a slash. */
static void add_if_present(struct buf *folders, const char *base, struct str name)
{
    char *path = xasprintf("%s%.*s", base, STR_ARG(name));
    struct stat info;
    if (stat(path, &info) == 0)
        buf_add(folders, path, strlen(path) + 1);
    free(path);
}

void checkout_add_folders(struct checkout *checkout, struct buf *folders)
{
    char *target = head_target(checkout);
    if (!target)
        return;
    const char *own = git_repository_path(checkout->repository);
    const char *common = git_repository_commondir(checkout->repository);
    add_if_present(folders, own, STR_EMPTY);
    add_if_present(folders, own, STR("logs"));
    add_if_present(folders, common, STR("info"));
    for (struct str at = str_of(target); str_starts(at, BRANCH_PREFIX);) {
        at = path_parent(at);
        add_if_present(folders, common, at);
    }
    free(target);
}
