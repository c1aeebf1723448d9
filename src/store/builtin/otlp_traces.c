/* opentelemetry_traces: a row for each span, with a column for each attribute. Two side tables
 * list the services and operations that have been seen. */
#include "otlp_row.h"

#include "tma1/base/hex.h"
#include "tma1/base/json.h"
#include "tma1/base/map.h"

#include <time.h>

#define NS_PER_SECOND 1000000000
/* 2100-01-01. Rows of the side tables all have this time, so they merge and never expire. */
#define SIDE_TABLE_TIME INT64_C(4102444800000000000)

static const struct catalog_table spans_table = {.name = "opentelemetry_traces",
                                                 .merge = MERGE_APPEND};
static const struct catalog_table services_table = {.name = "opentelemetry_traces_services"};
static const struct catalog_table operations_table = {.name = "opentelemetry_traces_operations"};

/* What the spans of one scope share. */
struct origin {
    const Otlp__Resource *resource;
    const Otlp__Scope *scope;
    struct cell service;
    struct map *operations; /* those of this service that were listed already */
};

static struct str enum_name(const ProtobufCEnumDescriptor *type, int number)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    return str_of(value ? value->name : type->values[0].name);
}

static struct str kind_name(const Otlp__Span *span)
{
    return enum_name(&otlp__span_kind__descriptor, (int)span->kind);
}

/* "2023-11-14 22:13:20.123456789+0000", with 0, 3, 6 or 9 decimals as needed. */
static void add_event_time(struct buf *out, int64_t ns)
{
    time_t seconds = (time_t)(ns / NS_PER_SECOND);
    struct tm parts;
    char text[32];
    buf_add(out, text, strftime(text, sizeof(text), "%F %T", gmtime_r(&seconds, &parts)));
    int fraction = (int)(ns % NS_PER_SECOND);
    int digits = 9;
    for (; digits > 0 && fraction % 1000 == 0; digits -= 3)
        fraction /= 1000;
    if (digits > 0)
        buf_printf(out, ".%0*d", digits, fraction);
    buf_add_cstr(out, "+0000");
}

static void add_events(struct buf *out, const Otlp__Span *span)
{
    buf_add_char(out, '[');
    for (size_t i = 0; i < span->n_events; i++) {
        const Otlp__Event *event = span->events[i];
        buf_add_cstr(out, i > 0 ? ",{\"attributes\":" : "{\"attributes\":");
        otlp_add_attributes_json(out, OTLP_ATTRIBUTES(event));
        buf_add_cstr(out, ",\"name\":");
        json_add_string(out, otlp_str(event->name));
        buf_add_cstr(out, ",\"time\":\"");
        add_event_time(out, otlp_time(event->time_unix_nano));
        buf_add_cstr(out, "\"}");
    }
    buf_add_char(out, ']');
}

static void add_links(struct buf *out, const Otlp__Span *span)
{
    buf_add_char(out, '[');
    for (size_t i = 0; i < span->n_links; i++) {
        const Otlp__Link *link = span->links[i];
        buf_add_cstr(out, i > 0 ? ",{\"attributes\":" : "{\"attributes\":");
        otlp_add_attributes_json(out, OTLP_ATTRIBUTES(link));
        buf_add_cstr(out, ",\"span_id\":\"");
        hex_add(out, otlp_str(link->span_id));
        buf_add_cstr(out, "\",\"trace_id\":\"");
        hex_add(out, otlp_str(link->trace_id));
        buf_add_cstr(out, "\",\"trace_state\":");
        json_add_string(out, otlp_str(link->trace_state));
        buf_add_char(out, '}');
    }
    buf_add_char(out, ']');
}

/* Codex's `thread.id` is a number on most spans and a UUID on the rest, so its column is text. */
static const Otlp__AnyValue *thread_id_as_text(struct otlp_row *row, const Otlp__AnyValue *value)
{
    if (otlp_value_kind(value) != OTLP__ANY_VALUE__VALUE_INT_VALUE)
        return value;
    otlp_add_value_text(&row->text, value);
    Otlp__AnyValue *text = arena_alloc(&row->arena, sizeof(*text));
    otlp__any_value__init(text);
    text->value_case = OTLP__ANY_VALUE__VALUE_STRING_VALUE;
    text->string_value = otlp_bytes(otlp_row_take_text(row).bytes);
    return text;
}

static void add_attributes(struct otlp_row *row, struct str prefix,
                           struct otlp_attributes attributes)
{
    for (size_t i = 0; i < attributes.count; i++) {
        const Otlp__KeyValue *attribute = otlp_attribute_at(attributes, i);
        const Otlp__AnyValue *value = attribute->value;
        buf_add_str(&row->text, prefix);
        buf_add_str(&row->text, otlp_str(attribute->key));
        struct str name = otlp_row_take_text(row).bytes;
        if (str_equal(name, STR("span_attributes.thread.id")))
            value = thread_id_as_text(row, value);
        if (!str_equal(name, STR("resource_attributes.service.name")))
            otlp_row_add_attribute(row, name.ptr, COLUMN_FIELD, value);
    }
}

static void add_times(struct otlp_row *row, const Otlp__Span *span)
{
    int64_t start = otlp_time(span->start_time_unix_nano);
    int64_t end = otlp_time(span->end_time_unix_nano);
    otlp_row_add_time(row, "timestamp", COLUMN_TIMESTAMP_NS, start);
    otlp_row_add_field(row, "timestamp_end", COLUMN_TIMESTAMP_NS, CELL_OF_INT(end));
    otlp_row_add_field(row, "duration_nano", COLUMN_UINT64,
                       CELL_OF_INT(end > start ? end - start : 0));
}

