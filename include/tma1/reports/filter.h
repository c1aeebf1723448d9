/* What the dashboard's filter bar asks for, and the SQL that selects it. Loop thread only.
 *
 *   from, to   milliseconds since 1970; `to` is not included. Either may be left out.
 *   project    a name or a path, as projects_select takes it
 *   agent      a comma list of names, as agent_source_named takes them
 *   model      a comma list
 *   bucket     the width of a chart's bucket in milliseconds; by default it suits the range
 *   offset     minutes east of UTC, so that buckets begin on local hours and days
 *
 * A route gets its filter, parsed and loaded, from route_filtered in src/api/filtered.h. */
#ifndef TMA1_REPORTS_FILTER_H
#define TMA1_REPORTS_FILTER_H

#include "tma1/base/buf.h"
#include "tma1/reports/projects.h"
#include "tma1/store/store.h"

struct filter {
    int64_t from_ms;   /* INT64_MIN for all time */
    int64_t before_ms; /* INT64_MAX likewise */
    int64_t bucket_ms;
    int64_t offset_ms;
    /* Each of these is empty to select everything. */
    struct buf agents; /* a comma list of agent_source values */
    struct buf models; /* a comma list */
    struct buf project;
    struct projects projects; /* every root, once loaded; projects_name takes it */
};

/* The column that each part narrows. Name those that your table has. */
enum filter_part {
    FILTER_TIME = 1,    /* "ts" */
    FILTER_PROJECT = 2, /* "project_root" */
    FILTER_AGENT = 4,   /* "agent_source" */
    FILTER_MODEL = 8,   /* "model" */
    FILTER_ALL = 15,    /* tma1_llm_calls and tma1_usage_15m */
    /* For tma1_sessions, in place of FILTER_TIME: a session that was active in the range. */
    FILTER_ACTIVE = 16,
};

/* Reads a query string. Leaves nothing to release on failure. */
int filter_parse(struct filter *filter, struct str form, struct error *err);
void filter_release(struct filter *filter);
/* Replace a list. An agent's name must be known. */
int filter_set_agents(struct filter *filter, struct str list, struct error *err);
void filter_set_models(struct filter *filter, struct str list);

/* Fills `projects`. The filter must last until `done`, which runs exactly once and never before
 * this returns. `failure` is NULL on success, else as in store/reads.h. */
typedef void (*filter_loaded)(const struct error *failure, void *arg);
void filter_load(struct filter *filter, struct store *store, filter_loaded done, void *arg);

/* Appends " AND ..." for each of `parts` that narrows, to follow a statement's `WHERE true`.
 * FILTER_PROJECT needs a loaded filter. Returns false when the conditions select nothing. */
bool filter_add_conditions(struct buf *out, const struct filter *filter, unsigned parts);
/* Appends an expression for the first millisecond of the bucket that holds "ts". */
void filter_add_bucket(struct buf *out, const struct filter *filter);
/* Appends what to select FROM, with the FILTER_TIME conditions, for exact sums over the range.
 * It has the columns of tma1_usage_15m, and takes from single calls any quarter hour that the
 * range cuts. */
void filter_add_usage_source(struct buf *out, const struct filter *filter);

/* Appends " AND <column> IN (<values>)". `column` is SQL, and `values` from sql_add_to_list. */
void filter_add_among(struct buf *out, struct str column, struct str values);

#endif
