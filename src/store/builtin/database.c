#include "database.h"

#include "functions.h"

#include <stdlib.h>

static bool configure(sqlite3 *db)
{
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, DATABASE_MAX_BYTES);
    sqlite3_limit(db, SQLITE_LIMIT_SQL_LENGTH, DATABASE_MAX_BYTES);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_busy_timeout(db, DATABASE_BUSY_MS);
    /* Apple's build is defensive by default, which forbids changing a declared type. */
    return sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL) == SQLITE_OK &&
           sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL) == SQLITE_OK &&
           sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL) == SQLITE_OK &&
           functions_register(db);
}

sqlite3 *database_open(const char *path, int flags, struct error *err)
{
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(path, &db, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK && configure(db))
        return db;
    error_set_code(err, FAILURE_STORAGE, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return NULL;
}

struct str database_render(struct arena *arena, const char *name, const struct sql_arg args[],
                           size_t count)
{
    struct buf sql = BUF_INIT;
    sql_render(&sql, name, args, count);
    return arena_take(arena, &sql);
}

struct str database_quote(struct arena *arena, struct str name)
{
    char *quoted = arena_alloc(arena, 2 * name.len + 2);
    size_t len = 0;
    quoted[len++] = '"';
    for (size_t i = 0; i < name.len; i++) {
        if (name.ptr[i] == '"')
            quoted[len++] = '"';
        quoted[len++] = name.ptr[i];
    }
    quoted[len++] = '"';
    return (struct str){quoted, len};
}

sqlite3_stmt *database_prepare(sqlite3 *db, struct str sql, struct error *err)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql.ptr, (int)sql.len, &statement, NULL) != SQLITE_OK)
        failure_from_sqlite(db, err);
    return statement;
}

int database_run(sqlite3 *db, struct str sql, struct error *err)
{
    char *text = str_dup(sql);
    int result = sqlite3_exec(db, text, NULL, NULL, NULL);
    free(text);
    return result == SQLITE_OK ? 0 : failure_from_sqlite(db, err);
}

int database_read_int(sqlite3 *db, struct str sql, int64_t *value, struct error *err)
{
    sqlite3_stmt *statement = database_prepare(db, sql, err);
    int found = statement ? database_step(statement, err) : -1;
    *value = found > 0 ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return found < 0 ? -1 : 0;
}

int database_step(sqlite3_stmt *statement, struct error *err)
{
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW || result == SQLITE_DONE)
        return result == SQLITE_ROW;
    sqlite3 *db = sqlite3_db_handle(statement);
    if (result == SQLITE_ERROR)
        return error_set_code(err, FAILURE_EXECUTION, "%s", sqlite3_errmsg(db));
    return failure_from_sqlite(db, err);
}

struct str database_text(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return (struct str){text, text ? (size_t)sqlite3_column_bytes(statement, column) : 0};
}

/* SQLite attaches the copy that it builds. No other statement may attach anything. */
int database_rewrite(sqlite3 *db, struct error *err)
{
    int limit = sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 1);
    int rc = database_run(db, sql_text("builtin/sweep#rewrite"), err);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, limit);
    return rc;
}
