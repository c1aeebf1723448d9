/* One row of a raw OTLP table: named values, for which the table and its columns appear on first
 * use. Add the values, then write the row. */
#ifndef TMA1_STORE_BUILTIN_OTLP_ROW_H
#define TMA1_STORE_BUILTIN_OTLP_ROW_H

#include "catalog.h"

#include "tma1/base/arena.h"
#include "tma1/otlp/messages.h"

/* Attributes get no further columns in a table that has this many. */
#define OTLP_SPAN_COLUMNS_MAX 1500
#define OTLP_METRIC_COLUMNS_MAX 200
/* Nor in a request that has added this many: each one makes SQLite read its schema again. */
#define OTLP_ADDED_COLUMNS_MAX 500
/* Holds, as a JSON object, the attributes that can have no column. */
#define OTLP_OVERFLOW_COLUMN "overflow.attributes"

struct otlp_entry {
    struct catalog_column column;
    struct cell cell;                /* of the column's type */
    const Otlp__AnyValue *attribute; /* NULL for a column that every row has */
};

/* Serves all the rows of one request. Zero it, and set `catalog` and `err`. */
struct otlp_row {
    struct catalog *catalog;
    struct error *err;
    struct arena arena;   /* lives until the row is written */
    struct buf text;      /* for building a value: see otlp_row_take_text */
    int64_t refused;      /* spans, log records or data points */
    struct error refusal; /* the reason for the first of them */

    struct otlp_entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    size_t added_columns;
};

enum otlp_outcome {
    OTLP_FAILED = -1, /* `err` says why; give the transaction up */
    OTLP_STORED = 0,
    OTLP_REFUSED = 1, /* this row alone */
};

void otlp_row_release(struct otlp_row *row);
/* Empties `text` into a cell. */
struct cell otlp_row_take_text(struct otlp_row *row);

/* Names and cells are borrowed until the row is written. */
void otlp_row_add(struct otlp_row *row, struct catalog_column column, struct cell cell);
void otlp_row_add_field(struct otlp_row *row, const char *name, enum column_type type,
                        struct cell cell);
void otlp_row_add_string(struct otlp_row *row, const char *name, struct str text);
void otlp_row_add_id(struct otlp_row *row, const char *name, ProtobufCBinaryData id);
void otlp_row_add_tag(struct otlp_row *row, const char *name, struct cell cell);
void otlp_row_add_time(struct otlp_row *row, const char *name, enum column_type type, int64_t time);
/* A tag is text; a field has its value's type. Of a repeated name, the last value counts. */
void otlp_row_add_attribute(struct otlp_row *row, const char *name, enum column_role role,
                            const Otlp__AnyValue *value);

/* Writes the row and starts the next. `shape` is the table to create, without columns. */
enum otlp_outcome otlp_row_write(struct otlp_row *row, struct catalog_table shape);
/* Notes the reason, if it is the first. */
enum otlp_outcome otlp_row_refuse(struct otlp_row *row, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes the outcome of one span, log record or data point. Returns -1 for OTLP_FAILED, else 0. */
int otlp_row_count(struct otlp_row *row, enum otlp_outcome outcome);

/* Turns an entry into a column's type where GreptimeDB would. A float stays one in an integer
 * column, which is then to be widened. */
bool otlp_entry_convert(struct otlp_row *row, struct otlp_entry *entry, enum column_type type);

/* Each returns 0, also when some items were refused, or -1. */
int otlp_write_traces(struct otlp_row *row, const Otlp__Traces *traces);
int otlp_write_logs(struct otlp_row *row, const Otlp__Logs *logs);
int otlp_write_metrics(struct otlp_row *row, const Otlp__Metrics *metrics);

#endif
