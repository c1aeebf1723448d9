/* A table for each metric, with a row for each series and millisecond. A histogram or summary
 * takes three tables. */
#include "otlp_row.h"

#include "tma1/base/clock.h"

#include <math.h>
#include <string.h>

/* Metrics get no further tables in a database that has this many. */
#define TABLES_MAX 2000
/* How many metrics' names may differ in case alone. */
#define SPELLINGS_MAX 9

/* A metric's tables, in the order of `suffixes`. */
enum part {
    PART_MAIN,
    PART_SUM,
    PART_COUNT,
    PARTS,
};

struct metric_writer {
    struct otlp_row *row;
    Otlp__KeyValue resource_labels[OTLP_RESOURCE_LABELS_MAX];
    size_t resource_label_count;
    struct buf tables[PARTS];
    enum otlp_outcome access; /* OTLP_STORED when all of the metric's tables may be written */
    int64_t table_count;      /* the database's, when it was last needed */

    /* The data point being written. */
    struct otlp_attributes labels;
    uint64_t time_ns;
    enum otlp_outcome outcome;
};

static int count_tables(struct metric_writer *writer)
{
    sqlite3 *db = catalog_db(writer->row->catalog);
    sqlite3_stmt *query = NULL;
    int rc = 0;
    if (sqlite3_prepare_v2(db, "SELECT count(*) FROM sqlite_master WHERE type = 'table'", -1,
                           &query, NULL) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW)
        writer->table_count = sqlite3_column_int64(query, 0);
    else
        rc = failure_from_sqlite(db, writer->row->err);
    sqlite3_finalize(query);
    return rc;
}

static enum otlp_outcome allow_new_table(struct metric_writer *writer, const char *name)
{
    if (writer->table_count < TABLES_MAX && count_tables(writer) < 0)
        return OTLP_FAILED;
    if (writer->table_count >= TABLES_MAX)
        return otlp_row_refuse(writer->row, "cannot create '%s': the store has %d tables", name,
                               TABLES_MAX);
    return OTLP_STORED;
}

/* SQLite ignores case, so a name that differs from a table's only in that gains `__2`, `__3`...
 * No metric has two underscores in a row by itself. */
static enum otlp_outcome choose_table(struct metric_writer *writer, struct buf *name)
{
    struct otlp_row *row = writer->row;
    size_t plain_len = name->len;
    if (!catalog_name_is_valid(buf_str(name)) || otlp_metric_name_is_reserved(buf_str(name)))
        return otlp_row_refuse(row, "a metric cannot be named '%s'", buf_cstr(name));
    for (int spelling = 1; spelling <= SPELLINGS_MAX; spelling++) {
        buf_set_len(name, plain_len);
        if (spelling > 1)
            buf_printf(name, "__%d", spelling);
        if (!catalog_name_is_valid(buf_str(name)))
            break;
        const struct catalog_table *table =
            catalog_find_table(row->catalog, buf_str(name), row->err);
        if (!table && row->err->code != FAILURE_NO_TABLE)
            return OTLP_FAILED;
        if (!table)
            return allow_new_table(writer, buf_cstr(name));
        if (strcmp(table->name, buf_cstr(name)) != 0)
            continue;
        if (!table->is_metric)
            return otlp_row_refuse(row, "the table '%s' is not a metric's", table->name);
        return OTLP_STORED;
    }
    return otlp_row_refuse(row, "too many metrics are named like '%.*s'", (int)plain_len,
                           name->data);
}

/* `suffixes` ends with NULL. */
static void choose_tables(struct metric_writer *writer, const Otlp__Metric *metric,
                          const char *const suffixes[])
{
    writer->access = OTLP_STORED;
    for (size_t i = 0; writer->access == OTLP_STORED && suffixes[i]; i++) {
        buf_clear(&writer->tables[i]);
        otlp_add_metric_name(&writer->tables[i], metric);
        buf_add_cstr(&writer->tables[i], suffixes[i]);
        writer->access = choose_table(writer, &writer->tables[i]);
    }
}

static void add_label(struct otlp_row *row, const Otlp__KeyValue *label)
{
    otlp_add_label_name(&row->text, otlp_str(label->key));
    otlp_row_add_attribute(row, otlp_row_take_text(row).bytes.ptr, COLUMN_TAG, label->value);
}

static void start_point(struct metric_writer *writer, struct otlp_attributes labels,
                        uint64_t time_ns)
{
    writer->labels = labels;
    writer->time_ns = time_ns;
    writer->outcome = writer->access;
}

/* `bound_name` is `le`, `quantile`, or NULL for a row without a bound. */
static void write_bounded(struct metric_writer *writer, enum part part, struct cell value,
                          const char *bound_name, double bound)
{
    struct otlp_row *row = writer->row;
    if (writer->outcome != OTLP_STORED)
        return;
    otlp_row_add_time(row, "greptime_timestamp", COLUMN_TIMESTAMP_MS,
                      otlp_time(writer->time_ns) / NS_PER_MS);
    otlp_row_add_field(row, "greptime_value", COLUMN_FLOAT64, value);
    if (bound_name) {
        otlp_add_double(&row->text, bound);
        otlp_row_add_tag(row, bound_name, otlp_row_take_text(row));
    }
    for (size_t i = 0; i < writer->resource_label_count; i++)
        add_label(row, &writer->resource_labels[i]);
    for (size_t i = 0; i < writer->labels.count; i++)
        add_label(row, otlp_attribute_at(writer->labels, i));
    struct catalog_table shape = {.name = buf_cstr(&writer->tables[part]), .is_metric = true};
    writer->outcome = otlp_row_write(row, shape);
}

