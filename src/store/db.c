#include "tma1/store/db.h"

#include "tma1/store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define COLUMN_NAME_SIZE 64

void db_configure_process(void)
{
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

void db_init(struct db *db, const char *path, const char *damage_advice)
{
    *db = (struct db){.path = xstrdup(path), .damage_advice = damage_advice};
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

void db_release(struct db *db)
{
    map_release(&db->statements, finalize);
    sqlite3_close(db->handle);
    free(db->path);
    *db = (struct db){0};
}

static void fail(struct db *db, const char *cause, bool is_damaged)
{
    if (!db->failed)
        error_set_code(&db->failure, is_damaged ? EBADMSG : 0, "cannot use '%s': %s%s%s", db->path,
                       cause, is_damaged ? "; " : "", is_damaged ? db->damage_advice : "");
    db->failed = true;
    db->is_damaged |= is_damaged;
}

void db_fail(struct db *db, const char *cause)
{
    int code = sqlite3_errcode(db->handle);
    int system_code = code == SQLITE_IOERR ? sqlite3_system_errno(db->handle) : 0;
    struct error why;
    errno = system_code;
    error_errno(&why, "%s", cause);
    fail(db, system_code ? why.message : cause, code == SQLITE_CORRUPT || code == SQLITE_NOTADB);
}

void db_fail_damaged(struct db *db, const char *cause)
{
    fail(db, cause, true);
}

int db_check(const struct db *db, struct error *err)
{
    return db->failed ? error_set_code(err, db->failure.code, "%s", db->failure.message) : 0;
}

/* Closing a descriptor drops the process's locks on its file, so one that exists is left alone. */
void db_create(struct db *db)
{
    int fd = open(db->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
        close(fd);
    } else if (errno != EEXIST || access(db->path, R_OK | W_OK) < 0) {
        error_errno(&db->failure, "cannot open '%s'", db->path);
        db->failed = true;
    }
}

int64_t db_connect(struct db *db, int newest_version)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (db->failed)
        return 0;
    if (sqlite3_open_v2(db->path, &db->handle, flags, NULL) != SQLITE_OK) {
        db_fail(db, sqlite3_errmsg(db->handle));
        return 0;
    }
    sqlite3_busy_timeout(db->handle, DB_BUSY_TIMEOUT_MS);
    int64_t version = db_number(db, db_bind(db, "db#version", NULL, 0));
    if (version > newest_version) {
        error_set(&db->failure,
                  "cannot use '%s': its format is version %lld and this release reads up to %d; "
                  "upgrade tma1",
                  db->path, (long long)version, newest_version);
        db->failed = true;
    }
    return version;
}

void db_script(struct db *db, const char *name)
{
    char *script = str_dup(sql_text(name));
    if (!db->failed && sqlite3_exec(db->handle, script, NULL, NULL, NULL) != SQLITE_OK)
        db_fail(db, sqlite3_errmsg(db->handle));
    free(script);
}

void db_start_syncing_log(sqlite3 *handle)
{
#ifdef SYNC_FILE_RANGE_WRITE
    /* SQLite locks nothing in the log, so closing this descriptor takes no lock away. */
    int fd = open(sqlite3_filename_wal(sqlite3_db_filename(handle, "main")), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(fd);
#else
    (void)handle;
#endif
}

void db_begin(struct db *db)
{
    db->failed = false;
    db_run(db, db_bind(db, "db#begin", NULL, 0));
}

void db_rollback(struct db *db)
{
    db->failed = false;
    if (db->handle && !sqlite3_get_autocommit(db->handle))
        db_script(db, "db#rollback");
}

int db_commit(struct db *db, struct error *err)
{
    db_run(db, db_bind(db, "db#commit", NULL, 0));
    if (db_check(db, err) == 0)
        return 0;
    db_rollback(db);
    return -1;
}

static sqlite3_stmt *prepared(struct db *db, const char *name)
{
    sqlite3_stmt *statement = map_get(&db->statements, str_of(name));
    if (statement)
        return statement;
    if (!db->handle) {
        db_fail(db, "it is not open");
        return NULL;
    }
    struct str sql = sql_text(name);
    if (sqlite3_prepare_v3(db->handle, sql.ptr, (int)sql.len, SQLITE_PREPARE_PERSISTENT, &statement,
                           NULL) != SQLITE_OK) {
        db_fail(db, sqlite3_errmsg(db->handle));
        return NULL;
    }
    map_put(&db->statements, str_of(name), statement);
    return statement;
}

static void bind_arg(sqlite3_stmt *statement, int place, const struct db_arg *arg)
{
    const char *bytes = arg->bytes.ptr ? arg->bytes.ptr : "";
    if (arg->type == SQLITE_INTEGER)
        sqlite3_bind_int64(statement, place, arg->number);
    else if (arg->type == SQLITE_FLOAT)
        sqlite3_bind_double(statement, place, arg->real);
    else if (arg->type == SQLITE_TEXT)
        sqlite3_bind_text(statement, place, bytes, (int)arg->bytes.len, SQLITE_STATIC);
    else if (arg->type == SQLITE_BLOB)
        sqlite3_bind_blob(statement, place, bytes, (int)arg->bytes.len, SQLITE_STATIC);
    else
        sqlite3_bind_null(statement, place);
}

sqlite3_stmt *db_bind(struct db *db, const char *name, const struct db_arg args[], size_t count)
{
    sqlite3_stmt *statement = db->failed ? NULL : prepared(db, name);
    for (int i = 0; statement && i < (int)count; i++)
        bind_arg(statement, i + 1, &args[i]);
    return statement;
}

bool db_next(struct db *db, sqlite3_stmt *statement)
{
    if (!statement)
        return false;
    int result = db->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        db_fail(db, sqlite3_errmsg(db->handle));
    db_finish(statement);
    return false;
}

void db_finish(sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
}

struct str db_bytes(sqlite3_stmt *statement, int column)
{
    const char *bytes = sqlite3_column_blob(statement, column);
    return (struct str){bytes, (size_t)sqlite3_column_bytes(statement, column)};
}

bool db_run(struct db *db, sqlite3_stmt *statement)
{
    int changes_before = statement ? sqlite3_total_changes(db->handle) : 0;
    bool gave_row = false;
    while (db_next(db, statement))
        gave_row = true;
    return gave_row || (statement && sqlite3_total_changes(db->handle) != changes_before);
}

int64_t db_number(struct db *db, sqlite3_stmt *statement)
{
    if (!db_next(db, statement))
        return 0;
    int64_t number = sqlite3_column_int64(statement, 0);
    db_finish(statement);
    return number;
}

bool db_load_bytes(struct db *db, sqlite3_stmt *statement, struct arena *arena, struct str *bytes)
{
    *bytes = STR_EMPTY;
    if (!db_next(db, statement))
        return false;
    *bytes = arena_copy(arena, db_bytes(statement, 0));
    db_finish(statement);
    return true;
}

static void write_column(struct writer *out, sqlite3_stmt *statement, int column)
{
    struct str kind = str_of(sqlite3_column_name(statement, column)), label = STR_EMPTY;
    char name[COLUMN_NAME_SIZE];
    str_split(&kind, ':', &label);
    str_copy(name, sizeof(name), label);
    int type = sqlite3_column_type(statement, column);
    struct span json;
    if (type == SQLITE_NULL)
        write_null(out, name);
    else if (str_is(kind, "bool"))
        write_bool(out, name, sqlite3_column_int64(statement, column) != 0);
    else if (type == SQLITE_INTEGER)
        write_int(out, name, sqlite3_column_int64(statement, column));
    else if (type == SQLITE_FLOAT)
        write_real(out, name, sqlite3_column_double(statement, column));
    else if (str_is(kind, "json") && span_parse(db_bytes(statement, column), &json, NULL) == 0)
        write_span(out, name, json);
    else
        write_text(out, name, db_bytes(statement, column));
}

void db_write_columns(struct writer *out, sqlite3_stmt *statement)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        write_column(out, statement, column);
}

size_t db_write_rows(struct writer *out, const char *name, struct db *db, sqlite3_stmt *statement)
{
    size_t count = 0;
    write_open(out, name, '[');
    for (; db_next(db, statement); count++) {
        write_open(out, NULL, '{');
        db_write_columns(out, statement);
        write_close(out, '}');
    }
    write_close(out, ']');
    return count;
}
