/* Fills in the statements of sql/reports/usage.sql. */
#ifndef TMA1_REPORTS_USAGE_SQL_H
#define TMA1_REPORTS_USAGE_SQL_H

#include "tma1/reports/usage_query.h"

/* Its columns are the measures, then an instant if any key is a time, then the other keys. */
void usage_sql_sums(struct buf *out, const struct usage_query *query, struct str conditions,
                    int64_t now_ms);

#endif
