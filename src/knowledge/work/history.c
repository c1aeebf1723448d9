#include "history.h"

#include "tma1/perception/shell.h"
#include "tma1/sensors/libgit.h"

#include <git2.h>

/* How long after its command began a commit may come, as git's own hooks run first. */
#define COMMIT_DELAY_MAX_MS (10 * MS_PER_MINUTE)

/* NULL when there is none. */
static git_repository *open_repository(struct str folder)
{
    git_repository *repository;
    (void)libgit_open(&repository, folder, LIBGIT_AT_OR_ABOVE_FOLDER);
    return repository;
}

/* The folder in which it commits, or empty for any other command. */
static struct str commit_folder(struct arena *arena, const struct simple_command *command)
{
    struct str folder = command->directory;
    if (!str_is(command->words[0], "git"))
        return STR_EMPTY;
    for (size_t i = 1; i < command->count; i++) {
        struct str word = command->words[i];
        if (str_is(word, "-C") && i + 1 < command->count)
            folder = shell_resolve(arena, folder, shell_unquoted(command->words[++i]));
        else if (str_is(word, "-c"))
            i++;
        else if (!str_starts(word, "-"))
            return str_is(word, "commit") ? folder : STR_EMPTY;
    }
    return STR_EMPTY;
}

struct committing {
    struct str session;
    struct str tool_id;
    struct str at;
};

/* Takes the first commit in HEAD's log since the command began that no other step has taken. */
static void take_commit(struct corpus *corpus, const struct committing *step, git_reflog *log)
{
    int64_t began_ms;
    if (!clock_parse(step->at, &began_ms))
        return;
    for (size_t i = git_reflog_entrycount(log); i-- > 0;) {
        const git_reflog_entry *entry = git_reflog_entry_byindex(log, i);
        int64_t second = git_reflog_entry_committer(entry)->when.time;
        struct str message = str_of(git_reflog_entry_message(entry)), subject;
        if (second < began_ms / MS_PER_SECOND ||
            second > (began_ms + COMMIT_DELAY_MAX_MS) / MS_PER_SECOND ||
            !str_starts(message, "commit") || !str_after(message, ": ", &subject))
            continue;
        struct str id = str_of(git_oid_tostr_s(git_reflog_entry_id_new(entry)));
        if (CORPUS_RUN(corpus, "knowledge/work/evidence#add_commit", TEXT_ARG(id),
                       TEXT_ARG(step->session), TEXT_ARG(step->tool_id), TEXT_ARG(step->at),
                       TEXT_ARG(subject)))
            return;
    }
}

static void look_for_commit(struct corpus *corpus, const struct committing *step, struct str folder)
{
    git_repository *repository = open_repository(folder);
    git_reflog *log = NULL;
    if (repository && git_reflog_read(&log, repository, "HEAD") == 0)
        take_commit(corpus, step, log);
    git_reflog_free(log);
    git_repository_free(repository);
}

void history_see_step(struct corpus *corpus, const struct visit *visit, struct str tool_id)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/work/evidence#may_have_committed",
                                    TEXT_ARG(visit->session), TEXT_ARG(tool_id));
    if (!db_next(&corpus->db, row))
        return;
    struct shell_line line = {corpus_column(corpus, row, 0),
                              str_or(corpus_column(corpus, row, 1), visit->cwd), corpus->arena};
    const struct committing step = {visit->session, tool_id, corpus_column(corpus, row, 2)};
    db_finish(row);
    for (struct simple_command command; shell_next(&line, &command);) {
        struct str folder = commit_folder(corpus->arena, &command);
        if (folder.len > 0)
            look_for_commit(corpus, &step, folder);
    }
}

bool history_has_commit(struct corpus *corpus, struct str folder, struct str commit)
{
    git_repository *repository = open_repository(folder);
    git_object *object = NULL;
    bool has = repository &&
               git_revparse_single(&object, repository, arena_copy(corpus->arena, commit).ptr) == 0;
    git_object_free(object);
    git_repository_free(repository);
    return has;
}
