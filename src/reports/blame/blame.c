/* Joins git's blame, which says where each line came in, with the edits that landed there. */
#include "blamed.h"
#include "chronicle.h"
#include "locator.h"

#include "tma1/base/fs.h"
#include "tma1/reports/filter.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <errno.h>
#include <stdlib.h>

struct joining {
    struct blame *blame;
    struct locator locator;
    struct trace trace;
    struct map claims;  /* a blamed_line for each place_key at which an edit landed */
    struct map commits; /* by id */
    struct buf key;
};

static bool name_if_ours(struct hunk *hunk, struct str cwd, struct str project_root, void *arg)
{
    struct joining *joining = arg;
    if (!locator_name(hunk, cwd, project_root, &joining->locator))
        return false;
    for (size_t i = 0; i < joining->blame->name_count; i++) {
        if (str_equal(hunk->name, joining->blame->names[i]))
            return true;
    }
    return false;
}

static void add_edits(struct joining *joining, struct str body)
{
    struct blame *blame = joining->blame;
    struct edit_row row;
    size_t rows = 0;
    for (struct span_cursor at = result_rows(body); result_next_row(&at, row.cells, EDIT_COLUMNS);
         rows++)
        trace_add_edit(&joining->trace, &row, name_if_ours, joining);
    blame->lacks_older_edits = rows == EDITS_PER_READ;
    for (const struct recorded_edit *edit = joining->trace.edits; edit; edit = edit->next) {
        blame->edit_count++;
        blame->partial_edits += edit->is_partial;
    }
    for (size_t i = blame->name_count - 1; i > 0; i--)
        trace_rename(&joining->trace, blame->names[i], blame->names[i - 1]);
    trace_find_undone(trace_file(&joining->trace, blame->names[0]));
}

/* `commit` is empty for the working tree. */
static struct str place_key(struct joining *joining, struct str commit, struct str name,
                            size_t line)
{
    buf_clear(&joining->key);
    buf_printf(&joining->key, "%.*s %zu %.*s", STR_ARG(commit), line, STR_ARG(name));
    return buf_str(&joining->key);
}

/* Edits come oldest first. One that writes a whole file only repeats what an earlier one put
 * there, and one that fits elsewhere too gives way. Between two others there is no telling. */
static void claim(struct blamed_line *held, const struct hunk *hunk, const struct landing *landing)
{
    bool is_contested = held->run > 0 && !held->hunk;
    bool is_weak = !landing_is_sure(landing) || landing->is_blind;
    if (is_contested || (held->hunk && (is_weak || hunk->is_whole_file)))
        return;
    if (is_weak) {
        held->doubt = landing->is_blind ? DOUBT_OVERWRITTEN : DOUBT_AMBIGUOUS;
    } else if (held->hunk && held->hunk->edit != hunk->edit) {
        held->hunk = NULL;
        held->doubt = DOUBT_AMBIGUOUS;
    } else if (!hunk->is_whole_file || held->doubt == DOUBT_NO_EDIT) {
        held->hunk = hunk;
        held->run = landing->run;
    }
}

static void list_claims(struct joining *joining)
{
    const struct traced_file *file = trace_file(&joining->trace, joining->blame->names[0]);
    for (size_t i = 0; i < file->count; i++) {
        const struct hunk *hunk = file->hunks[i];
        for (size_t j = 0; j < hunk->count; j++) {
            const struct landing *landing = &hunk->lines[j].landing;
            if (!landing->revision)
                continue;
            struct str key =
                place_key(joining, landing->revision->id, landing->file->name, landing->line);
            struct blamed_line *held = map_get_or_add(&joining->claims, key, sizeof(*held));
            claim(held, hunk, landing);
        }
    }
}

static struct blamed_line line_at(struct joining *joining, const struct revision *commit,
                                  struct str name, size_t line)
{
    const struct blamed_line *held =
        map_get(&joining->claims, place_key(joining, commit ? commit->id : STR_EMPTY, name, line));
    struct blamed_line found = held ? *held : (struct blamed_line){0};
    found.commit = commit;
    return found;
}

static const struct revision *commit_of(struct joining *joining, git_repository *repository,
                                        const git_oid *id)
{
    struct revision *revision = map_get(&joining->commits, str_of(git_oid_tostr_s(id)));
    git_commit *commit = NULL;
    if (!revision && git_commit_lookup(&commit, repository, id) == 0) {
        revision = chronicle_revision(joining->blame->arena, commit);
        map_put(&joining->commits, revision->id, revision);
    }
    git_commit_free(commit);
    return revision;
}

/* Before 1.7, libgit2 fails where a shallow clone ends, unless it is told to stop there, and it can
 * be told of one commit only. */
static int stop_at_shallow_end(git_repository *repository, git_oid *end, struct error *err)
{
    int major, minor, patch;
    git_libgit2_version(&major, &minor, &patch);
    if (major > 1 || minor >= 7)
        return 0;
    char *path = xasprintf("%sshallow", git_repository_commondir(repository));
    struct buf ends = BUF_INIT;
    int rc = fs_read_file(path, GIT_OID_HEXSZ + 1, &ends, err);
    if (rc < 0 && err->code == EFBIG)
        error_set(err, "this release of libgit2 cannot blame in a shallow clone with several ends");
    else if (rc < 0 || ends.len < GIT_OID_HEXSZ)
        rc = 0;
    else if (git_oid_fromstrn(end, ends.data, GIT_OID_HEXSZ) < 0)
        rc = chronicle_error(err);
    buf_release(&ends);
    free(path);
    return rc;
}

