/* GreptimeDB's column types, and how SQLite holds their values. */
#ifndef TMA1_STORE_BUILTIN_COLUMN_TYPE_H
#define TMA1_STORE_BUILTIN_COLUMN_TYPE_H

#include "tma1/base/buf.h"

#include <sqlite3.h>

enum column_type {
    COLUMN_STRING,  /* text */
    COLUMN_JSON,    /* text that is valid JSON */
    COLUMN_BINARY,  /* a blob */
    COLUMN_BOOLEAN, /* 0 or 1 */
    COLUMN_INT8,
    COLUMN_INT16,
    COLUMN_INT32,
    COLUMN_INT64,
    COLUMN_UINT8,
    COLUMN_UINT16,
    COLUMN_UINT32,
    COLUMN_UINT64, /* past INT64_MAX, a blob of 20 digits, which sorts after every integer */
    COLUMN_FLOAT32,
    COLUMN_FLOAT64,
    COLUMN_DECIMAL,     /* a real */
    COLUMN_DATE,        /* days since 1970 */
    COLUMN_TIMESTAMP_S, /* all four: an integer in that unit */
    COLUMN_TIMESTAMP_MS,
    COLUMN_TIMESTAMP_US,
    COLUMN_TIMESTAMP_NS,
};

struct column_type_facts {
    const char *name;     /* in a reply: "TimestampMillisecond" */
    const char *sql_name; /* in a statement: "timestamp(3)" */
    int storage;          /* SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT or SQLITE_BLOB */
    int64_t min;          /* of an integer */
    int64_t max;
    int64_t per_second; /* of a timestamp, else 0 */
};

/* The digits of a decimal, in all and after the point. */
struct decimal_size {
    int precision;
    int scale;
};

/* One value, as SQLite holds it. A zeroed cell is NULL. */
struct cell {
    enum {
        CELL_NULL,
        CELL_INT,
        CELL_REAL,
        CELL_TEXT,
        CELL_BLOB,
    } kind;
    int64_t integer;
    double real;
    struct str bytes; /* borrowed */
};

#define CELL_OF_INT(n) ((struct cell){.kind = CELL_INT, .integer = (n)})
#define CELL_OF_REAL(x) ((struct cell){.kind = CELL_REAL, .real = (x)})
#define CELL_OF_TEXT(s) ((struct cell){.kind = CELL_TEXT, .bytes = (s)})
#define CELL_OF_BLOB(s) ((struct cell){.kind = CELL_BLOB, .bytes = (s)})

const struct column_type_facts *column_type_facts(enum column_type type);
/* Finds a type by its `sql_name` or another spelling, in lower case. */
bool column_type_from_sql(struct str spelling, enum column_type *type);
/* Appends the name that a reply gives it: "Int64", "Decimal(4, 2)". */
void column_type_add_name(struct buf *out, enum column_type type, struct decimal_size size);

/* A column's declared type in SQLite names both its type and its affinity, as in "String TEXT",
 * so that a query's result tells its types without the catalog. */
void column_type_add_declaration(struct buf *out, enum column_type type, struct decimal_size size);
/* `declaration` may be NULL. */
bool column_type_from_declaration(const char *declaration, enum column_type *type,
                                  struct decimal_size *size);

/* The bytes must live until the statement is reset. Returns an SQLite result code. */
int cell_bind(sqlite3_stmt *statement, int parameter, const struct cell *cell);

#endif
