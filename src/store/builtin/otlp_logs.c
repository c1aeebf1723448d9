/* opentelemetry_logs: a row for each log record, with its attributes as JSON. */
#include "otlp_row.h"

static const struct catalog_table logs_table = {.name = "opentelemetry_logs",
                                                .merge = MERGE_APPEND};

/* What the records of one scope share. */
struct origin {
    struct cell scope_name;
    struct cell scope_version;
    struct cell scope_attributes;
    struct cell scope_schema_url;
    struct cell resource_attributes;
    struct cell resource_schema_url;
};

static struct cell body_cell(struct otlp_row *row, const Otlp__AnyValue *body)
{
    if (!body)
        return (struct cell){0};
    otlp_add_value_text(&row->text, body);
    return otlp_row_take_text(row);
}

static enum otlp_outcome write_record(struct otlp_row *row, const struct origin *origin,
                                      const Otlp__LogRecord *record)
{
    const struct catalog_column body = {
        .name = "body", .type = COLUMN_STRING, .index = INDEX_FULLTEXT};
    otlp_row_add_time(row, "timestamp", COLUMN_TIMESTAMP_NS, otlp_record_time(record));
    otlp_row_add_id(row, "trace_id", record->trace_id);
    otlp_row_add_id(row, "span_id", record->span_id);
    otlp_row_add_string(row, "severity_text", otlp_str(record->severity_text));
    otlp_row_add_field(row, "severity_number", COLUMN_INT32,
                       CELL_OF_INT((int32_t)record->severity_number));
    otlp_row_add(row, body, body_cell(row, record->body));
    otlp_add_attributes_json(&row->text, OTLP_ATTRIBUTES(record));
    otlp_row_add_field(row, "log_attributes", COLUMN_JSON, otlp_row_take_text(row));
    otlp_row_add_field(row, "trace_flags", COLUMN_UINT32, CELL_OF_INT(record->flags));
    otlp_row_add_tag(row, "scope_name", origin->scope_name);
    otlp_row_add_field(row, "scope_version", COLUMN_STRING, origin->scope_version);
    otlp_row_add_field(row, "scope_attributes", COLUMN_JSON, origin->scope_attributes);
    otlp_row_add_field(row, "scope_schema_url", COLUMN_STRING, origin->scope_schema_url);
    otlp_row_add_field(row, "resource_attributes", COLUMN_JSON, origin->resource_attributes);
    otlp_row_add_field(row, "resource_schema_url", COLUMN_STRING, origin->resource_schema_url);
    return otlp_row_write(row, logs_table);
}

static struct cell attributes_cell(struct buf *json, struct otlp_attributes attributes)
{
    otlp_add_attributes_json(json, attributes);
    return CELL_OF_TEXT(buf_str(json));
}

static int write_scope(struct otlp_row *row, struct origin origin, const Otlp__ScopeLogs *group)
{
    struct buf json = BUF_INIT;
    origin.scope_schema_url = CELL_OF_TEXT(otlp_str(group->schema_url));
    if (group->scope) {
        origin.scope_name = CELL_OF_TEXT(otlp_str(group->scope->name));
        origin.scope_version = CELL_OF_TEXT(otlp_str(group->scope->version));
        origin.scope_attributes = attributes_cell(&json, OTLP_ATTRIBUTES(group->scope));
    }
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < group->n_log_records; i++)
        rc = otlp_row_count(row, write_record(row, &origin, group->log_records[i]));
    buf_release(&json);
    return rc;
}

static int write_resource(struct otlp_row *row, const Otlp__ResourceLogs *group)
{
    struct buf json = BUF_INIT;
    struct origin origin = {.resource_schema_url = CELL_OF_TEXT(otlp_str(group->schema_url))};
    if (group->resource)
        origin.resource_attributes = attributes_cell(&json, OTLP_ATTRIBUTES(group->resource));
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < group->n_scope_logs; i++)
        rc = write_scope(row, origin, group->scope_logs[i]);
    buf_release(&json);
    return rc;
}

int otlp_write_logs(struct otlp_row *row, const Otlp__Logs *logs)
{
    for (size_t i = 0; i < logs->n_resource_logs; i++) {
        if (write_resource(row, logs->resource_logs[i]) < 0)
            return -1;
    }
    return 0;
}
