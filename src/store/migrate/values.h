/* A cell of a store's reply, as a value in an INSERT. */
#ifndef TMA1_STORE_MIGRATE_VALUES_H
#define TMA1_STORE_MIGRATE_VALUES_H

#include "shape.h"

/* Appends "(a,b,c)" from one cell for each column. Whatever the cells hold stays a value. */
void values_add_row(struct buf *out, const struct shape *shape, const struct span cells[]);
/* Sends rows that were joined with commas. */
int values_insert(struct link *target, const struct shape *shape, struct str rows,
                  struct error *err);

#endif
