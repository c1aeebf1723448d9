#include "tables.h"

#include "../recall/index.h"

#include "tma1/store/sql.h"

#define BY_KEY "knowledge/transfer#add_by_key"
/* For a table whose key only numbers its rows. */
#define BY_CONTENT "knowledge/transfer#add_by_content"
/* For one that is made again from the files or from other tables. */
#define DERIVED NULL

/* In the order of merging. Where both have a row, ours stays as it is. */
static const struct {
    const char *table;
    const char *statement;
} rules[] = {
    {"projects", BY_KEY},       {"project_paths", BY_KEY},
    {"sessions", BY_KEY},       {"events", BY_CONTENT},
    {"demand", BY_KEY},         {"steps", BY_KEY},
    {"step_commits", BY_KEY},   {"findings", BY_KEY},
    {"mishaps", BY_KEY},        {"task_dependencies", "knowledge/transfer#add_dependencies"},
    {"tasks", BY_KEY},          {"claims", BY_KEY},
    {"trials", BY_KEY},         {"proposals", BY_KEY},
    {"garden_rounds", DERIVED}, {"items", DERIVED},
    {"item_files", DERIVED},    {"item_links", DERIVED},
    {"item_sources", DERIVED},  {"searched", DERIVED},
    {"searched_text", DERIVED}, {"vectors", DERIVED},
    {"twins", DERIVED},         {"item_counts", DERIVED},
};

bool table_has_merge_rule(struct str table)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (str_is(table, rules[i].table))
            return true;
    }
    return false;
}

/* Returns the first cell of its first row, or how many rows it changed. */
static int64_t run_on(struct db *db, const char *name, struct str table, struct str columns)
{
    struct buf sql = BUF_INIT;
    sqlite3_stmt *statement = NULL;
    int64_t result = 0;
    SQL_RENDER(&sql, name, SQL_ARG_FRAGMENT("table", table), SQL_ARG_FRAGMENT("columns", columns));
    if (!db->failed && sqlite3_prepare_v2(db->handle, sql.data, -1, &statement, NULL) != SQLITE_OK)
        db_fail(db, sqlite3_errmsg(db->handle));
    if (db_next(db, statement))
        result = sqlite3_column_int64(statement, 0);
    else if (!db->failed)
        result = sqlite3_changes(db->handle);
    sqlite3_finalize(statement);
    buf_release(&sql);
    return result;
}

static void index_new_records(struct corpus *corpus)
{
    struct buf found = BUF_INIT;
    sqlite3_stmt *row = db_bind(&corpus->db, "knowledge/transfer#unsearched", NULL, 0);
    while (db_next(&corpus->db, row)) {
        const struct searched record = {
            .id = corpus_column(corpus, row, 0),
            .type = (enum searched_type)sqlite3_column_int(row, 1),
            .project = corpus_column(corpus, row, 2),
            .status = corpus_column(corpus, row, 3),
            .title = corpus_column(corpus, row, 4),
            .body = corpus_column(corpus, row, 5),
            .kind = corpus_column(corpus, row, 6),
            .name = corpus_column(corpus, row, 7),
        };
        if (record.type < SEARCHED_TYPE_COUNT)
            buf_add(&found, &record, sizeof(record));
    }
    const struct searched *records = (const void *)found.data;
    for (size_t i = 0; i < found.len / sizeof(*records); i++)
        search_index_put(corpus, &records[i]);
    buf_release(&found);
}

void tables_merge(struct corpus *corpus, const char *path, struct tally *records)
{
    CORPUS_RUN(corpus, "knowledge/transfer#attach", TEXT_ARG(str_of(path)));
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct str table = str_of(rules[i].table);
        bool is_numbered = str_is(str_of(rules[i].statement), BY_CONTENT);
        struct str columns = CORPUS_TEXT(corpus, "knowledge/transfer#columns", TEXT_ARG(table),
                                         INT_ARG(is_numbered));
        if (rules[i].statement == DERIVED || columns.len == 0)
            continue;
        int64_t added = run_on(&corpus->db, rules[i].statement, table, columns);
        records->added += added;
        records->known += run_on(&corpus->db, "knowledge/transfer#count", table, columns) - added;
    }
    db_script(&corpus->db, "knowledge/transfer#settle");
    index_new_records(corpus);
}
