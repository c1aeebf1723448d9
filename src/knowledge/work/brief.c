#include "brief.h"

#include "findings.h"
#include "leases.h"
#include "plans.h"

#include "tma1/perception/quote.h"

#include <string.h>

#define AWAITED_MS (7 * MS_PER_DAY)
#define SLUG_BYTES 255
#define TITLE_BYTES 120
#define PREVIEW_BYTES 240
#define OBSERVED_BYTES 240

/* Makes the line about a row, and sets `*id`. */
typedef struct str (*line_maker)(struct corpus *corpus, sqlite3_stmt *row, struct str *id);

static struct str *keep_texts(struct arena *arena, struct buf *texts)
{
    struct str *kept = arena_alloc(arena, texts->len + 1);
    memcpy(kept, buf_cstr(texts), texts->len);
    buf_release(texts);
    return kept;
}

/* The total is that of the rows. */
static struct work_lines lines_of(struct corpus *corpus, sqlite3_stmt *row, size_t most,
                                  line_maker make)
{
    struct work_lines result = {0};
    struct buf lines = BUF_INIT, ids = BUF_INIT;
    for (; db_next(&corpus->db, row); result.total++) {
        if (result.count == most)
            continue;
        struct str id, line = make(corpus, row, &id);
        buf_add(&lines, &line, sizeof(line));
        buf_add(&ids, &id, sizeof(id));
        result.count++;
    }
    result.lines = keep_texts(corpus->arena, &lines);
    result.ids = keep_texts(corpus->arena, &ids);
    return result;
}

static struct db_arg row_limit(size_t most)
{
    return INT_ARG(most < INT32_MAX ? most : INT32_MAX);
}

static struct str plan_ref(struct arena *arena, sqlite3_stmt *row)
{
    return arena_printf(arena, PLAN_TAG "%s", quote_line(arena, db_bytes(row, 0), SLUG_BYTES));
}

static const char *age_of(struct corpus *corpus, struct str time)
{
    int64_t ms = corpus->now_ms;
    clock_parse(time, &ms);
    return phrase_age(corpus->arena, corpus->now_ms - ms);
}

static struct str active_plan_line(struct corpus *corpus, sqlite3_stmt *row, struct str *id)
{
    *id = plan_ref(corpus->arena, row);
    return arena_printf(corpus->arena, "%s — %d/%d done, %d claimable, %d in flight", id->ptr,
                        sqlite3_column_int(row, 1), sqlite3_column_int(row, 2),
                        sqlite3_column_int(row, 3), sqlite3_column_int(row, 4));
}

struct work_lines brief_active_plans(struct corpus *corpus, struct str project, size_t most)
{
    leases_lapse(corpus);
    return lines_of(corpus,
                    CORPUS_BIND(corpus, "knowledge/work/brief#active_plans", TEXT_ARG(project)),
                    most, active_plan_line);
}

static struct str awaited_plan_line(struct corpus *corpus, sqlite3_stmt *row, struct str *id)
{
    *id = plan_ref(corpus->arena, row);
    return arena_printf(corpus->arena, "%s — %s (%.*s, %s)", id->ptr,
                        quote_line(corpus->arena, db_bytes(row, 1), TITLE_BYTES),
                        STR_ARG(db_bytes(row, 2)), age_of(corpus, db_bytes(row, 3)));
}

struct work_lines brief_awaited_plans(struct corpus *corpus, struct str project, size_t most)
{
    sqlite3_stmt *rows = CORPUS_BIND(corpus, "knowledge/work/brief#awaited_plans",
                                     TEXT_ARG(project), TEXT_ARG(corpus_time(corpus, -AWAITED_MS)));
    return lines_of(corpus, rows, most, awaited_plan_line);
}

static struct str what_was_said(struct arena *arena, sqlite3_stmt *row)
{
    struct str body = db_bytes(row, 4);
    bool is_harvested = sqlite3_column_int(row, 5) != 0;
    bool has_ended = sqlite3_column_int(row, 6) != 0;
    if (body.len == 0)
        return has_ended ? STR("ended without a handoff")
                         : STR("no handoff; cut off or still at work");
    return arena_printf(arena, "%s%s", is_harvested ? "last said: " : "",
                        quote_line(arena, body, PREVIEW_BYTES));
}

static struct str finding_line(struct corpus *corpus, sqlite3_stmt *row, struct str *id)
{
    struct arena *arena = corpus->arena;
    *id = corpus_column(corpus, row, 0);
    struct str line = arena_printf(arena, "%s (%s, %s) %s", id->ptr,
                                   quote_name(arena, str_or(db_bytes(row, 2), STR("agent"))),
                                   age_of(corpus, db_bytes(row, 3)), what_was_said(arena, row).ptr);
    struct span evidence = finding_evidence(corpus, corpus_column(corpus, row, 1));
    struct str observed = span_text(arena, span_get(evidence, "summary"));
    if (observed.len == 0)
        return line;
    return arena_printf(arena, "%s [observed: %s]", line.ptr,
                        quote_line(arena, observed, OBSERVED_BYTES));
}

struct work_lines brief_findings(struct corpus *corpus, struct str project, struct str session,
                                 size_t most)
{
    sqlite3_stmt *rows = CORPUS_BIND(corpus, "knowledge/work/brief#findings", TEXT_ARG(project),
                                     TEXT_ARG(session), row_limit(most));
    struct work_lines result = lines_of(corpus, rows, most, finding_line);
    result.total = CORPUS_NUMBER(corpus, "knowledge/work/brief#count_findings", TEXT_ARG(project),
                                 TEXT_ARG(session));
    return result;
}

static struct str task_line(struct corpus *corpus, sqlite3_stmt *row, struct str *id)
{
    *id = corpus_column(corpus, row, 0);
    return arena_printf(corpus->arena, "%s %s", id->ptr,
                        quote_line(corpus->arena, db_bytes(row, 1), TITLE_BYTES));
}

struct work_lines brief_ready_tasks(struct corpus *corpus, struct str project, size_t most)
{
    leases_lapse(corpus);
    sqlite3_stmt *rows =
        CORPUS_BIND(corpus, "knowledge/work/brief#ready", TEXT_ARG(project), row_limit(most));
    struct work_lines result = lines_of(corpus, rows, most, task_line);
    result.total = CORPUS_NUMBER(corpus, "knowledge/work/brief#count_ready", TEXT_ARG(project));
    return result;
}
