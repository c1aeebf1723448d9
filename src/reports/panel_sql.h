/* Fills in a statement of sql/panels/. */
#ifndef TMA1_REPORTS_PANEL_SQL_H
#define TMA1_REPORTS_PANEL_SQL_H

#include "panel_catalogue.h"

#include "tma1/reports/filter.h"

struct panel_sql {
    struct str form;
    const struct filter *filter;
    struct raw_tables *tables;
    const char *database;
    int64_t now_ms;

    /* What panel_sql_write leaves. Release `text`. */
    struct buf text;
    bool lacks_table; /* then `text` cannot run */
    bool has_buckets;
    bool is_filtered;
    unsigned applied; /* the parts of the filter that it applies */
};

void panel_sql_write(struct panel_sql *sql, struct str statement);

/* Appends a query for the points of the metrics that the request names. */
void panel_sql_add_points(struct panel_sql *sql);

#endif
