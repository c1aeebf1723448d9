#include "round.h"

#include "../error_key.h"
#include "../memory/cited.h"
#include "../recall/index.h"
#include "../steps.h"

#define ROUND_LIMIT_MS (5 * MS_PER_MINUTE)
#define DUPLICATE_COSINE 0.88
#define NEW_TASKS_MAX 5
#define NEW_PROPOSALS_MAX 100
#define TWINS_MAX 1000

static void give_text(sqlite3_context *context, struct str text)
{
    sqlite3_result_text(context, text.ptr, (int)text.len, SQLITE_TRANSIENT);
}

static struct str text_of(sqlite3_value *value)
{
    return str_of((const char *)sqlite3_value_text(value));
}

static void sql_error_key(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct arena arena = {0};
    give_text(context, error_key(&arena, text_of(values[0])));
    arena_release(&arena);
}

static void sql_days_before(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    int64_t ms = 0;
    char text[CLOCK_TEXT_SIZE];
    clock_parse(text_of(values[0]), &ms);
    clock_format(ms - sqlite3_value_int(values[1]) * MS_PER_DAY, text);
    give_text(context, str_of(text));
}

void round_prepare(struct corpus *corpus)
{
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    sqlite3_create_function(corpus->db.handle, "error_key", 1, flags, NULL, sql_error_key, NULL,
                            NULL);
    sqlite3_create_function(corpus->db.handle, "days_before", 2, flags, NULL, sql_days_before, NULL,
                            NULL);
}

/* Returns false unless it is an active memory. */
static bool describe_twin(struct corpus *corpus, struct str id, struct item *item)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/garden#twin", TEXT_ARG(id));
    if (!db_next(&corpus->db, row))
        return false;
    *item = (struct item){.id = id,
                          .project = corpus_column(corpus, row, 0),
                          .name = corpus_column(corpus, row, 1),
                          .updated = corpus_column(corpus, row, 2)};
    db_finish(row);
    return true;
}

static void duplicates_propose(struct pass *pass)
{
    struct corpus *corpus = pass->corpus;
    struct twins twins = twins_above(corpus, DUPLICATE_COSINE, TWINS_MAX);
    for (const struct twin *twin = twins.items; twin < twins.items + twins.count; twin++) {
        struct item older, newer;
        if (!describe_twin(corpus, twin->older, &older) ||
            !describe_twin(corpus, twin->newer, &newer))
            continue;
        bool is_in_order = str_compare(older.id, newer.id) < 0;
        const struct proposal proposal = {
            .project = older.project,
            .key =
                arena_printf(corpus->arena, "%.*s %.*s", STR_ARG(is_in_order ? older.id : newer.id),
                             STR_ARG(is_in_order ? newer.id : older.id)),
            .item = older.id,
            .other = newer.id,
            .action = ACTION_SUPERSEDE,
            .summary = arena_printf(corpus->arena, "%s says much the same as %s", older.name.ptr,
                                    newer.name.ptr),
            .evidence = arena_printf(corpus->arena, "{\"cosine\":%.3f}", twin->cosine),
            .mark = str_compare(older.updated, newer.updated) > 0 ? older.updated : newer.updated,
        };
        propose(pass, &proposal);
    }
}

static const struct pass_kind {
    const char *kind; /* also the name of its statement, when it has no function */
    void (*run)(struct pass *pass);
    enum action action;
} pass_kinds[] = {
    {"duplicate", duplicates_propose},
    {"stale", .action = ACTION_ARCHIVE},
    {"dead_stage", .action = ACTION_ARCHIVE},
    {"dead_weight", .action = ACTION_ARCHIVE},
    {"review", .action = ACTION_VERIFY},
    {"stale_plan", stale_plans_propose},
    {"memory_wanted", .action = ACTION_OPEN_TASK},
    {"recurring_error", .action = ACTION_OPEN_TASK},
    {"lesson", lessons_propose},
};

static void propose_rows(struct pass *pass, enum action action)
{
    struct corpus *corpus = pass->corpus;
    const char *statement = arena_printf(corpus->arena, "knowledge/garden#%s", pass->kind).ptr;
    sqlite3_stmt *row = CORPUS_BIND(corpus, statement, TEXT_ARG(corpus->now));
    while (db_next(&corpus->db, row)) {
        const struct proposal proposal = {db_bytes(row, 0), db_bytes(row, 1), db_bytes(row, 2),
                                          db_bytes(row, 3), db_bytes(row, 4), db_bytes(row, 5),
                                          db_bytes(row, 6), .action = action};
        propose(pass, &proposal);
    }
}

static void run_pass(struct corpus *corpus, const struct pass_kind *kind)
{
    struct pass pass = {corpus, kind->kind,
                        kind->action == ACTION_OPEN_TASK ? NEW_TASKS_MAX : NEW_PROPOSALS_MAX};
    if (kind->run)
        kind->run(&pass);
    else
        propose_rows(&pass, kind->action);
    pass_finish(&pass);
}

enum {
    STEP_FILES,
    STEP_VECTORS,
    STEP_FIRST_PASS,
};

static void note_round(struct corpus *corpus, struct str problem)
{
    db_run(&corpus->db, db_bind(&corpus->db, "knowledge/proposals#forget_round", NULL, 0));
    CORPUS_RUN(corpus, "knowledge/proposals#note_round", TEXT_ARG(corpus->now), TEXT_ARG(problem));
    steps_expire(corpus);
}

bool round_step(struct corpus *corpus, struct round *round)
{
    if (round->started_ms == 0)
        round->started_ms = clock_steady_ms();
    if (clock_steady_ms() - round->started_ms > ROUND_LIMIT_MS) {
        note_round(corpus, STR("it was stopped after 5 minutes"));
        return false;
    }
    bool repeats = false;
    if (round->step == STEP_FILES)
        repeats = cited_refresh_some(corpus, &round->cursor);
    else if (round->step == STEP_VECTORS)
        repeats = twins_compare_some(corpus);
    else
        run_pass(corpus, &pass_kinds[round->step - STEP_FIRST_PASS]);
    round->step += !repeats;
    bool has_more = round->step < STEP_FIRST_PASS + COUNT_OF(pass_kinds);
    if (!has_more)
        note_round(corpus, STR_EMPTY);
    return has_more;
}
