/* Counting a request's items, and the bytes that a store will repeat for them: a small request
 * with a large resource and many empty spans would otherwise fill a disk. */
#include "request.h"

#include <errno.h>

struct tally {
    size_t items;
    uint64_t repeated;
};

static uint64_t size_of(const void *message)
{
    return message ? protobuf_c_message_get_packed_size(message) : 0;
}

static uint64_t size_of_attributes(struct otlp_attributes attributes)
{
    uint64_t size = 0;
    for (size_t i = 0; i < attributes.count; i++)
        size += size_of(otlp_attribute_at(attributes, i)) + 1;
    return size;
}

static void add_items(struct tally *tally, size_t count, uint64_t shared)
{
    tally->items += count;
    tally->repeated += count * shared;
}

static void measure_traces(struct tally *tally, const Otlp__ResourceSpans *group)
{
    uint64_t resource = size_of(group->resource);
    for (size_t i = 0; i < group->n_scope_spans; i++) {
        const Otlp__ScopeSpans *scope = group->scope_spans[i];
        add_items(tally, scope->n_spans, resource + size_of(scope->scope));
    }
}

static void measure_logs(struct tally *tally, const Otlp__ResourceLogs *group)
{
    uint64_t resource = size_of(group->resource) + group->schema_url.len;
    for (size_t i = 0; i < group->n_scope_logs; i++) {
        const Otlp__ScopeLogs *scope = group->scope_logs[i];
        add_items(tally, scope->n_log_records,
                  resource + size_of(scope->scope) + scope->schema_url.len);
    }
}

/* A point that becomes `parts` rows, and one each for its sum and count. */
static void add_distribution(struct tally *tally, size_t parts, struct otlp_attributes labels,
                             uint64_t resource)
{
    tally->items++;
    tally->repeated += (parts + 2) * (resource + size_of_attributes(labels));
}

static void measure_metric(struct tally *tally, const Otlp__Metric *metric, uint64_t resource)
{
    switch (metric->data_case) {
    case OTLP__METRIC__DATA_GAUGE:
        add_items(tally, metric->gauge->n_data_points, resource);
        break;
    case OTLP__METRIC__DATA_SUM:
        add_items(tally, metric->sum->n_data_points, resource);
        break;
    case OTLP__METRIC__DATA_EXPONENTIAL_HISTOGRAM:
        for (size_t i = 0; i < metric->exponential_histogram->n_data_points; i++) {
            const Otlp__ExponentialPoint *point = metric->exponential_histogram->data_points[i];
            add_distribution(tally, 1, OTLP_ATTRIBUTES(point), resource);
        }
        break;
    case OTLP__METRIC__DATA_HISTOGRAM:
        for (size_t i = 0; i < metric->histogram->n_data_points; i++) {
            const Otlp__HistogramPoint *point = metric->histogram->data_points[i];
            add_distribution(tally, point->n_bucket_counts, OTLP_ATTRIBUTES(point), resource);
        }
        break;
    case OTLP__METRIC__DATA_SUMMARY:
        for (size_t i = 0; i < metric->summary->n_data_points; i++) {
            const Otlp__SummaryPoint *point = metric->summary->data_points[i];
            add_distribution(tally, point->n_quantile_values, OTLP_ATTRIBUTES(point), resource);
        }
        break;
    default:
        break;
    }
}

static void measure_metrics(struct tally *tally, const Otlp__ResourceMetrics *group)
{
    uint64_t resource = size_of(group->resource);
    for (size_t i = 0; i < group->n_scope_metrics; i++) {
        const Otlp__ScopeMetrics *scope = group->scope_metrics[i];
        for (size_t j = 0; j < scope->n_metrics; j++)
            measure_metric(tally, scope->metrics[j], resource);
    }
}

int otlp_measure(struct otlp_request *request, struct error *err)
{
    const Otlp__Traces *traces = otlp_request_traces(request);
    const Otlp__Logs *logs = otlp_request_logs(request);
    const Otlp__Metrics *metrics = otlp_request_metrics(request);
    struct tally tally = {0};
    for (size_t i = 0; traces && i < traces->n_resource_spans; i++)
        measure_traces(&tally, traces->resource_spans[i]);
    for (size_t i = 0; logs && i < logs->n_resource_logs; i++)
        measure_logs(&tally, logs->resource_logs[i]);
    for (size_t i = 0; metrics && i < metrics->n_resource_metrics; i++)
        measure_metrics(&tally, metrics->resource_metrics[i]);
    request->count = tally.items;
    if (tally.repeated > OTLP_REPEATED_MAX)
        return error_set_code(err, EFBIG, "its rows would repeat more than %zu MiB of attributes",
                              MIB(OTLP_REPEATED_MAX));
    return 0;
}
