/* A row that tma1 itself produces, such as a build's event or an emitted finding. It travels as the
 * body of an envelope, so the journal and the spool keep it as they keep a hook. Any thread. */
#ifndef TMA1_INGEST_OWN_ROW_H
#define TMA1_INGEST_OWN_ROW_H

#include "tma1/store/sql.h"

/* No agent's name starts with this. */
#define OWN_SOURCE_PREFIX "tma1."
/* The envelope's source. Its time is the row's "ts", and its id the "source_record_id". */
#define OWN_ROW_SOURCE OWN_SOURCE_PREFIX "row"

/* `table` names a file in sql/rows/. `columns` are texts, numbers and booleans. Of that
 * file's other parameters, "host" and "user" are filled in and the rest are NULL. */
void own_row_encode(struct buf *body, const char *table, const struct sql_arg columns[],
                    size_t count);

#endif
