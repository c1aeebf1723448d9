/* The named queries behind the dashboard's panels: "calls/trend" is the statement `trend` of
 * sql/panels/calls.sql. Loop thread only. */
#ifndef TMA1_REPORTS_PANEL_H
#define TMA1_REPORTS_PANEL_H

#include "tma1/reports/filter.h"

/* Runs exactly once. `json` is borrowed, and has
 *
 *   rows       an object for each row
 *   bucket_ms  the width of the buckets, for a query that has them
 *   missing    true when no telemetry has created the table that it reads; there are no rows
 *   ignores    which of "project" and "model" the filter names and the query cannot apply
 *
 * On failure it is empty, and `failure` is as in store/reads.h. */
typedef void (*panel_done)(struct str json, const struct error *failure, void *arg);

bool panel_exists(struct str name);
/* Runs a query that exists. Copies `name` and `form`, the query string with its parameters, and
 * takes over `filter`, which need not be loaded. `done` may run before this returns. */
void panel_run(struct store *store, struct str name, struct str form, struct filter *filter,
               panel_done done, void *arg);

#endif
