/* Rewrites the metrics that GreptimeDB would lose while answering 200:
 *
 * - It drops a label that is no string or number, and series that then look alike overwrite one
 *   another. Such labels become text.
 * - It ignores exponential histograms. They become plain ones with their count and sum.
 * - Of several histograms with one name it keeps the last. They are joined into one, under no
 *   resource, and each point takes along the labels that its resource gave it.
 *
 * A metric whose table would take a reserved name is also moved out of the way. */
#include "request.h"

#include "tma1/base/map.h"

#include <stdlib.h>

/* One appearance of a histogram, in a list of those with its name. */
struct appearance {
    Otlp__Metric *metric;
    Otlp__KeyValue *labels; /* its resource's */
    size_t label_count;
    struct appearance *next;
};

struct histogram_name {
    struct appearance *first;
    struct appearance *last;
    size_t points;
    uint64_t added_bytes; /* by joining them */
};

struct repair {
    struct otlp_request *request;
    struct buf text;
    struct map names;       /* table name to struct histogram_name */
    Otlp__KeyValue *labels; /* of the resource being walked */
    size_t label_count;
    uint64_t label_bytes;
};

#define NEW_ARRAY(repair, type, count) \
    ((type *)arena_alloc(&(repair)->request->arena, sizeof(type) * (count)))
/* A field's tag and length take at most this. */
#define FIELD_OVERHEAD 6

static ProtobufCBinaryData keep_text(struct repair *repair)
{
    repair->request->changed = true;
    return otlp_bytes(arena_copy(&repair->request->arena, buf_str(&repair->text)));
}

static void repair_label(struct repair *repair, Otlp__AnyValue *value)
{
    switch (otlp_value_kind(value)) {
    case OTLP__ANY_VALUE__VALUE_BOOL_VALUE:
    case OTLP__ANY_VALUE__VALUE_ARRAY_VALUE:
    case OTLP__ANY_VALUE__VALUE_KVLIST_VALUE:
    case OTLP__ANY_VALUE__VALUE_BYTES_VALUE:
        buf_clear(&repair->text);
        otlp_add_value_text(&repair->text, value);
        value->value_case = OTLP__ANY_VALUE__VALUE_STRING_VALUE;
        value->string_value = keep_text(repair);
        break;
    default:
        break;
    }
}

static void repair_labels(struct repair *repair, struct otlp_attributes labels)
{
    for (size_t i = 0; i < labels.count; i++)
        repair_label(repair, otlp_attribute_at(labels, i)->value);
}

static void repair_points(struct repair *repair, const Otlp__Metric *metric)
{
    switch (metric->data_case) {
    case OTLP__METRIC__DATA_GAUGE:
        for (size_t i = 0; i < metric->gauge->n_data_points; i++)
            repair_labels(repair, OTLP_ATTRIBUTES(metric->gauge->data_points[i]));
        break;
    case OTLP__METRIC__DATA_SUM:
        for (size_t i = 0; i < metric->sum->n_data_points; i++)
            repair_labels(repair, OTLP_ATTRIBUTES(metric->sum->data_points[i]));
        break;
    case OTLP__METRIC__DATA_HISTOGRAM:
        for (size_t i = 0; i < metric->histogram->n_data_points; i++)
            repair_labels(repair, OTLP_ATTRIBUTES(metric->histogram->data_points[i]));
        break;
    case OTLP__METRIC__DATA_SUMMARY:
        for (size_t i = 0; i < metric->summary->n_data_points; i++)
            repair_labels(repair, OTLP_ATTRIBUTES(metric->summary->data_points[i]));
        break;
    default:
        break;
    }
}

static Otlp__HistogramPoint *plain_point(struct repair *repair, Otlp__ExponentialPoint *from)
{
    Otlp__HistogramPoint *point = NEW_ARRAY(repair, Otlp__HistogramPoint, 1);
    otlp__histogram_point__init(point);
    point->attributes = from->attributes;
    point->n_attributes = from->n_attributes;
    point->start_time_unix_nano = from->start_time_unix_nano;
    point->time_unix_nano = from->time_unix_nano;
    point->count = from->count;
    point->bucket_counts = &point->count;
    point->n_bucket_counts = 1;
    if (from->has_sum_case == OTLP__EXPONENTIAL_POINT__HAS_SUM_SUM) {
        point->has_sum_case = OTLP__HISTOGRAM_POINT__HAS_SUM_SUM;
        point->sum = from->sum;
    }
    return point;
}

static void make_histogram_plain(struct repair *repair, Otlp__Metric *metric)
{
    const Otlp__ExponentialHistogram *from = metric->exponential_histogram;
    Otlp__Histogram *histogram = NEW_ARRAY(repair, Otlp__Histogram, 1);
    otlp__histogram__init(histogram);
    histogram->aggregation_temporality = from->aggregation_temporality;
    histogram->data_points = NEW_ARRAY(repair, Otlp__HistogramPoint *, from->n_data_points);
    histogram->n_data_points = from->n_data_points;
    for (size_t i = 0; i < from->n_data_points; i++)
        histogram->data_points[i] = plain_point(repair, from->data_points[i]);
    metric->data_case = OTLP__METRIC__DATA_HISTOGRAM;
    metric->histogram = histogram;
    repair->request->changed = true;
}

static struct str table_name(struct repair *repair, const Otlp__Metric *metric)
{
    buf_clear(&repair->text);
    otlp_add_metric_name(&repair->text, metric);
    return buf_str(&repair->text);
}

