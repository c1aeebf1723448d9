/* Fills in the statements of sql/reports/usage.sql. */
#ifndef TMA1_REPORTS_USAGE_SQL_H
#define TMA1_REPORTS_USAGE_SQL_H

#include "tma1/reports/projects.h"
#include "tma1/reports/usage_query.h"

/* Appends the query's filters. Returns false when they can select nothing. */
bool usage_sql_conditions(struct buf *out, const struct usage_query *query,
                          const struct projects *projects);
/* Appends a condition that a key is one of `values`, a list made by usage_sql_add_value. */
void usage_sql_among(struct buf *out, enum usage_key key, struct str values);
void usage_sql_add_value(struct buf *values, struct str value);

/* Its columns are the measures, then an instant if any key is a time, then the other keys. */
void usage_sql_sums(struct buf *out, const struct usage_query *query, struct str conditions,
                    int64_t now_ms);

#endif
