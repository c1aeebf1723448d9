/* Values as a statement writes them, and their conversion to a column's type. */
#ifndef TMA1_STORE_BUILTIN_LITERAL_H
#define TMA1_STORE_BUILTIN_LITERAL_H

#include "catalog.h"
#include "lexer.h"

struct literal {
    enum {
        LITERAL_NULL,
        LITERAL_BOOL,
        LITERAL_NUMBER,
        LITERAL_STRING,
        LITERAL_BLOB,
        LITERAL_NOW,
    } kind;
    struct str text; /* unquoted; a number's sign and digits; "1" or "0"; a blob's bytes */
};

/* Returns false, without moving, when the lexer is not at a literal. */
bool literal_take(struct lexer *lexer, struct arena *arena, struct literal *literal);
/* A column of a query's current row, valid until the next step. */
struct literal literal_from_result(sqlite3_stmt *statement, int column, struct arena *arena);
/* Whether a string is a date or an RFC 3339 time. */
bool literal_is_time(struct str text, struct arena *arena);

/* Checks a value as GreptimeDB does. The cell borrows from the literal and from `arena`. */
int literal_convert(const struct literal *literal, const struct catalog_column *column,
                    struct arena *arena, struct cell *cell, struct error *err);
/* The cell that a column gets when an INSERT leaves it out. */
int literal_default(const struct catalog_column *column, struct arena *arena, struct cell *cell,
                    struct error *err);

#endif
