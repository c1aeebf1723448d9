#include "tma1/agents/database.h"

#include "database_file.h"
#include "decode.h"

#include "tma1/base/map.h"
#include "tma1/store/sql.h"

#include <stdlib.h>
#include <string.h>

#define ZSTD_MAGIC "\x28\xB5\x2F\xFD"

struct row_cursor {
    struct database *database;
    sqlite3_stmt *statement; /* NULL when it does not fit this database */
    bool is_at_end;
    struct buf inflated;
};

struct database {
    struct database_file file;
    const char *const *tables;
    struct map cursors; /* by the statement's name */
    int64_t bytes_read;
    int64_t skipped;
    struct error misfit;
    struct error failure; /* its message is empty until something fails */
};

static int authorize(void *arg, int action, const char *table, const char *column,
                     const char *schema, const char *view)
{
    static const char *const harmless[] = {"sqlite_master", "json_each", NULL};
    const struct database *database = arg;
    (void)column;
    (void)schema;
    (void)view;
    if (action == SQLITE_SELECT || action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE)
        return SQLITE_OK;
    /* SQLite asks to update the catalogue when it first uses json_each, and then does not. */
    if ((action == SQLITE_READ || action == SQLITE_UPDATE) && str_is_any(str_of(table), harmless))
        return SQLITE_OK;
    bool is_named = action == SQLITE_READ && str_is_any(str_of(table), database->tables);
    return is_named ? SQLITE_OK : SQLITE_DENY;
}

struct database *database_open_foreign(const char *path, const char *const tables[],
                                       struct error *err)
{
    struct database *database = xcalloc(1, sizeof(*database));
    database->tables = tables;
    if (database_file_open(&database->file, path, err) < 0) {
        database_close(database);
        return NULL;
    }
    sqlite3_limit(database->file.db, SQLITE_LIMIT_LENGTH, (int)DATABASE_VALUE_MAX);
    sqlite3_set_authorizer(database->file.db, authorize, database);
    return database;
}

static void free_cursor(void *value)
{
    struct row_cursor *row = value;
    sqlite3_finalize(row->statement);
    buf_release(&row->inflated);
    free(row);
}

void database_close(struct database *database)
{
    if (!database)
        return;
    map_release(&database->cursors, free_cursor);
    database_file_close(&database->file);
    free(database);
}

bool database_is_intact(const struct database *database)
{
    return database_file_is_intact(&database->file);
}

bool database_is_empty(struct database *database)
{
    return !row_next(database_query(database, "sources/database#tables", NULL, 0));
}

static bool has_failed(const struct database *database)
{
    return database->failure.message[0] != '\0';
}

static void fail(struct database *database)
{
    if (!has_failed(database))
        error_set(&database->failure, "%s", sqlite3_errmsg(database->file.db));
}

int database_check(const struct database *database, struct error *err)
{
    return has_failed(database) ? error_set(err, "%s", database->failure.message) : 0;
}

static struct row_cursor *prepared(struct database *database, const char *name)
{
    struct row_cursor *row = map_get(&database->cursors, str_of(name));
    if (row)
        return row;
    row = xcalloc(1, sizeof(*row));
    row->database = database;
    map_put(&database->cursors, str_of(name), row);
    struct str sql = sql_text(name);
    sqlite3 *db = database->file.db;
    int result = sqlite3_prepare_v2(db, sql.ptr, (int)sql.len, &row->statement, NULL);
    if (result == SQLITE_ERROR)
        error_set(&database->misfit, "%s", sqlite3_errmsg(db));
    else if (result != SQLITE_OK)
        fail(database);
    return row;
}

struct row_cursor *database_query(struct database *database, const char *name,
                                  const struct str args[], size_t count)
{
    struct row_cursor *row = prepared(database, name);
    if (!row->statement)
        return NULL;
    sqlite3_reset(row->statement);
    row->is_at_end = false;
    for (size_t i = 0; i < count; i++)
        sqlite3_bind_text64(row->statement, (int)i + 1, args[i].ptr ? args[i].ptr : "", args[i].len,
                            SQLITE_TRANSIENT, SQLITE_UTF8);
    return row;
}

const char *database_misfit(const struct database *database)
{
    return database->misfit.message;
}

int64_t database_bytes_read(const struct database *database)
{
    return database->bytes_read;
}

int64_t database_skipped(const struct database *database)
{
    return database->skipped;
}

bool row_next(struct row_cursor *row)
{
    if (!row || row->is_at_end || has_failed(row->database))
        return false;
    int result = sqlite3_step(row->statement);
    row->is_at_end = result != SQLITE_ROW;
    if (result == SQLITE_TOOBIG)
        row->database->skipped++;
    else if (result != SQLITE_ROW && result != SQLITE_DONE)
        fail(row->database);
    return !row->is_at_end;
}

/* -1 when there is none. */
static int index_of(const struct row_cursor *row, const char *column)
{
    int index = row ? sqlite3_data_count(row->statement) : 0;
    while (--index >= 0 && !str_is(str_of(sqlite3_column_name(row->statement, index)), column))
        continue;
    return index;
}

struct str row_bytes(struct row_cursor *row, const char *column)
{
    int index = index_of(row, column);
    const char *bytes = index < 0 ? NULL : sqlite3_column_blob(row->statement, index);
    if (!bytes)
        return STR_EMPTY;
    int len = sqlite3_column_bytes(row->statement, index);
    row->database->bytes_read += len;
    return (struct str){bytes, (size_t)len};
}

int64_t row_int(struct row_cursor *row, const char *column)
{
    int index = index_of(row, column);
    return index < 0 ? 0 : sqlite3_column_int64(row->statement, index);
}

struct span row_json(struct row_cursor *row, const char *column)
{
    struct str text = row_bytes(row, column);
    if (text.len == 0)
        return (struct span){0};
    if (str_starts(text, ZSTD_MAGIC)) {
        buf_clear(&row->inflated);
        if (add_inflated(&row->inflated, text, DATABASE_VALUE_MAX))
            text = buf_str(&row->inflated);
        row->database->bytes_read += (int64_t)row->inflated.len;
    }
    struct span value;
    if (span_parse(text, &value, NULL) == 0)
        return value;
    row->database->skipped++;
    return (struct span){0};
}
