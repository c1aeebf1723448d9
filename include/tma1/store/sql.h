/* The statements in sql/, and the one place where values are quoted.
 *
 * "reports/usage" names the file sql/reports/usage.sql. A file may hold several statements, each
 * under a line `-- name: find`, which is then "ledger/calls#find". `:name` is a parameter.
 * A statement or parameter that does not exist is a bug, and aborts. Any thread. */
#ifndef TMA1_STORE_SQL_H
#define TMA1_STORE_SQL_H

#include "tma1/base/buf.h"

enum sql_type {
    SQL_NULL,
    SQL_TEXT,
    SQL_INT,
    SQL_BOOL,
    SQL_MONEY, /* billionths, written as an exact decimal */
    SQL_REAL,
    SQL_FRAGMENT, /* SQL that sql_render or sql_text produced, never a user's text */
};

struct sql_value {
    enum sql_type type;
    struct str text;
    int64_t number;
    double real;
};

struct sql_arg {
    const char *name;
    struct sql_value value;
};

#define SQL_ARG_TEXT(name, s) ((struct sql_arg){(name), {.type = SQL_TEXT, .text = (s)}})
#define SQL_ARG_INT(name, n) ((struct sql_arg){(name), {.type = SQL_INT, .number = (n)}})
#define SQL_ARG_REAL(name, x) ((struct sql_arg){(name), {.type = SQL_REAL, .real = (x)}})
#define SQL_ARG_FRAGMENT(name, s) ((struct sql_arg){(name), {.type = SQL_FRAGMENT, .text = (s)}})

/* For a name that a request chose. */
bool sql_exists(const char *name);
/* The statement as written, without its leading comments or final semicolon. */
struct str sql_text(const char *name);
/* Appends the statement with its parameters filled in. */
void sql_render(struct buf *out, const char *name, const struct sql_arg args[], size_t count);
#define SQL_RENDER(out, name, ...) \
    sql_render(out, name, (const struct sql_arg[]){__VA_ARGS__}, \
               COUNT_OF(((const struct sql_arg[]){__VA_ARGS__})))
/* The same for part of a statement that sql_text gave. */
void sql_fill(struct buf *out, struct str text, const struct sql_arg args[], size_t count);

/* Takes the next parameter off `*rest`, setting the text before it and its name. After the last
 * one, returns false and leaves the remaining text in `*rest`. */
bool sql_next_parameter(struct str *rest, struct str *before, struct str *name);
/* Appends a literal. In text, NUL and invalid bytes become U+FFFD. */
void sql_add_value(struct buf *out, const struct sql_value *value);
/* Appends a literal to a list for IN, after a comma unless it is the first. */
void sql_add_to_list(struct buf *list, struct str text);
/* Appends the name of a table or column, in double quotes. */
void sql_add_name(struct buf *out, struct str name);

#endif
