/* The parts that CREATE and ALTER share. What they parse lives in the batch's arena. */
#ifndef TMA1_STORE_BUILTIN_DEFINITION_H
#define TMA1_STORE_BUILTIN_DEFINITION_H

#include "statement.h"

/* `name TYPE [option]...` */
int definition_take_column(struct batch *batch, struct catalog_column *column, struct error *err);
int definition_take_type(struct batch *batch, struct catalog_column *column, struct error *err);
/* `SKIPPING|INVERTED|FULLTEXT INDEX [WITH (...)]`. Returns 1 when that is there, else 0 or -1. */
int definition_take_index(struct batch *batch, enum column_index *index, struct error *err);
/* `'name' = 'value'`, where either may lack its quotes. */
int definition_take_option(struct batch *batch, struct str *name, struct str *value,
                           struct error *err);
/* The value of the option `ttl`. */
int definition_parse_ttl(struct str text, int64_t *ttl_ms, struct error *err);

#endif
