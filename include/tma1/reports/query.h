/* The result of the MCP tool exec_query, and what helps an agent to correct its statement. */
#ifndef TMA1_REPORTS_QUERY_H
#define TMA1_REPORTS_QUERY_H

#include "tma1/base/json_writer.h"

/* Writes `columns`, `rows`, `row_count` and `truncated` from the store's reply. A cell that is cut
 * to `cell_chars` ends with an ellipsis. */
void query_write_rows(struct writer *out, struct str body, int64_t row_limit, int64_t cell_chars);
/* Writes the store's reply again with only `row_limit` rows, and `truncated`. Returns false, and
 * writes nothing, when it has no more than that. */
bool query_write_cut_reply(struct writer *out, struct str body, int64_t row_limit);

/* The engine that store_status names, and how its SQL differs from what one would guess. */
const char *query_dialect(struct str engine);
/* Appends lines with the columns of each table that `sql` names, and the names of all tables.
 * `columns_body` answers reports/query#columns. */
void query_add_hints(struct buf *out, struct str sql, struct str columns_body);

#endif
