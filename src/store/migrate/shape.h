/* A store's table, and how to give another store one like it. */
#ifndef TMA1_STORE_MIGRATE_SHAPE_H
#define TMA1_STORE_MIGRATE_SHAPE_H

#include "link.h"
#include "tma1/base/arena.h"
#include "tma1/base/json.h"

struct shape_column {
    struct str name;
    struct str quoted_name;
    struct str type;      /* as SQL spells it: "bigint" */
    struct str type_name; /* as DESCRIBE does: "Int64" */
    bool is_key;
    bool is_time;
};

/* Each text ends with a NUL. */
struct shape {
    struct str name;
    struct str quoted_name;
    struct str options; /* "append_mode=true ttl=forever" */
    bool is_metric;
    struct shape_column *columns; /* none until shape_read_columns */
    size_t column_count;
    struct buf quoted_names; /* of the columns, with commas */
    struct arena texts;
};

/* Takes the next row of "migrate/tables#list". Release the shape when it returns true. */
bool shape_next(struct span_cursor *tables, struct shape *shape);
void shape_release(struct shape *shape);
int shape_read_columns(struct shape *shape, struct link *source, struct error *err);
/* The same from the rows of "migrate/tables#columns". */
void shape_take_columns(struct shape *shape, struct span_cursor rows);
/* Both are NULL when there is no such column. */
const struct shape_column *shape_find(const struct shape *shape, const char *name);
const struct shape_column *shape_time(const struct shape *shape);

/* A table that does not exist has no rows. */
int shape_count(const struct shape *shape, struct link *link, int64_t *rows, struct error *err);
/* Creates the table, or gives it the columns and types that it lacks. */
int shape_apply(const struct shape *shape, struct link *target, struct error *err);
/* Removes its rows, and perhaps the table. */
int shape_empty(const struct shape *shape, struct link *target, struct error *err);

#endif
