#include "ledger.h"

#include "tma1/base/map.h"
#include "tma1/store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define LEDGER_VERSION 1
#define BUSY_TIMEOUT_MS 5000

struct ledger {
    sqlite3 *db;
    char *path;
    struct map statements; /* by name */
    struct buf packed;
    bool failed;
    struct error failure;
};

static void fail(struct ledger *ledger, const char *cause)
{
    int code = sqlite3_errcode(ledger->db);
    bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    const char *advice =
        is_damaged ? "; stop tma1 and delete it, and it is rebuilt from the store" : "";
    if (!ledger->failed)
        error_set_code(&ledger->failure, is_damaged ? EBADMSG : 0, "cannot use '%s': %s%s",
                       ledger->path, cause, advice);
    ledger->failed = true;
}

static void run_script(struct ledger *ledger, const char *name)
{
    char *script = str_dup(sql_text(name));
    if (!ledger->failed && sqlite3_exec(ledger->db, script, NULL, NULL, NULL) != SQLITE_OK)
        fail(ledger, sqlite3_errmsg(ledger->db));
    free(script);
}

static int64_t first_number(struct ledger *ledger, sqlite3_stmt *statement)
{
    if (!ledger_next(ledger, statement))
        return 0;
    int64_t number = sqlite3_column_int64(statement, 0);
    ledger_finish(statement);
    return number;
}

/* Returns the version of the file's format. */
static int64_t connect_database(struct ledger *ledger)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(ledger->path, &ledger->db, flags, NULL) != SQLITE_OK) {
        fail(ledger, sqlite3_errmsg(ledger->db));
        return 0;
    }
    sqlite3_busy_timeout(ledger->db, BUSY_TIMEOUT_MS);
    int64_t version = first_number(ledger, ledger_bind(ledger, "ledger/schema#version", NULL, 0));
    if (version > LEDGER_VERSION) {
        error_set(&ledger->failure,
                  "cannot use '%s': its format is version %lld and this release reads up to %d; "
                  "upgrade tma1",
                  ledger->path, (long long)version, LEDGER_VERSION);
        ledger->failed = true;
    }
    return version;
}

static void open_database(struct ledger *ledger)
{
    /* SQLite gives its other files the mode of this one. */
    int fd = open(ledger->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_errno(&ledger->failure, "cannot open '%s'", ledger->path);
        ledger->failed = true;
        return;
    }
    close(fd);
    int64_t version = connect_database(ledger);
    run_script(ledger, "ledger/schema#open");
    if (version == 0)
        run_script(ledger, "ledger/schema#create");
}

/* Not read-only to SQLite, which would then leave its -wal and -shm files behind. */
static void open_to_read(struct ledger *ledger)
{
    bool is_empty = access(ledger->path, F_OK) < 0 || connect_database(ledger) == 0;
    if (is_empty && !ledger->failed) {
        error_set_code(&ledger->failure, ENODATA, "there is no ledger in '%s' yet", ledger->path);
        ledger->failed = true;
    }
    run_script(ledger, "ledger/schema#only_read");
}

static struct ledger *open_with(void (*opener)(struct ledger *ledger), const char *path,
                                struct error *err)
{
    struct ledger *ledger = xcalloc(1, sizeof(*ledger));
    ledger->path = xstrdup(path);
    opener(ledger);
    if (ledger_check(ledger, err) == 0)
        return ledger;
    ledger_close(ledger);
    return NULL;
}

struct ledger *ledger_open(const char *path, struct error *err)
{
    return open_with(open_database, path, err);
}

struct ledger *ledger_open_to_read(const char *path, struct error *err)
{
    return open_with(open_to_read, path, err);
}

int ledger_check(const struct ledger *ledger, struct error *err)
{
    if (!ledger->failed)
        return 0;
    error_set_code(err, ledger->failure.code, "%s", ledger->failure.message);
    return -1;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    map_release(&ledger->statements, finalize);
    sqlite3_close(ledger->db);
    buf_release(&ledger->packed);
    free(ledger->path);
    free(ledger);
}

void ledger_begin(struct ledger *ledger)
{
    ledger->failed = false;
    ledger_run(ledger, ledger_bind(ledger, "ledger/schema#begin", NULL, 0));
}

int ledger_commit(struct ledger *ledger, struct error *err)
{
    ledger_run(ledger, ledger_bind(ledger, "ledger/schema#commit", NULL, 0));
    if (!ledger->failed)
        return 0;
    error_set_code(err, ledger->failure.code, "%s", ledger->failure.message);
    ledger->failed = false;
    if (!sqlite3_get_autocommit(ledger->db))
        run_script(ledger, "ledger/schema#rollback");
    return -1;
}

void ledger_shrink(struct ledger *ledger)
{
    run_script(ledger, "ledger/schema#shrink");
    buf_release(&ledger->packed);
    ledger->failed = false;
}