static void add_ids(struct otlp_row *row, const Otlp__Span *span)
{
    const struct catalog_column trace_id = {
        .name = "trace_id", .type = COLUMN_STRING, .index = INDEX_SKIPPING};
    if (span->parent_span_id.len > 0)
        otlp_row_add_id(row, "parent_span_id", span->parent_span_id);
    else
        otlp_row_add_field(row, "parent_span_id", COLUMN_STRING, (struct cell){0});
    hex_add(&row->text, otlp_str(span->trace_id));
    otlp_row_add(row, trace_id, otlp_row_take_text(row));
    otlp_row_add_id(row, "span_id", span->span_id);
}

static void add_status(struct otlp_row *row, const Otlp__Status *status)
{
    struct str code = STR_EMPTY;
    if (status)
        code = enum_name(&otlp__status_code__descriptor, (int)status->code);
    otlp_row_add_string(row, "span_status_code", code);
    otlp_row_add_string(row, "span_status_message", status ? otlp_str(status->message) : STR_EMPTY);
}

static enum otlp_outcome write_span(struct otlp_row *row, const struct origin *origin,
                                    const Otlp__Span *span)
{
    const Otlp__Scope *scope = origin->scope;
    add_times(row, span);
    add_ids(row, span);
    otlp_row_add_string(row, "span_kind", kind_name(span));
    otlp_row_add_string(row, "span_name", otlp_str(span->name));
    add_status(row, span->status);
    otlp_row_add_string(row, "trace_state", otlp_str(span->trace_state));
    otlp_row_add_string(row, "scope_name", scope ? otlp_str(scope->name) : STR_EMPTY);
    otlp_row_add_string(row, "scope_version", scope ? otlp_str(scope->version) : STR_EMPTY);
    otlp_row_add_tag(row, "service_name", origin->service);
    add_attributes(row, STR("span_attributes."), OTLP_ATTRIBUTES(span));
    add_attributes(row, STR("scope_attributes."), OTLP_ATTRIBUTES(scope));
    add_attributes(row, STR("resource_attributes."), OTLP_ATTRIBUTES(origin->resource));
    add_events(&row->text, span);
    otlp_row_add_field(row, "span_events", COLUMN_JSON, otlp_row_take_text(row));
    add_links(&row->text, span);
    otlp_row_add_field(row, "span_links", COLUMN_JSON, otlp_row_take_text(row));
    return otlp_row_write(row, spans_table);
}

static void start_side_row(struct otlp_row *row, const struct origin *origin)
{
    otlp_row_add_time(row, "timestamp", COLUMN_TIMESTAMP_NS, SIDE_TABLE_TIME);
    otlp_row_add_tag(row, "service_name", origin->service);
}

static int list_operation(struct otlp_row *row, const struct origin *origin, const Otlp__Span *span)
{
    if (origin->operations->count == 0) {
        start_side_row(row, origin);
        if (otlp_row_write(row, services_table) == OTLP_FAILED)
            return -1;
    }
    buf_add_int(&row->text, span->kind);
    buf_add_char(&row->text, ' ');
    buf_add_str(&row->text, otlp_str(span->name));
    if (map_put(origin->operations, otlp_row_take_text(row).bytes, row))
        return 0;
    start_side_row(row, origin);
    otlp_row_add_tag(row, "span_name", CELL_OF_TEXT(otlp_str(span->name)));
    otlp_row_add_tag(row, "span_kind", CELL_OF_TEXT(kind_name(span)));
    return otlp_row_write(row, operations_table) == OTLP_FAILED ? -1 : 0;
}

static int write_scope(struct otlp_row *row, struct origin origin, const Otlp__ScopeSpans *group)
{
    origin.scope = group->scope;
    for (size_t i = 0; i < group->n_spans; i++) {
        enum otlp_outcome outcome = write_span(row, &origin, group->spans[i]);
        if (otlp_row_count(row, outcome) < 0)
            return -1;
        bool is_listed = outcome == OTLP_STORED && origin.service.kind != CELL_NULL;
        if (is_listed && list_operation(row, &origin, group->spans[i]) < 0)
            return -1;
    }
    return 0;
}

/* Without `service.name`, GreptimeDB takes the first attribute. */
static struct cell service_of(struct otlp_attributes resource)
{
    const Otlp__AnyValue *value = otlp_find(resource, "service.name");
    if (!value && resource.count > 0)
        value = otlp_attribute_at(resource, 0)->value;
    if (!value || value->value_case != OTLP__ANY_VALUE__VALUE_STRING_VALUE)
        return (struct cell){0};
    return CELL_OF_TEXT(otlp_str(value->string_value));
}

static int write_resource(struct otlp_row *row, const Otlp__ResourceSpans *group)
{
    struct map operations = {0};
    struct origin origin = {
        .resource = group->resource,
        .service = service_of(OTLP_ATTRIBUTES(group->resource)),
        .operations = &operations,
    };
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < group->n_scope_spans; i++)
        rc = write_scope(row, origin, group->scope_spans[i]);
    map_release(&operations, NULL);
    return rc;
}

int otlp_write_traces(struct otlp_row *row, const Otlp__Traces *traces)
{
    for (size_t i = 0; i < traces->n_resource_spans; i++) {
        if (write_resource(row, traces->resource_spans[i]) < 0)
            return -1;
    }
    return 0;
}
