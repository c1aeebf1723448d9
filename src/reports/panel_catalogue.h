/* The raw OTLP tables that one panel reads. They and their columns appear with their first value,
 * so a statement is written twice: once to learn which it wants, and again once they are known. */
#ifndef TMA1_REPORTS_PANEL_CATALOGUE_H
#define TMA1_REPORTS_PANEL_CATALOGUE_H

#include "tma1/base/arena.h"
#include "tma1/base/buf.h"
#include "tma1/base/map.h"

struct raw_column {
    struct str name;
    bool is_json;
    bool is_label;
    const struct raw_column *next;
};

/* A zeroed one knows no table. */
struct raw_tables {
    struct map columns; /* each table's first column */
    struct buf wanted;  /* the tables asked for, as a list of SQL literals */
    struct arena arena;
};

void raw_tables_release(struct raw_tables *tables);
/* The table's columns, or NULL. Notes that it is wanted. */
const struct raw_column *raw_tables_find(struct raw_tables *tables, struct str name);
/* Appends the statement that lists the columns of the wanted tables, if there are any, and takes in
 * its reply. */
void raw_tables_add_query(struct buf *out, const struct raw_tables *tables, const char *database);
void raw_tables_read(struct raw_tables *tables, struct str body);

/* NULL when `columns` has none of that name. */
const struct raw_column *raw_column_named(const struct raw_column *columns, struct str name);

#endif
