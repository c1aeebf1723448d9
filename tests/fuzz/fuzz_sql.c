/* A user's SQL, for the gate and for the built-in store's dialect. What the gate lets through is
 * one statement that does not write, and any text stays one value once it is quoted. */
#include "fuzz.h"
#include "rig.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/store/gate.h"

#define RUN_MS 100
#define VALUE_BYTES_MAX 100000

static const char tables[] =
    "CREATE TABLE t (ts TIMESTAMP(3) TIME INDEX, k STRING, n BIGINT, x DOUBLE, b BOOLEAN, j JSON,"
    " s STRING FULLTEXT INDEX, PRIMARY KEY (k));"
    "INSERT INTO t VALUES (1, 'a', 1, 0.5, true, parse_json('{\"a\":[1]}'), 'one two'),"
    " (86400000, 'b', NULL, NULL, NULL, NULL, NULL)";

static struct rig_store store;

static void check_quoting(struct str text, struct str repaired)
{
    struct arena arena = {0};
    struct buf literal = BUF_INIT;
    sql_add_value(&literal, &(struct sql_value){.type = SQL_TEXT, .text = text});
    struct lexer lexer = lexer_start(buf_str(&literal));
    assert(lexer.kind == TOKEN_STRING && lexer.rest.len == 0);
    assert(str_equal(lexer_unquote(&lexer, &arena), repaired));
    buf_release(&literal);
    arena_release(&arena);
}

/* SQLite's own parser is the judge of where the statement ends, and of what it does. */
static void check_passed(struct str sql)
{
    assert(!batch_writes(sql));
    assert(gate_query_text(sql).len <= sql.len);
    sqlite3_stmt *statement = NULL;
    const char *tail;
    if (sqlite3_prepare_v2(catalog_db(store.catalog), sql.ptr, (int)sql.len, &statement, &tail) !=
        SQLITE_OK)
        return;
    assert(!statement || sqlite3_stmt_readonly(statement));
    sqlite3_finalize(statement);
    struct str rest = str_skip(sql, (size_t)(tail - sql.ptr));
    sqlite3_prepare_v2(catalog_db(store.catalog), rest.ptr, (int)rest.len, &statement, NULL);
    assert(!statement);
}

static void open_store(void)
{
    struct error err;
    rig_store_open(&store, "sql.db");
    int rc = rig_store_run(&store, str_of(tables), MS_PER_DAY, &err);
    if (rc == 0)
        rc = rig_store_run(&store, STR("SELECT 1"), MS_PER_DAY, &err);
    assert(rc == 0);
    sqlite3_limit(store.reader.db, SQLITE_LIMIT_LENGTH, VALUE_BYTES_MAX);
}

void fuzz_sql(struct str input)
{
    if (!store.catalog)
        open_store();
    struct buf sql = BUF_INIT;
    struct error err;
    text_add_repaired(&sql, input);
    check_quoting(input, buf_str(&sql));
    (void)gate_check(input, &err);
    if (gate_check(buf_str(&sql), &err) == 0)
        check_passed(buf_str(&sql));
    int rc = rig_store_run(&store, buf_str(&sql), RUN_MS, &err);
    bool may_have_written = rc == 0 || str_contains(input, ";");
    if (may_have_written && batch_writes(buf_str(&sql)))
        rig_store_close(&store);
    buf_release(&sql);
}
