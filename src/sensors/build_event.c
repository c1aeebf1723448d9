#include "tma1/sensors/build_event.h"

#include "tma1/base/mask.h"
#include "tma1/base/text.h"
#include "tma1/ingest/own_row.h"

#define TABLE "build_events"

static const struct text_column {
    const char *name;
    size_t offset;
    size_t max_bytes;
    bool is_masked;
} text_columns[] = {
    {"run_id", offsetof(struct build_event, run_id), NAME_MAX_BYTES, false},
    {"project", offsetof(struct build_event, project), NAME_MAX_BYTES, false},
    {"project_root", offsetof(struct build_event, root), PATH_MAX_BYTES, false},
    {"tree", offsetof(struct build_event, tree), PATH_MAX_BYTES, false},
    {"session_id", offsetof(struct build_event, session_id), ID_MAX, false},
    {"tag", offsetof(struct build_event, tag), BUILD_TAG_MAX, true},
    {"command", offsetof(struct build_event, command), BUILD_COMMAND_MAX, true},
    {"event_type", offsetof(struct build_event, type), NAME_MAX_BYTES, false},
    {"stream", offsetof(struct build_event, stream), NAME_MAX_BYTES, false},
    {"severity", offsetof(struct build_event, severity), NAME_MAX_BYTES, false},
    {"message", offsetof(struct build_event, message), BUILD_MESSAGE_MAX, true},
    {"error_signature", offsetof(struct build_event, error), ERROR_SUMMARY_MAX, true},
    {"file_path", offsetof(struct build_event, file_path), PATH_MAX_BYTES, true},
};

static const struct number_column {
    const char *name;
    size_t offset;
    int64_t most;
} number_columns[] = {
    {"line_no", offsetof(struct build_event, line_no), INT32_MAX},
    {"exit_code", offsetof(struct build_event, exit_code), INT32_MAX},
    {"duration_ms", offsetof(struct build_event, duration_ms), INT64_MAX},
};

static void *member_at(struct build_event *event, size_t offset)
{
    return (char *)event + offset;
}

void build_event_encode(struct buf *body, const struct build_event *event)
{
    struct sql_arg columns[COUNT_OF(text_columns) + COUNT_OF(number_columns)];
    size_t count = 0;
    struct build_event copy = *event;
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(text_columns); i++) {
        const struct text_column *column = &text_columns[i];
        const struct str *given = member_at(&copy, column->offset);
        struct str text = arena_copy(&arena, str_head(*given, column->max_bytes + MASK_LOOKAHEAD));
        if (column->is_masked)
            mask_text((char *)text.ptr, text.len);
        if (text.len > 0)
            columns[count++] = SQL_ARG_TEXT(column->name, text_cut(text, column->max_bytes));
    }
    for (size_t i = 0; i < COUNT_OF(number_columns); i++) {
        const struct number_column *column = &number_columns[i];
        const struct maybe *number = member_at(&copy, column->offset);
        if (number->known && number->value <= column->most && number->value >= -column->most)
            columns[count++] = SQL_ARG_INT(column->name, number->value);
    }
    own_row_encode(body, TABLE, columns, count);
    arena_release(&arena);
}

bool build_event_decode(struct arena *arena, const struct envelope *envelope,
                        struct build_event *event)
{
    static const char *const types[] = {"started", "output", "completed", NULL};
    struct span body;
    if (span_parse(envelope->body, &body, NULL) < 0 || !span_is(span_get(body, "table"), TABLE))
        return false;
    struct span row = span_get(body, "row");
    *event = (struct build_event){.time_ms = envelope->time_ms};
    event->id = arena_copy(arena, envelope->id);
    for (size_t i = 0; i < COUNT_OF(text_columns); i++) {
        struct str *text = member_at(event, text_columns[i].offset);
        *text = span_text(arena, span_get(row, text_columns[i].name));
    }
    for (size_t i = 0; i < COUNT_OF(number_columns); i++) {
        struct maybe *number = member_at(event, number_columns[i].offset);
        number->known = span_int(span_get(row, number_columns[i].name), &number->value);
    }
    return event->time_ms > 0 && event->run_id.len > 0 && event->tree.len > 0 &&
           str_is_any(event->type, types);
}