static sqlite3_stmt *prepared(struct ledger *ledger, const char *name)
{
    sqlite3_stmt *statement = map_get(&ledger->statements, str_of(name));
    if (statement)
        return statement;
    struct str sql = sql_text(name);
    if (sqlite3_prepare_v3(ledger->db, sql.ptr, (int)sql.len, SQLITE_PREPARE_PERSISTENT, &statement,
                           NULL) != SQLITE_OK) {
        fail(ledger, sqlite3_errmsg(ledger->db));
        return NULL;
    }
    map_put(&ledger->statements, str_of(name), statement);
    return statement;
}

sqlite3_stmt *ledger_bind(struct ledger *ledger, const char *name, const struct ledger_arg args[],
                          size_t count)
{
    sqlite3_stmt *statement = ledger->failed ? NULL : prepared(ledger, name);
    for (int i = 0; statement && i < (int)count; i++) {
        const char *bytes = args[i].bytes.ptr ? args[i].bytes.ptr : "";
        int len = (int)args[i].bytes.len;
        if (args[i].type == SQLITE_INTEGER)
            sqlite3_bind_int64(statement, i + 1, args[i].number);
        else if (args[i].type == SQLITE_TEXT)
            sqlite3_bind_text(statement, i + 1, bytes, len, SQLITE_STATIC);
        else
            sqlite3_bind_blob(statement, i + 1, bytes, len, SQLITE_STATIC);
    }
    return statement;
}

bool ledger_next(struct ledger *ledger, sqlite3_stmt *statement)
{
    if (!statement)
        return false;
    int result = ledger->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        fail(ledger, sqlite3_errmsg(ledger->db));
    ledger_finish(statement);
    return false;
}

void ledger_finish(sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
}

struct str ledger_bytes(sqlite3_stmt *statement, int column)
{
    const char *bytes = sqlite3_column_blob(statement, column);
    return (struct str){bytes, (size_t)sqlite3_column_bytes(statement, column)};
}

bool ledger_run(struct ledger *ledger, sqlite3_stmt *statement)
{
    int changes_before = statement ? sqlite3_total_changes(ledger->db) : 0;
    bool gave_row = false;
    while (ledger_next(ledger, statement))
        gave_row = true;
    return gave_row || (statement && sqlite3_total_changes(ledger->db) != changes_before);
}

bool ledger_load_bytes(struct ledger *ledger, sqlite3_stmt *statement, struct arena *arena,
                       struct str *bytes)
{
    *bytes = STR_EMPTY;
    if (!ledger_next(ledger, statement))
        return false;
    *bytes = arena_copy(arena, ledger_bytes(statement, 0));
    ledger_finish(statement);
    return true;
}

static void unpack(struct ledger *ledger, struct str packed, const struct fields *fields, void *row)
{
    if (!fields_unpack(packed, fields, row))
        fail(ledger, "a row is damaged");
}

bool ledger_load(struct ledger *ledger, sqlite3_stmt *statement, struct arena *arena,
                 const struct fields *fields, void *row)
{
    struct str packed;
    bool found = ledger_load_bytes(ledger, statement, arena, &packed);
    unpack(ledger, packed, fields, row);
    return found;
}

struct ledger_rows ledger_load_all(struct ledger *ledger, sqlite3_stmt *statement,
                                   struct arena *arena, const struct fields *fields)
{
    struct ledger_rows rows = {0};
    size_t capacity = 0;
    while (ledger_next(ledger, statement)) {
        rows.items = xgrow(rows.items, &capacity, rows.count + 1, fields->row_size);
        void *row = (char *)rows.items + rows.count++ * fields->row_size;
        unpack(ledger, arena_copy(arena, ledger_bytes(statement, 0)), fields, row);
        if (sqlite3_column_count(statement) > 1)
            rows.last_rowid = sqlite3_column_int64(statement, 1);
    }
    return rows;
}

struct ledger_arg ledger_pack(struct ledger *ledger, const struct fields *fields, const void *row)
{
    buf_clear(&ledger->packed);
    fields_pack(&ledger->packed, fields, row);
    return BLOB_ARG(buf_str(&ledger->packed));
}

int64_t ledger_get(struct ledger *ledger, const char *name)
{
    return first_number(ledger, LEDGER_BIND(ledger, "ledger/schema#get", TEXT_ARG(str_of(name))));
}

char *ledger_get_text(struct ledger *ledger, const char *name)
{
    sqlite3_stmt *statement = LEDGER_BIND(ledger, "ledger/schema#get", TEXT_ARG(str_of(name)));
    if (!ledger_next(ledger, statement))
        return xstrdup("");
    char *text = str_dup(ledger_bytes(statement, 0));
    ledger_finish(statement);
    return text;
}

void ledger_set(struct ledger *ledger, const char *name, struct ledger_arg value)
{
    LEDGER_RUN(ledger, "ledger/schema#set", TEXT_ARG(str_of(name)), value);
}
