#include "sweep.h"

#include "database.h"

#include "tma1/base/clock.h"

#define ROWS_PER_STEP 1000
#define PAGES_PER_STEP 512
/* A text index keeps the words of removed rows until its segments are merged, which it does by
 * itself as it grows. Merging all of it is worth the work once this part of a table has gone. */
#define MERGE_FROM_ONE_IN 16
/* Pieces of removed rows can stay in pages that others still use. Rewriting the file holds up
 * writes, and is worth that once this part of it has expired. */
#define REWRITE_FROM_ONE_IN 4

/* What one step works with. */
struct step {
    struct sweep *sweep;
    struct catalog *catalog;
    sqlite3 *db;
    int64_t now_ms;
    struct arena arena;
};

static int next_table(struct step *step, struct error *err)
{
    struct sweep *sweep = step->sweep;
    struct str sql = STATEMENT(&step->arena, "builtin/sweep#next-table",
                               SQL_ARG_TEXT("after", str_of(sweep->table)));
    sqlite3_stmt *row = database_prepare(step->db, sql, err);
    int found = row ? database_step(row, err) : -1;
    if (found > 0)
        str_copy(sweep->table, sizeof(sweep->table), database_text(row, 0));
    sqlite3_finalize(row);
    sweep->phase = found > 0 ? SWEEP_ROWS : SWEEP_PAGES;
    sweep->removed_rows = 0;
    return found < 0 ? -1 : 0;
}

static int remove_expired(struct step *step, const struct catalog_table *table, int64_t ttl_ms,
                          int64_t *removed, struct error *err)
{
    const struct catalog_column *time = &table->columns[catalog_time_column(table)];
    int64_t per_second = column_type_facts(time->type)->per_second;
    int64_t cutoff = step->now_ms - ttl_ms;
    *removed = 0;
    if (per_second < MS_PER_SECOND)
        cutoff /= MS_PER_SECOND;
    else if (__builtin_mul_overflow(cutoff, per_second / MS_PER_SECOND, &cutoff))
        return 0;
    struct str sql = STATEMENT(&step->arena, "builtin/sweep#expire",
                               SQL_ARG_NAME(&step->arena, "table", table->name),
                               SQL_ARG_NAME(&step->arena, "time", time->name),
                               SQL_ARG_INT("cutoff", cutoff), SQL_ARG_INT("rows", ROWS_PER_STEP));
    if (database_run(step->db, sql, err) < 0)
        return -1;
    *removed = sqlite3_changes(step->db);
    return 0;
}

static int finish_rows(struct step *step, const struct catalog_table *table, struct error *err)
{
    struct sweep *sweep = step->sweep;
    int64_t enough = sweep->removed_rows * MERGE_FROM_ONE_IN;
    int64_t left = 0;
    struct str sql =
        STATEMENT(&step->arena, "builtin/sweep#count-up-to",
                  SQL_ARG_NAME(&step->arena, "table", table->name), SQL_ARG_INT("rows", enough));
    if (enough > 0 && database_read_int(step->db, sql, &left, err) < 0)
        return -1;
    sweep->phase = left < enough ? SWEEP_TEXT : SWEEP_NEXT_TABLE;
    sweep->column = 0;
    sweep->merging = false;
    return 0;
}

/* The TTL is read anew at each step, since it may have been lengthened between two. */
static int sweep_rows(struct step *step, const struct catalog_table *table, struct error *err)
{
    struct sweep *sweep = step->sweep;
    int64_t ttl_ms = table->ttl_ms;
    int64_t removed = 0;
    if (ttl_ms == TTL_INHERITED &&
        database_read_int(step->db, sql_text("builtin/sweep#database-ttl"), &ttl_ms, err) < 0)
        return -1;
    if (ttl_ms > 0 && (sweep->shortest_ttl_ms == 0 || ttl_ms < sweep->shortest_ttl_ms))
        sweep->shortest_ttl_ms = ttl_ms;
    if (ttl_ms > 0 && remove_expired(step, table, ttl_ms, &removed, err) < 0)
        return -1;
    sweep->removed_rows += removed;
    sweep->has_removed |= removed > 0;
    return removed == ROWS_PER_STEP ? 0 : finish_rows(step, table, err);
}

static int merge_text(struct step *step, const struct catalog_table *table, struct error *err)
{
    struct sweep *sweep = step->sweep;
    while (sweep->column < table->column_count &&
           table->columns[sweep->column].index != INDEX_FULLTEXT)
        sweep->column++;
    if (sweep->column >= table->column_count) {
        sweep->phase = SWEEP_NEXT_TABLE;
        return 0;
    }
    struct str index = catalog_text_index(step->catalog, table, sweep->column);
    struct str sql =
        STATEMENT(&step->arena, "builtin/sweep#merge-text", SQL_ARG_FRAGMENT("index", index),
                  SQL_ARG_INT("pages", sweep->merging ? PAGES_PER_STEP : -PAGES_PER_STEP));
    int64_t changes = sqlite3_total_changes64(step->db);
    if (database_run(step->db, sql, err) < 0)
        return -1;
    /* This is how FTS5 tells that there was work to do. */
    sweep->merging = sqlite3_total_changes64(step->db) - changes >= 2;
    sweep->column += !sweep->merging;
    return 0;
}

static int free_pages(struct step *step, struct error *err)
{
    int64_t pages, all_pages;
    if (database_read_int(step->db, sql_text("builtin/sweep#free-pages"), &pages, err) < 0 ||
        database_read_int(step->db, sql_text("builtin/sweep#pages"), &all_pages, err) < 0)
        return -1;
    step->sweep->rewrites |= step->sweep->has_removed && pages * REWRITE_FROM_ONE_IN >= all_pages;
    if (pages <= PAGES_PER_STEP)
        step->sweep->phase = SWEEP_DONE;
    if (pages == 0)
        return 0;
    struct str sql =
        STATEMENT(&step->arena, "builtin/sweep#vacuum", SQL_ARG_INT("pages", PAGES_PER_STEP));
    return database_run(step->db, sql, err);
}

static int advance(struct step *step, struct error *err)
{
    struct sweep *sweep = step->sweep;
    if (sweep->phase == SWEEP_NEXT_TABLE && next_table(step, err) < 0)
        return -1;
    if (sweep->phase == SWEEP_PAGES)
        return free_pages(step, err);
    const struct catalog_table *table =
        catalog_find_table(step->catalog, str_of(sweep->table), err);
    if (!table) {
        sweep->phase = SWEEP_NEXT_TABLE;
        return err->code == FAILURE_NO_TABLE ? 0 : -1;
    }
    return sweep->phase == SWEEP_ROWS ? sweep_rows(step, table, err) : merge_text(step, table, err);
}

int sweep_step(struct sweep *sweep, struct catalog *catalog, int64_t now_ms, struct error *err)
{
    struct step step = {sweep, catalog, catalog_db(catalog), now_ms};
    if (catalog_begin(catalog, err) < 0)
        return -1;
    int rc = catalog_end(catalog, advance(&step, err), err);
    arena_release(&step.arena);
    if (rc < 0 || sweep->phase != SWEEP_DONE)
        return rc;
    if (sweep->rewrites)
        rc = database_rewrite(catalog_db(catalog), err);
    catalog_checkpoint(catalog);
    return rc;
}
