/* Taking items and text out of a request. Both walks follow the generated descriptors. */
#include "request.h"

#include <ctype.h>

#define WORD_MAX_BYTES 128

const char *const otlp_session_keys[] = {
    "session.id",
    "conversation.id",
    "gen_ai.conversation.id",
    "thread.id",
    "thread_id",
    "ai.telemetry.metadata.sessionId",
    "openclaw.sessionId",
    NULL,
};

/* The attributes whose text is a name, an id or a keyword. */
static const char *const plain_keys[] = {
    "service.name",
    "service.namespace",
    "service.version",
    "service.instance.id",
    "app.version",
    "deployment.environment.name",
    "host.name",
    "host.arch",
    "os.type",
    "terminal.type",
    "telemetry.sdk.name",
    "telemetry.sdk.language",
    "telemetry.sdk.version",
    "event.name",
    "event.kind",
    "event.timestamp",
    "request_id",
    "prompt.id",
    "turn.id",
    "call_id",
    "tool_use_id",
    "agent_id",
    "agent_type",
    "model",
    "speed",
    "effort",
    "query_source",
    "stop_reason",
    "type",
    "token_type",
    "tool",
    "tool_name",
    "tool.name",
    "function_name",
    "decision",
    "source",
    "status",
    "outcome",
    "success",
    "language",
    "error.type",
    "error_type",
    "gen_ai.system",
    "gen_ai.provider.name",
    "gen_ai.operation.name",
    "gen_ai.agent.name",
    "gen_ai.request.model",
    "gen_ai.response.model",
    "gen_ai.response.id",
    "gen_ai.response.finish_reasons",
    "gen_ai.token.type",
    "gen_ai.tool.name",
    "gen_ai.tool.call.id",
    "ai.model.id",
    "ai.toolCall.name",
    "openclaw.channel",
    "openclaw.provider",
    "openclaw.model",
    "openclaw.outcome",
    "openclaw.token",
    NULL,
};

/* Agents send some of their counts as text, under names that end so. */
static const char *const count_endings[] = {
    "_count", "_tokens", "_ms", "_usd", "_length", "_bytes", "status_code", "attempt", NULL,
};

struct children {
    ProtobufCMessage **items;
    size_t *count; /* NULL for a field that holds one at most */
};

static struct children children_of(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    void *member = (char *)message + field->offset;
    void *quantifier = (char *)message + field->quantifier_offset;
    if (field->type != PROTOBUF_C_TYPE_MESSAGE ||
        ((field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) && *(uint32_t *)quantifier != field->id))
        return (struct children){0};
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return (struct children){*(ProtobufCMessage ***)member, quantifier};
    return (struct children){*(ProtobufCMessage **)member ? member : NULL};
}

static struct otlp_attributes attributes_of(ProtobufCMessage *message)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->descriptor, "attributes");
    struct children children = children_of(message, field);
    return (struct otlp_attributes){children.items, children.count ? *children.count : 0};
}

struct filter {
    otlp_item_kept keeps;
    void *arg;
    struct otlp_attributes resource;
    size_t removed;
};

/* Returns whether any item is left below `message`. Whatever has none left goes too. */
static bool filter_items(struct filter *filter, ProtobufCMessage *message)
{
    static const char *const item_lists[] = {"spans", "log_records", "data_points", NULL};
    static const char *const groups[] = {"resource_", "scope_",    "metrics",     "gauge",
                                         "sum",       "histogram", "exponential", NULL};
    const ProtobufCMessageDescriptor *type = message->descriptor;
    bool has_items = false;
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        struct str name = str_of(field->name);
        struct children children = children_of(message, field);
        if (str_is(name, "resource"))
            filter->resource =
                children.items ? attributes_of(*children.items) : (struct otlp_attributes){0};
        bool are_items = str_is_any(name, item_lists);
        if (!children.items || (!are_items && !str_starts_any(name, groups)))
            continue;
        size_t count = children.count ? *children.count : 1, kept = 0;
        for (size_t i = 0; i < count; i++) {
            ProtobufCMessage *child = children.items[i];
            if (are_items ? filter->keeps(attributes_of(child), filter->resource, filter->arg)
                          : filter_items(filter, child))
                children.items[kept++] = child;
            else
                filter->removed += are_items;
        }
        if (children.count)
            *children.count = kept;
        has_items |= kept > 0;
    }
    return has_items;
}

