#include "evidence.h"

#include "../steps.h"

#include "tma1/perception/check.h"
#include "tma1/perception/quote.h"

#define FILES_KEPT 50
#define FILES_NAMED 3
#define COMMANDS_KEPT 10
#define COMMAND_BYTES 200
#define COMMAND_BYTES_NAMED 60
#define SHORT_ID_LENGTH 7

struct test_run {
    enum check_result result; /* CHECK_UNKNOWN when there was none */
    struct str command;
    struct str at;
    struct str failed_tests;
    struct maybe exit_code;
    int64_t edits_since;
};

struct gathering {
    struct corpus *corpus;
    struct str session;
    struct str since;
    struct writer out;
    struct buf summary;
};

static struct test_run judge_run(struct corpus *corpus, sqlite3_stmt *row)
{
    struct check check;
    if (!check_parse(corpus->arena, db_bytes(row, 0), db_bytes(row, 1), &check) ||
        check.kind != CHECK_TEST)
        return (struct test_run){CHECK_UNKNOWN};
    const struct tool tool = step_ending(row, 2);
    return (struct test_run){check_judge(&check, &tool), arena_copy(corpus->arena, check.text),
                             corpus_column(corpus, row, 5), corpus_column(corpus, row, 6),
                             tool.exit_code};
}

static struct test_run last_test(struct corpus *corpus, struct str session, struct str since)
{
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/work/evidence#runs", TEXT_ARG(session), TEXT_ARG(since));
    while (db_next(&corpus->db, row)) {
        struct test_run run = judge_run(corpus, row);
        if (run.result == CHECK_UNKNOWN)
            continue;
        run.edits_since =
            CORPUS_NUMBER(corpus, "knowledge/work/evidence#edits_after", TEXT_ARG(session),
                          TEXT_ARG(run.at), INT_ARG(sqlite3_column_int64(row, 7)));
        db_finish(row);
        return run;
    }
    return (struct test_run){CHECK_UNKNOWN};
}

static const char *result_name(const struct test_run *run)
{
    return run->result == CHECK_PASSED ? "passed" : "failed";
}

static struct str describe_run(struct arena *arena, const struct test_run *run)
{
    const char *since = "";
    if (run->edits_since > 0)
        since =
            arena_printf(arena, ", %s since", phrase_count(arena, run->edits_since, "edit")).ptr;
    return arena_printf(arena, "last test run %s (%s)%s", result_name(run),
                        quote_line(arena, run->command, COMMAND_BYTES_NAMED), since);
}

static struct buf *next_clause(struct gathering *work)
{
    if (work->summary.len > 0)
        buf_add_cstr(&work->summary, "; ");
    return &work->summary;
}

static void gather_files(struct gathering *work)
{
    struct corpus *corpus = work->corpus;
    struct visit visit = {work->session};
    visit_find(corpus, &visit);
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/work/evidence#files", TEXT_ARG(work->session),
                    TEXT_ARG(work->since), TEXT_ARG(str_or(visit.tree, visit.cwd)));
    struct str named[FILES_NAMED];
    size_t count = 0;
    write_open(&work->out, "files", '[');
    for (; db_next(&corpus->db, row); count++) {
        if (count < FILES_NAMED)
            named[count] = corpus_column(corpus, row, 0);
        if (count < FILES_KEPT)
            write_text(&work->out, NULL, db_bytes(row, 0));
    }
    write_close(&work->out, ']');
    write_int(&work->out, "files_total", (int64_t)count);
    if (count > 0)
        buf_printf(next_clause(work), "edited %s",
                   quote_paths(corpus->arena, named, count, FILES_NAMED));
}

static void gather_commands(struct gathering *work)
{
    struct corpus *corpus = work->corpus;
    db_write_rows(&work->out, "commands", &corpus->db,
                  CORPUS_BIND(corpus, "knowledge/work/evidence#commands", TEXT_ARG(work->session),
                              TEXT_ARG(work->since), INT_ARG(COMMANDS_KEPT)));
    write_int(&work->out, "commands_total",
              CORPUS_NUMBER(corpus, "knowledge/work/evidence#count_commands",
                            TEXT_ARG(work->session), TEXT_ARG(work->since)));
}

static void gather_test(struct gathering *work)
{
    struct arena *arena = work->corpus->arena;
    struct writer *out = &work->out;
    struct test_run run = last_test(work->corpus, work->session, work->since);
    if (run.result == CHECK_UNKNOWN)
        return;
    write_open(out, "last_test", '{');
    write_text(out, "command", str_of(quote_line(arena, run.command, COMMAND_BYTES)));
    write_text(out, "result", str_of(result_name(&run)));
    if (run.exit_code.known)
        write_int(out, "exit_code", run.exit_code.value);
    write_span(out, "failed_tests", (struct span){run.failed_tests.ptr, run.failed_tests.len});
    write_text(out, "at", run.at);
    write_int(out, "edits_since", run.edits_since);
    write_close(out, '}');
    buf_add_str(next_clause(work), describe_run(arena, &run));
}

static void gather_commits(struct gathering *work)
{
    struct corpus *corpus = work->corpus;
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/work/evidence#commits",
                                    TEXT_ARG(work->session), TEXT_ARG(work->since));
    struct str last = STR_EMPTY;
    int64_t count = 0;
    write_open(&work->out, "commits", '[');
    for (; db_next(&corpus->db, row); count++) {
        last = corpus_column(corpus, row, 0);
        write_open(&work->out, NULL, '{');
        db_write_columns(&work->out, row);
        write_close(&work->out, '}');
    }
    write_close(&work->out, ']');
    if (count > 0)
        buf_printf(next_clause(work), "%s, up to %.*s",
                   phrase_count(corpus->arena, count, "commit"),
                   STR_ARG(str_head(last, SHORT_ID_LENGTH)));
}

struct str evidence_gather(struct corpus *corpus, struct str session, struct str since)
{
    struct gathering work = {corpus, session, since};
    write_open(&work.out, NULL, '{');
    gather_files(&work);
    gather_commands(&work);
    gather_test(&work);
    gather_commits(&work);
    write_text(&work.out, "summary", buf_str(&work.summary));
    write_close(&work.out, '}');
    buf_release(&work.summary);
    return arena_take(corpus->arena, &work.out.text);
}

struct str evidence_of_red_test(struct corpus *corpus, struct str session)
{
    struct test_run run = last_test(corpus, session, STR_EMPTY);
    return run.result == CHECK_FAILED ? describe_run(corpus->arena, &run) : STR_EMPTY;
}
