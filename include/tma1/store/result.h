/* The rows in a reply to one statement. */
#ifndef TMA1_STORE_RESULT_H
#define TMA1_STORE_RESULT_H

#include "tma1/base/json_writer.h"

/* Both find nothing in a body that is no such reply. A column has `name` and `data_type`. */
struct span_cursor result_columns(struct str body);
struct span_cursor result_rows(struct str body);
/* Cells that the row lacks are left absent. */
bool result_next_row(struct span_cursor *rows, struct span cells[], size_t count);
/* Writes the rows as an array of objects, each cell under its column's name. */
void result_write_objects(struct writer *out, const char *name, struct str body);

#endif
