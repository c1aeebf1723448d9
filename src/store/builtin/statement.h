/* The SQL of one request: split into statements, and each run by its kind. */
#ifndef TMA1_STORE_BUILTIN_STATEMENT_H
#define TMA1_STORE_BUILTIN_STATEMENT_H

#include "catalog.h"
#include "lexer.h"
#include "reader.h"

/* What the statements of one request run with. */
struct batch {
    struct catalog *catalog; /* NULL where nothing may be written */
    struct reader *reader;
    struct deadline deadline;
    uint64_t max_rows; /* of each result; the rest is left out */
    struct buf *output;

    /* For the statement being run. */
    struct str statement;
    struct lexer lexer;
    struct arena arena;
    int64_t affected_rows;
};

/* Whether any statement would need the catalog. Reads no further than the first that does. */
bool batch_writes(struct str sql);
/* Appends the elements of the reply's `output`. Each statement that writes is a transaction of
 * its own, and the first failure ends the batch. `sql` is clean UTF-8. */
int batch_run(struct batch *batch, struct str sql, struct error *err);

/* Each of these starts with the lexer past its keywords. Those that write run in a transaction. */
int statement_create_table(struct batch *batch, struct error *err);
int statement_create_index(struct batch *batch, struct error *err);
int statement_create_database(struct batch *batch, struct error *err);
int statement_alter_table(struct batch *batch, struct error *err);
int statement_alter_database(struct batch *batch, struct error *err);
int statement_drop_table(struct batch *batch, struct error *err);
int statement_truncate(struct batch *batch, struct error *err);
int statement_insert(struct batch *batch, struct error *err);
int statement_delete(struct batch *batch, struct error *err);
/* ERASE is a DELETE that a table in append mode allows too. */
int statement_erase(struct batch *batch, struct error *err);
/* These append their result. The first starts at its first keyword. */
int statement_query(struct batch *batch, struct error *err);
int statement_explain(struct batch *batch, struct error *err);
int statement_show(struct batch *batch, struct error *err);
int statement_describe(struct batch *batch, struct error *err);
int statement_vacuum(struct batch *batch, struct error *err);

/* Takes the name of a table that must exist. NULL on failure. */
struct catalog_table *statement_take_table(struct batch *batch, struct error *err);

#endif