static void note_histogram(struct repair *repair, Otlp__Metric *metric)
{
    struct appearance *appearance = NEW_ARRAY(repair, struct appearance, 1);
    *appearance = (struct appearance){metric, repair->labels, repair->label_count, NULL};
    struct str table = table_name(repair, metric);
    struct histogram_name *name = map_get(&repair->names, table);
    if (name) {
        name->last->next = appearance;
    } else {
        name = xcalloc(1, sizeof(*name));
        name->first = appearance;
        map_put(&repair->names, table, name);
    }
    name->last = appearance;
    name->points += metric->histogram->n_data_points;
    name->added_bytes += metric->histogram->n_data_points * repair->label_bytes;
}

static void repair_metric(struct repair *repair, Otlp__Metric *metric)
{
    if (otlp_metric_name_is_reserved(table_name(repair, metric))) {
        buf_clear(&repair->text);
        buf_printf(&repair->text, "metric.%.*s", STR_ARG(otlp_str(metric->name)));
        metric->name = keep_text(repair);
    }
    if (metric->data_case == OTLP__METRIC__DATA_EXPONENTIAL_HISTOGRAM)
        make_histogram_plain(repair, metric);
    repair_points(repair, metric);
    if (metric->data_case == OTLP__METRIC__DATA_HISTOGRAM)
        note_histogram(repair, metric);
}

static void repair_resource(struct repair *repair, const Otlp__ResourceMetrics *group)
{
    Otlp__KeyValue labels[OTLP_RESOURCE_LABELS_MAX];
    repair->label_count = otlp_resource_labels(group->resource, labels);
    repair->labels = NEW_ARRAY(repair, Otlp__KeyValue, repair->label_count);
    repair->label_bytes = 0;
    for (size_t i = 0; i < repair->label_count; i++) {
        repair_label(repair, labels[i].value);
        repair->labels[i] = labels[i];
        repair->label_bytes += otlp__key_value__get_packed_size(&labels[i]) + FIELD_OVERHEAD;
    }
    for (size_t i = 0; i < group->n_scope_metrics; i++) {
        const Otlp__ScopeMetrics *scope = group->scope_metrics[i];
        for (size_t j = 0; j < scope->n_metrics; j++)
            repair_metric(repair, scope->metrics[j]);
    }
}

/* The resource's labels go first, so that the point's own still win. */
static void add_resource_labels(struct repair *repair, Otlp__HistogramPoint *point,
                                const struct appearance *from)
{
    size_t count = from->label_count + point->n_attributes;
    Otlp__KeyValue **labels = NEW_ARRAY(repair, Otlp__KeyValue *, count);
    for (size_t i = 0; i < from->label_count; i++)
        labels[i] = &from->labels[i];
    for (size_t i = 0; i < point->n_attributes; i++)
        labels[from->label_count + i] = point->attributes[i];
    point->attributes = labels;
    point->n_attributes = count;
}

/* Leaves each appearance as a metric without data, which a store skips. */
static Otlp__Metric *join(struct repair *repair, const struct histogram_name *name)
{
    Otlp__Metric *joined = NEW_ARRAY(repair, Otlp__Metric, 1);
    *joined = *name->first->metric;
    Otlp__HistogramPoint **points = NEW_ARRAY(repair, Otlp__HistogramPoint *, name->points);
    size_t count = 0;
    for (const struct appearance *each = name->first; each; each = each->next) {
        const Otlp__Histogram *histogram = each->metric->histogram;
        for (size_t i = 0; i < histogram->n_data_points; i++) {
            add_resource_labels(repair, histogram->data_points[i], each);
            points[count++] = histogram->data_points[i];
        }
        otlp__metric__init(each->metric);
    }
    joined->histogram->data_points = points;
    joined->histogram->n_data_points = count;
    return joined;
}

static void append_scope(struct repair *repair, Otlp__Metrics *metrics, Otlp__ScopeMetrics *scope)
{
    Otlp__ResourceMetrics *group = NEW_ARRAY(repair, Otlp__ResourceMetrics, 1);
    otlp__resource_metrics__init(group);
    group->scope_metrics = NEW_ARRAY(repair, Otlp__ScopeMetrics *, 1);
    group->scope_metrics[group->n_scope_metrics++] = scope;

    size_t count = metrics->n_resource_metrics++;
    Otlp__ResourceMetrics **groups = NEW_ARRAY(repair, Otlp__ResourceMetrics *, count + 1);
    for (size_t i = 0; i < count; i++)
        groups[i] = metrics->resource_metrics[i];
    groups[count] = group;
    metrics->resource_metrics = groups;
    repair->request->changed = true;
}

/* Joining stops where it would make the request too large to pass on. */
static void join_repeated_histograms(struct repair *repair, Otlp__Metrics *metrics)
{
    Otlp__ScopeMetrics *scope = NEW_ARRAY(repair, Otlp__ScopeMetrics, 1);
    otlp__scope_metrics__init(scope);
    scope->metrics = NEW_ARRAY(repair, Otlp__Metric *, repair->names.count);
    uint64_t size = otlp__metrics__get_packed_size(metrics);
    size_t cursor = 0;
    for (const struct histogram_name *name; (name = map_next(&repair->names, &cursor, NULL));) {
        if (!name->first->next || size + name->added_bytes > OTLP_BODY_MAX)
            continue;
        size += name->added_bytes;
        scope->metrics[scope->n_metrics++] = join(repair, name);
    }
    if (scope->n_metrics > 0)
        append_scope(repair, metrics, scope);
}

void otlp_repair_metrics(struct otlp_request *request)
{
    Otlp__Metrics *metrics = otlp_request_metrics(request);
    struct repair repair = {.request = request};
    for (size_t i = 0; i < metrics->n_resource_metrics; i++)
        repair_resource(&repair, metrics->resource_metrics[i]);
    join_repeated_histograms(&repair, metrics);
    map_release(&repair.names, free);
    buf_release(&repair.text);
}
