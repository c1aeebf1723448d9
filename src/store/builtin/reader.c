#include "reader.h"

#include "tma1/base/clock.h"

#define STEPS_BETWEEN_CHECKS 2000

bool deadline_passed(const struct deadline *deadline)
{
    return (deadline->cancelled && atomic_load(deadline->cancelled)) ||
           clock_steady_ms() >= deadline->steady_ms;
}

static int on_progress(void *deadline)
{
    return deadline_passed(deadline);
}

void deadline_watch(sqlite3 *db, struct deadline *deadline)
{
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, deadline ? on_progress : NULL, deadline);
}

static bool is_allowed(int action, const char *first, const char *second)
{
    static const char *const unsafe_functions[] = {"load_extension", "fts3_tokenizer", NULL};
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return !str_is_any(str_of(second), unsafe_functions);
    case SQLITE_PRAGMA: /* FTS5 asks whether the file has changed */
        return str_is(str_of(first), "data_version");
    case SQLITE_UPDATE: /* connecting a virtual table compiles this, and never runs it */
        return str_is(str_of(first), "sqlite_master");
    default:
        return false;
    }
}

static int authorize(void *arg, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)arg;
    (void)database;
    (void)view;
    return is_allowed(action, first, second) ? SQLITE_OK : SQLITE_DENY;
}

static int open_reader(struct reader *reader, struct error *err)
{
    reader->db = database_open(reader->path, SQLITE_OPEN_READONLY, err);
    if (!reader->db || database_run(reader->db, sql_text("builtin/sinks"), err) < 0 ||
        database_run(reader->db, sql_text("builtin/file#reader-settings"), err) < 0) {
        reader_release(reader);
        return -1;
    }
    sqlite3_set_authorizer(reader->db, authorize, NULL);
    return 0;
}

sqlite3_stmt *reader_prepare(struct reader *reader, struct str sql, struct deadline *deadline,
                             struct error *err)
{
    if (!reader->db && open_reader(reader, err) < 0)
        return NULL;
    deadline_watch(reader->db, deadline);
    return database_prepare(reader->db, sql, err);
}

void reader_release(struct reader *reader)
{
    sqlite3_close(reader->db);
    reader->db = NULL;
}
