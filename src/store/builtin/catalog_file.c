/* The catalog's database file: opening it, its transactions and its write-ahead log. */
#include "catalog_private.h"

#include "tma1/store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define FORMAT_VERSION 1
/* Pages in the log, of 16 KiB, or 8 in older files. Past the first number it is copied to the file.
 * Queries that overlap keep it from being reused, so past the second the writer waits for them. */
#define LOG_PAGES_TO_COPY 2048
#define LOG_PAGES_TO_WAIT 6144
#define LOG_PAGES_OF_LARGE_COMMIT 64

static int bound_log(void *arg, sqlite3 *db, const char *name, int pages)
{
    struct catalog *catalog = arg;
    if (pages - catalog->log_pages >= LOG_PAGES_OF_LARGE_COMMIT)
        db_start_syncing_log(db);
    catalog->log_pages = pages < LOG_PAGES_TO_COPY ? pages : 0;
    if (pages >= LOG_PAGES_TO_COPY) {
        int mode =
            pages >= LOG_PAGES_TO_WAIT ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_PASSIVE;
        (void)sqlite3_wal_checkpoint_v2(db, name, mode, NULL, NULL);
    }
    return SQLITE_OK;
}

static int prepare_file(struct catalog *catalog, struct error *err)
{
    int64_t version;
    if (database_read_int(catalog->db, sql_text("builtin/file#version"), &version, err) < 0)
        return -1;
    if (version > FORMAT_VERSION)
        return error_set_code(err, ENOTSUP,
                              "it has format %d, from a newer tma1; this one reads up to format %d",
                              (int)version, FORMAT_VERSION);
    if (version == 0 && database_run(catalog->db, sql_text("builtin/file#new-file"), err) < 0)
        return -1;
    if (database_run(catalog->db, sql_text("builtin/file#writer-settings"), err) < 0)
        return -1;
    sqlite3_wal_hook(catalog->db, bound_log, catalog);
    if (version > 0)
        return 0;
    struct str create =
        STATEMENT(&catalog->scratch, "builtin/file#create", SQL_ARG_INT("version", FORMAT_VERSION));
    return database_run(catalog->db, create, err);
}

/* SQLite would let everyone read a new file, and gives its log the file's mode. */
static int create_private_file(const char *path, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == EEXIST ? 0 : error_errno(err, "cannot create it");
    close(fd);
    return 0;
}

struct catalog *catalog_open(const char *path, struct error *err)
{
    struct catalog *catalog = xcalloc(1, sizeof(*catalog));
    if (create_private_file(path, err) == 0)
        catalog->db = database_open(path, SQLITE_OPEN_READWRITE, err);
    if (catalog->db && prepare_file(catalog, err) == 0)
        return catalog;
    error_wrap(err, "cannot open '%s'", path);
    catalog_close(catalog);
    return NULL;
}

static void forget_tables(struct catalog *catalog)
{
    while (catalog->tables.count > 0) {
        size_t cursor = 0;
        struct cached_table *cached = map_next(&catalog->tables, &cursor, NULL);
        catalog_uncache_table(catalog, &cached->table);
    }
    map_release(&catalog->tables, NULL);
}

void catalog_close(struct catalog *catalog)
{
    forget_tables(catalog);
    sqlite3_close(catalog->db);
    arena_release(&catalog->scratch);
    free(catalog);
}

sqlite3 *catalog_db(struct catalog *catalog)
{
    return catalog->db;
}

void catalog_trim(struct catalog *catalog)
{
    forget_tables(catalog);
    sqlite3_db_release_memory(catalog->db);
}

void catalog_checkpoint(struct catalog *catalog)
{
    sqlite3_busy_timeout(catalog->db, 0);
    (void)sqlite3_wal_checkpoint_v2(catalog->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(catalog->db, DATABASE_BUSY_MS);
}

int catalog_begin(struct catalog *catalog, struct error *err)
{
    return database_run(catalog->db, sql_text("builtin/file#begin"), err);
}

int catalog_end(struct catalog *catalog, int rc, struct error *err)
{
    arena_release(&catalog->scratch);
    if (rc == 0 && database_run(catalog->db, sql_text("builtin/file#commit"), err) == 0)
        return 0;
    forget_tables(catalog);
    if (!sqlite3_get_autocommit(catalog->db))
        (void)database_run(catalog->db, sql_text("builtin/file#rollback"), NULL);
    return -1;
}
