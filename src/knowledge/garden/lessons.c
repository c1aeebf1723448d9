/* A failure that two sessions each had to fix is a gotcha that nobody wrote down. */
#include "../projects.h"
#include "../steps.h"
#include "round.h"

#include "tma1/base/fs.h"
#include "tma1/perception/check.h"

#define FIXES_MIN 2
#define FIXES_SHOWN 5
#define FILES_MAX 10

/* The columns of knowledge/garden#steps_from_error. */
enum {
    KIND,
    COMMAND,
    CWD,
    FILES,
    OUTCOME,
    EXIT_CODE,
    VERDICT,
    ERROR,
    AT,
    IS_THE_ERROR
};

struct fix {
    struct str session;
    struct check failed;
    struct str error;
    struct str files[FILES_MAX]; /* edited between the first failure and the pass */
    size_t file_count;
    struct str passed_at;
};

static void note_files(struct corpus *corpus, struct fix *fix, sqlite3_stmt *row)
{
    struct span files = {0}, file;
    struct str tree = project_locate(corpus, corpus_column(corpus, row, CWD)).tree;
    (void)span_parse(db_bytes(row, FILES), &files, NULL);
    for (struct span_cursor at = span_elements(files); span_next_element(&at, &file);) {
        struct str path = span_text(corpus->arena, file);
        if (tree.len > 0 && path_within(path, tree))
            path = str_skip(path, tree.len + 1);
        size_t place = 0;
        while (place < fix->file_count && !str_equal(fix->files[place], path))
            place++;
        if (place == fix->file_count && place < FILES_MAX)
            fix->files[fix->file_count++] = path;
    }
}

static enum check_result result_of(const struct check *check, sqlite3_stmt *row)
{
    struct tool tool = step_ending(row, OUTCOME);
    tool.error_signature = db_bytes(row, ERROR);
    return check_judge(check, &tool);
}

/* A fix is a failing build or test, then edits, then a pass that covers it. */
static bool find_fix(struct corpus *corpus, struct str session, struct str key, struct fix *fix)
{
    *fix = (struct fix){session};
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/garden#steps_from_error", TEXT_ARG(session), TEXT_ARG(key));
    while (fix->passed_at.len == 0 && db_next(&corpus->db, row)) {
        struct check check;
        if (str_is(db_bytes(row, KIND), "edit")) {
            if (fix->error.len > 0 && str_is(db_bytes(row, OUTCOME), "ok"))
                note_files(corpus, fix, row);
        } else if (!check_parse(corpus->arena, corpus_column(corpus, row, COMMAND),
                                corpus_column(corpus, row, CWD), &check)) {
            continue;
        } else if (sqlite3_column_int(row, IS_THE_ERROR)) {
            fix->failed = check;
            fix->error = corpus_column(corpus, row, ERROR);
        } else if (fix->file_count > 0 && result_of(&check, row) == CHECK_PASSED &&
                   check_covers(&check, &fix->failed)) {
            fix->passed_at = corpus_column(corpus, row, AT);
        }
    }
    db_finish(row);
    return fix->passed_at.len > 0;
}

static struct str body_of(struct corpus *corpus, const struct fix fixes[], size_t count)
{
    struct buf body = BUF_INIT;
    buf_printf(
        &body,
        "This command:\n\n    %.*s\n\nfailed with:\n\n    %.*s\n\nIt passed after edits to:\n",
        STR_ARG(fixes[0].failed.text), STR_ARG(fixes[0].error));
    for (const struct fix *fix = fixes; fix < fixes + count; fix++) {
        for (size_t i = 0; i < fix->file_count; i++)
            buf_printf(&body, "%s%.*s", i == 0 ? "\n- " : ", ", STR_ARG(fix->files[i]));
        buf_printf(&body, " (session %.*s)", STR_ARG(fix->session));
    }
    return arena_take(corpus->arena, &body);
}

static struct str evidence_of(struct corpus *corpus, const struct fix fixes[], size_t count)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "command", fixes[0].failed.text);
    write_text(&out, "error", fixes[0].error);
    write_open(&out, "fixes", '[');
    for (const struct fix *fix = fixes; fix < fixes + count; fix++) {
        write_open(&out, NULL, '{');
        write_text(&out, "session", fix->session);
        write_text(&out, "passed_at", fix->passed_at);
        write_texts(&out, "files", fix->files, fix->file_count);
        write_close(&out, '}');
    }
    write_close(&out, ']');
    write_close(&out, '}');
    return arena_take(corpus->arena, &out.text);
}

static void consider(struct pass *pass, struct str project, struct str key, struct span sessions)
{
    struct corpus *corpus = pass->corpus;
    struct fix fixes[FIXES_SHOWN];
    size_t count = 0;
    struct str latest = STR_EMPTY;
    struct span session;
    for (struct span_cursor at = span_elements(sessions); span_next_element(&at, &session);) {
        struct fix fix;
        if (!find_fix(corpus, span_text(corpus->arena, session), key, &fix))
            continue;
        if (str_compare(fix.passed_at, latest) > 0)
            latest = fix.passed_at;
        if (count < FIXES_SHOWN)
            fixes[count++] = fix;
    }
    if (count < FIXES_MIN)
        return;
    const struct proposal proposal = {
        .project = project,
        .key = key,
        .action = ACTION_WRITE_GOTCHA,
        .summary = arena_printf(corpus->arena, "Fixed more than once: %s", fixes[0].error.ptr),
        .body = body_of(corpus, fixes, count),
        .evidence = evidence_of(corpus, fixes, count),
        .mark = latest,
    };
    propose(pass, &proposal);
}

void lessons_propose(struct pass *pass)
{
    struct db *db = &pass->corpus->db;
    for (sqlite3_stmt *row = db_bind(db, "knowledge/garden#shared_errors", NULL, 0);
         db_next(db, row);) {
        struct str sessions = db_bytes(row, 2);
        consider(pass, db_bytes(row, 0), db_bytes(row, 1),
                 (struct span){sessions.ptr, sessions.len});
    }
}
