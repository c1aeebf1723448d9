#include "failure.h"

#include "tma1/base/str.h"

#include <string.h>

static int explain_sql_error(const char *message, struct error *err)
{
    struct str text = str_of(message);
    struct str name;
    if (str_after(text, "no such table: ", &name))
        return failure_no_table(err, name.ptr);
    if (str_after(text, "no such column: ", &name))
        return error_set_code(err, FAILURE_PLAN, "No field named %s", name.ptr);
    if (str_starts(text, "vtable constructor failed"))
        return error_set_code(err, FAILURE_STORAGE, "storage is unavailable: %s", message);
    if (str_ends(text, "syntax error") || str_is(text, "incomplete input") ||
        str_starts(text, "unrecognized token"))
        return error_set_code(err, FAILURE_SYNTAX, "Invalid SQL syntax: %s", message);
    return error_set_code(err, FAILURE_PLAN, "%s", message);
}

int failure_from_sqlite(sqlite3 *db, struct error *err)
{
    const char *message = sqlite3_errmsg(db);
    int result = sqlite3_errcode(db) & 0xFF;
    /* A mistake in a query that names no table is reported under this code, with its own message,
     * until the connection has read the schema. */
    if (result == SQLITE_SCHEMA && strcmp(message, sqlite3_errstr(SQLITE_SCHEMA)) != 0)
        result = SQLITE_ERROR;
    switch (result) {
    case SQLITE_ERROR:
        return explain_sql_error(message, err);
    case SQLITE_TOOBIG:
    case SQLITE_MISMATCH:
    case SQLITE_CONSTRAINT:
        return error_set_code(err, FAILURE_ARGUMENT, "%s", message);
    case SQLITE_AUTH:
        return error_set_code(err, FAILURE_NOT_PERMITTED, "a query may only read: %s", message);
    case SQLITE_INTERRUPT:
        return error_set_code(err, FAILURE_INTERRUPTED, "the statement was interrupted");
    default:
        return error_set_code(err, FAILURE_STORAGE, "storage is unavailable: %s", message);
    }
}

int failure_no_table(struct error *err, const char *name)
{
    return error_set_code(err, FAILURE_NO_TABLE, "Table not found: greptime.public.%s", name);
}

int failure_http_status(int code)
{
    switch (code) {
    case FAILURE_UNSUPPORTED:
    case FAILURE_ARGUMENT:
    case FAILURE_SYNTAX:
    case FAILURE_PLAN:
    case FAILURE_TABLE_EXISTS:
    case FAILURE_NO_TABLE:
    case FAILURE_NO_COLUMN:
    case FAILURE_COLUMN_EXISTS:
    case FAILURE_NO_DATABASE:
        return 400;
    case FAILURE_NO_USER:
    case FAILURE_WRONG_PASSWORD:
    case FAILURE_NO_AUTH_HEADER:
    case FAILURE_BAD_AUTH_HEADER:
        return 401;
    case FAILURE_NOT_PERMITTED:
        return 403;
    case FAILURE_INTERRUPTED:
        return 408;
    case FAILURE_OVERLOADED:
        return 429;
    case FAILURE_STORAGE:
        return 503;
    default:
        return 500;
    }
}
