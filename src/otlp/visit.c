/* The three signals as one kind of item. */
#include "request.h"

struct visitor {
    void (*visit)(const struct otlp_item *item, void *arg);
    void *arg;
};

static struct otlp_item item_within(enum otlp_signal signal, const Otlp__Resource *resource,
                                    const Otlp__Scope *scope)
{
    return (struct otlp_item){
        .signal = signal,
        .resource = OTLP_ATTRIBUTES(resource),
        .scope = scope ? otlp_str(scope->name) : STR_EMPTY,
        .name = STR_EMPTY,
        .body = STR_EMPTY,
        .trace_id = STR_EMPTY,
        .span_id = STR_EMPTY,
        .status_message = STR_EMPTY,
    };
}

static void visit_span(struct visitor visitor, struct otlp_item item, const Otlp__Span *span)
{
    item.attributes = OTLP_ATTRIBUTES(span);
    item.name = otlp_str(span->name);
    item.start_ns = otlp_time(span->start_time_unix_nano);
    item.time_ns = otlp_time(span->end_time_unix_nano);
    item.trace_id = otlp_str(span->trace_id);
    item.span_id = otlp_str(span->span_id);
    if (span->status) {
        item.failed = span->status->code == OTLP__STATUS_CODE__STATUS_CODE_ERROR;
        item.status_message = otlp_str(span->status->message);
    }
    visitor.visit(&item, visitor.arg);
}

static void visit_record(struct visitor visitor, struct otlp_item item,
                         const Otlp__LogRecord *record)
{
    item.attributes = OTLP_ATTRIBUTES(record);
    item.name = otlp_str(record->event_name);
    item.time_ns = otlp_record_time(record);
    item.trace_id = otlp_str(record->trace_id);
    item.span_id = otlp_str(record->span_id);
    item.body_value = record->body;
    if (otlp_value_kind(record->body) == OTLP__ANY_VALUE__VALUE_STRING_VALUE)
        item.body = otlp_str(record->body->string_value);
    visitor.visit(&item, visitor.arg);
}

static void visit_metric(struct visitor visitor, struct otlp_item item, const Otlp__Metric *metric)
{
    if (metric->data_case != OTLP__METRIC__DATA_SUM)
        return;
    item.name = otlp_str(metric->name);
    item.cumulative = metric->sum->aggregation_temporality ==
                      OTLP__TEMPORALITY__AGGREGATION_TEMPORALITY_CUMULATIVE;
    for (size_t i = 0; i < metric->sum->n_data_points; i++) {
        const Otlp__NumberPoint *point = metric->sum->data_points[i];
        if (!otlp_point_value(point, &item.value))
            continue;
        item.attributes = OTLP_ATTRIBUTES(point);
        item.start_ns = otlp_time(point->start_time_unix_nano);
        item.time_ns = otlp_time(point->time_unix_nano);
        visitor.visit(&item, visitor.arg);
    }
}

static void visit_traces(struct visitor visitor, const Otlp__ResourceSpans *group)
{
    for (size_t i = 0; i < group->n_scope_spans; i++) {
        const Otlp__ScopeSpans *scope = group->scope_spans[i];
        struct otlp_item item = item_within(OTLP_TRACES, group->resource, scope->scope);
        for (size_t j = 0; j < scope->n_spans; j++)
            visit_span(visitor, item, scope->spans[j]);
    }
}

static void visit_logs(struct visitor visitor, const Otlp__ResourceLogs *group)
{
    for (size_t i = 0; i < group->n_scope_logs; i++) {
        const Otlp__ScopeLogs *scope = group->scope_logs[i];
        struct otlp_item item = item_within(OTLP_LOGS, group->resource, scope->scope);
        for (size_t j = 0; j < scope->n_log_records; j++)
            visit_record(visitor, item, scope->log_records[j]);
    }
}

static void visit_metrics(struct visitor visitor, const Otlp__ResourceMetrics *group)
{
    for (size_t i = 0; i < group->n_scope_metrics; i++) {
        const Otlp__ScopeMetrics *scope = group->scope_metrics[i];
        struct otlp_item item = item_within(OTLP_METRICS, group->resource, scope->scope);
        for (size_t j = 0; j < scope->n_metrics; j++)
            visit_metric(visitor, item, scope->metrics[j]);
    }
}

void otlp_request_visit(const struct otlp_request *request,
                        void (*visit)(const struct otlp_item *item, void *arg), void *arg)
{
    struct visitor visitor = {visit, arg};
    const Otlp__Traces *traces = otlp_request_traces(request);
    const Otlp__Logs *logs = otlp_request_logs(request);
    const Otlp__Metrics *metrics = otlp_request_metrics(request);
    for (size_t i = 0; traces && i < traces->n_resource_spans; i++)
        visit_traces(visitor, traces->resource_spans[i]);
    for (size_t i = 0; logs && i < logs->n_resource_logs; i++)
        visit_logs(visitor, logs->resource_logs[i]);
    for (size_t i = 0; metrics && i < metrics->n_resource_metrics; i++)
        visit_metrics(visitor, metrics->resource_metrics[i]);
}
