/* Repairing and masking every text of a request. The walk follows the generated descriptors, so
 * no field can be missed. */
#include "request.h"

#include "tma1/base/hash.h"
#include "tma1/base/mask.h"
#include "tma1/base/text.h"

#define CLEAN_SLOTS 256

struct cleaner {
    struct otlp_request *request;
    bool masks;
    struct buf scratch;
    size_t changes;
    /* Attributes that needed nothing. Most are repeated on every item. */
    const Otlp__KeyValue *clean[CLEAN_SLOTS];
};

static void repair_text(struct cleaner *cleaner, ProtobufCBinaryData *text)
{
    if (text_clean_length(otlp_str(*text)) == text->len)
        return;
    buf_clear(&cleaner->scratch);
    text_add_repaired(&cleaner->scratch, otlp_str(*text));
    *text = otlp_bytes(arena_copy(&cleaner->request->arena, buf_str(&cleaner->scratch)));
    cleaner->changes++;
}

/* `key` names the attribute that holds these bytes, if one does. */
static void clean_bytes(struct cleaner *cleaner, ProtobufCBinaryData *bytes, bool is_text,
                        struct str key)
{
    if (bytes->len == 0)
        return;
    if (is_text)
        repair_text(cleaner, bytes);
    if (!cleaner->masks)
        return;
    char *text = (char *)bytes->data;
    if (key.len > 0 ? mask_named_value(key, text, bytes->len) : mask_text(text, bytes->len))
        cleaner->changes++;
}

/* The usual attribute, whose value is a string. */
static void clean_text_attribute(struct cleaner *cleaner, Otlp__KeyValue *attribute)
{
    struct str key = otlp_str(attribute->key);
    struct str value = otlp_str(attribute->value->string_value);
    const Otlp__KeyValue **same = &cleaner->clean[(hash_bytes(key) + value.len) % CLEAN_SLOTS];
    if (*same && str_equal(otlp_str((*same)->key), key) &&
        str_equal(otlp_str((*same)->value->string_value), value))
        return;
    size_t changes = cleaner->changes;
    clean_bytes(cleaner, &attribute->key, true, STR_EMPTY);
    clean_bytes(cleaner, &attribute->value->string_value, true, otlp_str(attribute->key));
    if (cleaner->changes == changes)
        *same = attribute;
}

static void clean_message(struct cleaner *cleaner, ProtobufCMessage *message, struct str key)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    bool is_attribute = type == &otlp__key_value__descriptor;
    if (is_attribute && otlp_value_kind(((Otlp__KeyValue *)message)->value) ==
                            OTLP__ANY_VALUE__VALUE_STRING_VALUE) {
        clean_text_attribute(cleaner, (Otlp__KeyValue *)message);
        return;
    }
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        void *member = (char *)message + field->offset;
        const void *quantifier = (char *)message + field->quantifier_offset;
        if ((field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) &&
            *(const uint32_t *)quantifier != field->id)
            continue;
        if (field->type == PROTOBUF_C_TYPE_BYTES && !otlp_field_is_id(field))
            clean_bytes(cleaner, member, !otlp_field_is_binary(field),
                        is_attribute ? STR_EMPTY : key);
        if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        if (is_attribute)
            key = otlp_str(((Otlp__KeyValue *)message)->key);
        bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
        ProtobufCMessage **children = repeated ? *(ProtobufCMessage ***)member : member;
        size_t count = repeated ? *(const size_t *)quantifier : (size_t)(*children != NULL);
        for (size_t i = 0; i < count; i++)
            clean_message(cleaner, children[i], key);
    }
}

static void clean_texts(struct otlp_request *request, bool masks)
{
    struct cleaner cleaner = {.request = request, .masks = masks};
    clean_message(&cleaner, request->root, STR_EMPTY);
    request->changed |= cleaner.changes > 0;
    buf_release(&cleaner.scratch);
}

/* Codex gives `thread.id` twice: the number of a system thread, then the conversation's UUID.
 * Only the last is kept, so that the span has one type for it. */
static bool drop_earlier_thread_ids(Otlp__Span *span)
{
    const Otlp__AnyValue *last = otlp_find(OTLP_ATTRIBUTES(span), "thread.id");
    size_t count = span->n_attributes;
    span->n_attributes = 0;
    for (size_t i = 0; i < count; i++) {
        Otlp__KeyValue *attribute = span->attributes[i];
        if (attribute->value == last || !str_is(otlp_str(attribute->key), "thread.id"))
            span->attributes[span->n_attributes++] = attribute;
    }
    return span->n_attributes < count;
}

static void repair_spans(struct otlp_request *request, const Otlp__ResourceSpans *group)
{
    for (size_t i = 0; i < group->n_scope_spans; i++) {
        const Otlp__ScopeSpans *scope = group->scope_spans[i];
        for (size_t j = 0; j < scope->n_spans; j++)
            request->changed |= drop_earlier_thread_ids(scope->spans[j]);
    }
}

void otlp_request_repair_text(struct otlp_request *request)
{
    clean_texts(request, false);
}

void otlp_request_clean(struct otlp_request *request)
{
    clean_texts(request, true);
    const Otlp__Traces *traces = otlp_request_traces(request);
    for (size_t i = 0; traces && i < traces->n_resource_spans; i++)
        repair_spans(request, traces->resource_spans[i]);
    if (request->signal == OTLP_METRICS)
        otlp_repair_metrics(request);
}
