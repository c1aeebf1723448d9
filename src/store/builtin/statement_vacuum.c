/* VACUUM: rewrites the file, its text indexes and its log, so that no deleted row is left in them.
 */
#include "database.h"
#include "statement.h"

static int merge_text_indexes(struct batch *batch, sqlite3 *db, struct error *err)
{
    struct buf merges = BUF_INIT;
    sqlite3_stmt *names = database_prepare(db, sql_text("builtin/sweep#text-indexes"), err);
    int rc = names ? 0 : -1;
    while (rc == 0 && (rc = database_step(names, err)) > 0) {
        struct str index = database_quote(&batch->arena, database_text(names, 0));
        SQL_RENDER(&merges, "builtin/sweep#merge-all-text", SQL_ARG_FRAGMENT("index", index));
        buf_add_char(&merges, ';');
        rc = 0;
    }
    sqlite3_finalize(names);
    if (rc == 0 && merges.len > 0)
        rc = database_run(db, buf_str(&merges), err);
    buf_release(&merges);
    return rc;
}

int statement_vacuum(struct batch *batch, struct error *err)
{
    if (!batch->catalog)
        return error_set_code(err, FAILURE_NOT_PERMITTED, "this request may only read");
    sqlite3 *db = catalog_db(batch->catalog);
    if (lexer_expect_end(&batch->lexer, err) < 0 || merge_text_indexes(batch, db, err) < 0 ||
        database_rewrite(db, err) < 0)
        return -1;
    if (sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) != SQLITE_OK)
        return error_set_code(err, FAILURE_INTERRUPTED, "a long query is still reading the log");
    buf_add_cstr(batch->output, "{\"affectedrows\":0}");
    return 0;
}
