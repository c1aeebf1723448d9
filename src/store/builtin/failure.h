/* Why a statement failed, in GreptimeDB's numbers. Throughout the built-in store, the code of a
 * `struct error` is one of these. */
#ifndef TMA1_STORE_BUILTIN_FAILURE_H
#define TMA1_STORE_BUILTIN_FAILURE_H

#include "tma1/base/error.h"

#include <sqlite3.h>

enum failure {
    FAILURE_UNSUPPORTED = 1001,
    FAILURE_INTERNAL = 1003,
    FAILURE_ARGUMENT = 1004,
    FAILURE_INTERRUPTED = 1005,
    FAILURE_SYNTAX = 2000,
    FAILURE_PLAN = 3000,
    FAILURE_EXECUTION = 3001,
    FAILURE_TABLE_EXISTS = 4000,
    FAILURE_NO_TABLE = 4001,
    FAILURE_NO_COLUMN = 4002,
    FAILURE_COLUMN_EXISTS = 4003,
    FAILURE_NO_DATABASE = 4004,
    FAILURE_STORAGE = 5000, /* a full disk, a busy database: the same request may work later */
    FAILURE_OVERLOADED = 6001,
    FAILURE_NO_USER = 7000,
    FAILURE_WRONG_PASSWORD = 7002,
    FAILURE_NO_AUTH_HEADER = 7003,
    FAILURE_BAD_AUTH_HEADER = 7004,
    FAILURE_NOT_PERMITTED = 7006,
};

/* Fills `err` from the last call that failed on `db`. Returns -1. */
int failure_from_sqlite(sqlite3 *db, struct error *err);
int failure_no_table(struct error *err, const char *name);
int failure_http_status(int code);

#endif
