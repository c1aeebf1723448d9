/* The rows of a usage report: folded from the store's sums, ordered and written as JSON. */
#ifndef TMA1_REPORTS_USAGE_ROWS_H
#define TMA1_REPORTS_USAGE_ROWS_H

#include "tma1/base/json.h"
#include "tma1/reports/projects.h"
#include "tma1/reports/usage.h"

struct usage_cell {
    struct str text;
    int64_t position; /* orders the values of a time key; 0 for other keys */
};

struct usage_row {
    int64_t measures[USAGE_MEASURE_COUNT]; /* the cost in billionths of a dollar */
    struct str project_root;
    struct str session_id;
    size_t cell_count;
    struct usage_cell cells[]; /* in the order of the query's keys */
};

/* Set `query` and `projects`, which are borrowed, and zero the rest. */
struct usage_rows {
    const struct usage_query *query;
    const struct projects *projects;
    struct usage_row **items;
    size_t count;
    size_t capacity;
    int64_t total[USAGE_MEASURE_COUNT];
    struct map by_identity;
    struct map labels[USAGE_LABEL_COUNT]; /* the value of a key to C string */
    struct buf unpriced_models;           /* the inside of a JSON array */
    struct arena arena;
};

void usage_rows_release(struct usage_rows *rows);

/* Each takes one row of the statement of that name. */
bool usage_rows_add_sums(struct usage_rows *rows, struct span columns);
bool usage_rows_add_unpriced_model(struct usage_rows *rows, struct span columns);
/* Takes a value of the label's key, and its text. A later one replaces it. */
bool usage_rows_add_label(struct usage_rows *rows, enum usage_label label, struct span columns);

/* Orders the rows and appends the report. */
void usage_rows_write(struct usage_rows *rows, struct buf *out);

#endif