/* NULL when none of the lines asked for is committed, or git fails. */
static git_blame *blame_in_git(struct blame *blame, git_repository *repository, const char *name,
                               const size_t origins[])
{
    git_blame_options options;
    git_blame_options_init(&options, GIT_BLAME_OPTIONS_VERSION);
    for (int64_t i = blame->range.first - 1; i < blame->range.last; i++) {
        if (options.min_line == 0)
            options.min_line = origins[i];
        if (origins[i] > 0)
            options.max_line = origins[i];
    }
    if (options.max_line == 0)
        return NULL;
    git_blame *result = NULL;
    struct error err;
    int rc = stop_at_shallow_end(repository, &options.oldest_commit, &err);
    if (rc == 0 && git_blame_file(&result, repository, name, &options) < 0)
        rc = chronicle_error(&err);
    if (rc < 0)
        blame->git_problem = arena_copy(blame->arena, str_of(err.message));
    return result;
}

static void join(struct joining *joining, git_repository *repository,
                 const struct working_file *file)
{
    struct blame *blame = joining->blame;
    size_t *origins =
        diff_origins(blob_content(file->blob), blame->content, blame->line_count, true, NULL);
    git_blame *committed = blame_in_git(blame, repository, file->name_in_head.ptr, origins);
    for (size_t i = (size_t)blame->range.first - 1; i < (size_t)blame->range.last; i++) {
        const git_blame_hunk *hunk =
            committed && origins[i] > 0 ? git_blame_get_hunk_byline(committed, origins[i]) : NULL;
        const struct revision *commit =
            hunk ? commit_of(joining, repository, &hunk->final_commit_id) : NULL;
        if (origins[i] == 0)
            blame->lines[i] = line_at(joining, NULL, file->name, i + 1);
        else if (commit)
            blame->lines[i] =
                line_at(joining, commit, str_of(hunk->orig_path),
                        hunk->orig_start_line_number + origins[i] - hunk->final_start_line_number);
    }
    git_blame_free(committed);
    free(origins);
}

static void follow(struct joining *joining, git_repository *repository)
{
    struct blame *blame = joining->blame;
    struct chronicle chronicle = {&joining->trace};
    struct working_file file = {blame->names[0], blame->content};
    chronicle_find_in_head(blame->arena, repository, &file);
    if (repository && joining->trace.edits)
        chronicle_add_commits(&chronicle, repository, false, joining->trace.earliest_ms);
    chronicle_add_working(&chronicle, chronicle_working_revision(blame->arena, blame->tree), &file);
    list_claims(joining);
    join(joining, repository, &file);
    git_blob_free(file.blob);
    chronicle_release(&chronicle);
}

static void ask_about_sessions(const struct blame *blame, struct buf statements[])
{
    struct map seen = {0};
    struct buf sessions = BUF_INIT;
    bool has_subagents = false;
    for (size_t i = 0; i < blame->line_count; i++) {
        const struct hunk *hunk = blame->lines[i].hunk;
        if (hunk && !map_put(&seen, hunk->edit->session_id, &seen))
            sql_add_to_list(&sessions, hunk->edit->session_id);
        has_subagents |= hunk && hunk->edit->subagent.len > 0;
    }
    struct sql_arg among = SQL_ARG_FRAGMENT("sessions", buf_str(&sessions));
    if (sessions.len > 0) {
        SQL_RENDER(&statements[BLAME_READ_PROMPTS], "reports/blame#prompts", among);
        SQL_RENDER(&statements[BLAME_READ_TITLES], "reports/blame#titles", among);
    }
    if (has_subagents)
        SQL_RENDER(&statements[BLAME_READ_SUBAGENTS], "reports/blame#subagents", among);
    buf_release(&sessions);
    map_release(&seen, NULL);
}

void blame_trace(struct blame *blame, const struct str bodies[], struct buf statements[])
{
    struct arena *arena = blame->arena;
    struct joining joining = {blame, {arena, blame->root, blame->home}, {arena}};
    blame->lines = arena_alloc(arena, blame->line_count * sizeof(*blame->lines));
    for (size_t i = 0; i < blame->line_count; i++)
        blame->lines[i] = (struct blamed_line){.doubt = DOUBT_NO_HISTORY};
    add_edits(&joining, bodies[BLAME_READ_EDITS]);
    struct error err;
    git_repository *repository = chronicle_open(blame->tree, &err);
    if (repository || err.code == ENOENT)
        follow(&joining, repository);
    else
        blame->git_problem = arena_copy(arena, str_of(err.message));
    git_repository_free(repository);
    ask_about_sessions(blame, statements);
    buf_release(&joining.key);
    map_release(&joining.commits, NULL);
    map_release(&joining.claims, free);
    trace_release(&joining.trace);
    locator_release(&joining.locator);
}