static void write_value(struct metric_writer *writer, enum part part, struct cell value)
{
    write_bounded(writer, part, value, NULL, 0);
}

static int write_numbers(struct metric_writer *writer, const Otlp__Metric *metric,
                         Otlp__NumberPoint *const points[], size_t count)
{
    if (count > 0)
        choose_tables(writer, metric, (const char *const[]){"", NULL});
    for (size_t i = 0; i < count; i++) {
        double value;
        start_point(writer, OTLP_ATTRIBUTES(points[i]), points[i]->time_unix_nano);
        bool has_value = otlp_point_value(points[i], &value);
        write_value(writer, PART_MAIN, has_value ? CELL_OF_REAL(value) : (struct cell){0});
        if (otlp_row_count(writer->row, writer->outcome) < 0)
            return -1;
    }
    return 0;
}

static int write_histogram(struct metric_writer *writer, const Otlp__Metric *metric)
{
    if (metric->histogram->n_data_points > 0)
        choose_tables(writer, metric, (const char *const[]){"_bucket", "_sum", "_count", NULL});
    for (size_t i = 0; i < metric->histogram->n_data_points; i++) {
        const Otlp__HistogramPoint *point = metric->histogram->data_points[i];
        start_point(writer, OTLP_ATTRIBUTES(point), point->time_unix_nano);
        double running = 0;
        for (size_t j = 0; j < point->n_bucket_counts; j++) {
            running += (double)point->bucket_counts[j];
            double bound = j < point->n_explicit_bounds ? point->explicit_bounds[j] : INFINITY;
            write_bounded(writer, PART_MAIN, CELL_OF_REAL(running), "le", bound);
        }
        if (point->has_sum_case == OTLP__HISTOGRAM_POINT__HAS_SUM_SUM)
            write_value(writer, PART_SUM, CELL_OF_REAL(point->sum));
        write_value(writer, PART_COUNT, CELL_OF_REAL((double)point->count));
        if (otlp_row_count(writer->row, writer->outcome) < 0)
            return -1;
    }
    return 0;
}

static int write_summary(struct metric_writer *writer, const Otlp__Metric *metric)
{
    if (metric->summary->n_data_points > 0)
        choose_tables(writer, metric, (const char *const[]){"", "_sum", "_count", NULL});
    for (size_t i = 0; i < metric->summary->n_data_points; i++) {
        const Otlp__SummaryPoint *point = metric->summary->data_points[i];
        start_point(writer, OTLP_ATTRIBUTES(point), point->time_unix_nano);
        for (size_t j = 0; j < point->n_quantile_values; j++) {
            const Otlp__Quantile *each = point->quantile_values[j];
            write_bounded(writer, PART_MAIN, CELL_OF_REAL(each->value), "quantile", each->quantile);
        }
        write_value(writer, PART_SUM, CELL_OF_REAL(point->sum));
        write_value(writer, PART_COUNT, CELL_OF_REAL((double)point->count));
        if (otlp_row_count(writer->row, writer->outcome) < 0)
            return -1;
    }
    return 0;
}

static int write_metric(struct metric_writer *writer, const Otlp__Metric *metric)
{
    switch (metric->data_case) {
    case OTLP__METRIC__DATA_GAUGE:
        return write_numbers(writer, metric, metric->gauge->data_points,
                             metric->gauge->n_data_points);
    case OTLP__METRIC__DATA_SUM:
        return write_numbers(writer, metric, metric->sum->data_points, metric->sum->n_data_points);
    case OTLP__METRIC__DATA_HISTOGRAM:
        return write_histogram(writer, metric);
    case OTLP__METRIC__DATA_SUMMARY:
        return write_summary(writer, metric);
    default:
        return 0; /* as in GreptimeDB; the daemon sends exponential histograms as plain ones */
    }
}

static int write_resource(struct metric_writer *writer, const Otlp__ResourceMetrics *group)
{
    writer->resource_label_count = otlp_resource_labels(group->resource, writer->resource_labels);
    for (size_t i = 0; i < group->n_scope_metrics; i++) {
        const Otlp__ScopeMetrics *scope = group->scope_metrics[i];
        for (size_t j = 0; j < scope->n_metrics; j++) {
            if (write_metric(writer, scope->metrics[j]) < 0)
                return -1;
        }
    }
    return 0;
}

int otlp_write_metrics(struct otlp_row *row, const Otlp__Metrics *metrics)
{
    struct metric_writer writer = {.row = row};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < metrics->n_resource_metrics; i++)
        rc = write_resource(&writer, metrics->resource_metrics[i]);
    for (size_t i = 0; i < PARTS; i++)
        buf_release(&writer.tables[i]);
    return rc;
}
