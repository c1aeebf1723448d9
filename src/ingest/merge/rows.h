/* The rows that one transaction writes to the store or deletes from it. Of several changes to
 * one row only the last is kept, so they can be sent in batches without regard to order. */
#ifndef TMA1_INGEST_ROWS_H
#define TMA1_INGEST_ROWS_H

#include "../outbox.h"

#include "tma1/base/map.h"
#include "tma1/store/sql.h"

/* 2024-01-01, the time that every row of the price and ledger tables has. */
#define TIMELESS_MS INT64_C(1704067200000)

#define ROW_COLUMNS_MAX 48

/* Each has a file in sql/rows/. They are sent in this order. */
enum table {
    TABLE_USAGE,
    TABLE_SESSIONS,
    TABLE_CALLS,
    TABLE_TOOLS,
    TABLE_EVENTS,
    TABLE_MESSAGES,
    TABLE_LIMITS,
    TABLE_PRICES,
    TABLE_LEDGERS,
    /* From here on, those of own_row.h. */
    TABLE_EMITS,
    TABLE_BUILDS,
    TABLE_CHANGES,
    TABLE_PROJECTS,
    TABLE_INSIGHTS,
    TABLE_COUNT,
};

/* A zeroed one is empty. */
struct rows {
    struct table_changes {
        struct str insert_head;              /* the statement up to its rows */
        struct str columns[ROW_COLUMNS_MAX]; /* its parameters, which are all that a row holds */
        size_t column_count;
        struct map by_identity;
        struct change *first;
        struct change *last;
    } tables[TABLE_COUNT];
    /* Unless NULL, also gets each change to a call, a session or their sums, without its text. */
    struct rows *team;
    struct arena arena;
    struct buf scratch;
};

/* TABLE_COUNT when no table of own rows has a file of that name. */
enum table own_table_named(struct str file);
struct str rows_statement(enum table table, const char *statement);

/* The arguments start with the row's identity: its time, then its key, with its id last. */
void rows_put(struct rows *rows, enum table table, const struct sql_arg args[], size_t count);
/* Takes only the identity. It may delete the id at other times too, so a row of that id that is
 * to stay must be put in the same transaction. */
void rows_delete(struct rows *rows, enum table table, const struct sql_arg args[], size_t count);
#define ROWS_PUT(rows, table, ...) \
    rows_put(rows, table, (const struct sql_arg[]){__VA_ARGS__}, \
             COUNT_OF(((const struct sql_arg[]){__VA_ARGS__})))
#define ROWS_DELETE(rows, table, ...) \
    rows_delete(rows, table, (const struct sql_arg[]){__VA_ARGS__}, \
                COUNT_OF(((const struct sql_arg[]){__VA_ARGS__})))

/* Moves every change into the outbox, each table's deletions before its other rows. */
void rows_flush(struct rows *rows, struct outbox *outbox);

/* Arguments that are NULL when empty, 0 or unknown. */
struct sql_arg text_or_null(const char *name, struct str text);
struct sql_arg int_or_null(const char *name, int64_t number);
struct sql_arg maybe_arg(const char *name, enum sql_type type, struct maybe number);

#endif