void otlp_request_filter(struct otlp_request *request, otlp_item_kept keeps, void *arg)
{
    struct filter filter = {keeps, arg};
    if (!filter_items(&filter, request->root))
        filter.removed = request->count;
    request->count -= filter.removed < request->count ? filter.removed : request->count;
    request->changed |= filter.removed > 0;
}

static bool is_word(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!isalnum((unsigned char)text.ptr[i]) && !strchr("._-:/@+[]", text.ptr[i]))
            return false;
    }
    return text.len <= WORD_MAX_BYTES;
}

static bool is_count(struct str key, struct str text)
{
    double number;
    for (const char *const *ending = count_endings; *ending; ending++) {
        if (str_ends(key, *ending))
            return str_to_double(text, &number);
    }
    return false;
}

static bool is_plain(struct str key, const Otlp__AnyValue *value)
{
    switch (otlp_value_kind(value)) {
    case OTLP__ANY_VALUE__VALUE_BOOL_VALUE:
    case OTLP__ANY_VALUE__VALUE_INT_VALUE:
    case OTLP__ANY_VALUE__VALUE_DOUBLE_VALUE:
        return true;
    case OTLP__ANY_VALUE__VALUE_STRING_VALUE:
        if (str_is_any(key, plain_keys) || str_is_any(key, otlp_session_keys))
            return value->string_value.len <= WORD_MAX_BYTES;
        return is_count(key, otlp_str(value->string_value));
    case OTLP__ANY_VALUE__VALUE_ARRAY_VALUE:
        for (size_t i = 0; i < value->array_value->n_values; i++) {
            if (!is_plain(key, value->array_value->values[i]))
                return false;
        }
        return str_is_any(key, plain_keys);
    default:
        return false;
    }
}

static void keep_plain_attributes(struct children attributes)
{
    size_t kept = 0;
    for (size_t i = 0; i < *attributes.count; i++) {
        const Otlp__KeyValue *attribute = (const Otlp__KeyValue *)attributes.items[i];
        struct str key = otlp_str(attribute->key);
        if (is_word(key) && is_plain(key, attribute->value))
            attributes.items[kept++] = attributes.items[i];
    }
    *attributes.count = kept;
}

/* A span's name is an operation, and then perhaps what it works on: "chat gpt-4o". */
static void keep_first_word(ProtobufCBinaryData *name)
{
    struct str rest = otlp_str(*name), word = STR_EMPTY;
    str_split(&rest, ' ', &word);
    *name = otlp_bytes(is_word(word) && word.len > 0 ? word : STR("unnamed"));
}

/* Agents put the name of an event in a log record's body. */
static bool is_event_name(const Otlp__AnyValue *body)
{
    static const char *const senders[] = {"claude_code.", "codex.", "gemini_cli.", "gen_ai.", NULL};
    if (otlp_value_kind(body) != OTLP__ANY_VALUE__VALUE_STRING_VALUE)
        return false;
    struct str text = otlp_str(body->string_value);
    return is_word(text) && str_starts_any(text, senders);
}

static void drop_own_text(ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &otlp__span__descriptor) {
        keep_first_word(&((Otlp__Span *)message)->name);
        ((Otlp__Span *)message)->trace_state.len = 0;
    } else if (type == &otlp__event__descriptor) {
        keep_first_word(&((Otlp__Event *)message)->name);
    } else if (type == &otlp__link__descriptor) {
        ((Otlp__Link *)message)->trace_state.len = 0;
    } else if (type == &otlp__status__descriptor) {
        ((Otlp__Status *)message)->message.len = 0;
    } else if (type == &otlp__metric__descriptor) {
        ((Otlp__Metric *)message)->description.len = 0;
    } else if (type == &otlp__log_record__descriptor) {
        Otlp__LogRecord *record = (Otlp__LogRecord *)message;
        if (!is_event_name(record->body))
            record->body = NULL;
        if (!is_word(otlp_str(record->event_name)))
            record->event_name.len = 0;
    }
}

static void drop_text(ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    message->n_unknown_fields = 0;
    drop_own_text(message);
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        struct children children = children_of(message, field);
        if (!children.items)
            continue;
        if (children.count && field->descriptor == &otlp__key_value__descriptor)
            keep_plain_attributes(children);
        for (size_t i = 0; i < (children.count ? *children.count : 1); i++)
            drop_text(children.items[i]);
    }
}

void otlp_request_drop_text(struct otlp_request *request)
{
    drop_text(request->root);
    request->changed = true;
}
