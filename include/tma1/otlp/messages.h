/* The whole of a decoded request, and how GreptimeDB names and spells its parts: for code that
 * stores raw OTLP. The message types are generated from src/otlp/otlp.proto. */
#ifndef TMA1_OTLP_MESSAGES_H
#define TMA1_OTLP_MESSAGES_H

#include "tma1/otlp/otlp.h"

#include <otlp.pb-c.h>

/* Each is NULL unless the request is of that signal. */
Otlp__Traces *otlp_request_traces(const struct otlp_request *request);
Otlp__Logs *otlp_request_logs(const struct otlp_request *request);
Otlp__Metrics *otlp_request_metrics(const struct otlp_request *request);
/* The part of otlp_request_clean that puts U+FFFD for each NUL and invalid byte. */
void otlp_request_repair_text(struct otlp_request *request);
/* Appends a protobuf reply with `partial_success`. */
void otlp_reply_add_rejected(struct buf *reply, int64_t rejected, struct str message);

static inline struct str otlp_str(ProtobufCBinaryData bytes)
{
    return bytes.len > 0 ? (struct str){(const char *)bytes.data, bytes.len} : STR_EMPTY;
}

static inline ProtobufCBinaryData otlp_bytes(struct str text)
{
    return (ProtobufCBinaryData){.len = text.len, .data = (uint8_t *)text.ptr};
}

/* A time too late to be signed counts as not given, so that any two can be subtracted. */
static inline int64_t otlp_time(uint64_t ns)
{
    return ns <= INT64_MAX ? (int64_t)ns : 0;
}

static inline int64_t otlp_record_time(const Otlp__LogRecord *record)
{
    int64_t own = otlp_time(record->time_unix_nano);
    return own != 0 ? own : otlp_time(record->observed_time_unix_nano);
}

/* The attributes of a message that has them; none when it is NULL. */
#define OTLP_ATTRIBUTES(message) \
    ((message) ? (struct otlp_attributes){(message)->attributes, (message)->n_attributes} \
               : (struct otlp_attributes){0})

static inline Otlp__KeyValue *otlp_attribute_at(struct otlp_attributes attributes, size_t index)
{
    return ((Otlp__KeyValue *const *)attributes.items)[index];
}

/* The last value of that key, or NULL. */
const Otlp__AnyValue *otlp_find(struct otlp_attributes attributes, const char *key);
/* False for a point that has no value. */
bool otlp_point_value(const Otlp__NumberPoint *point, double *value);
/* `value` may be NULL here and below. */
Otlp__AnyValue__ValueCase otlp_value_kind(const Otlp__AnyValue *value);

/* The shortest digits that read back alike, with no exponent; or `inf`, `-inf`, `NaN`. */
void otlp_add_double(struct buf *out, double number);
/* A string as it is, bytes as hex, an array or map as JSON, and no value as nothing. */
void otlp_add_value_text(struct buf *out, const Otlp__AnyValue *value);
/* An object with sorted keys, and the last value of a repeated one. */
void otlp_add_attributes_json(struct buf *out, struct otlp_attributes attributes);

/* The name of a metric's table, before any `_bucket`, `_sum` or `_count`. */
void otlp_add_metric_name(struct buf *out, const Otlp__Metric *metric);
/* True for a table name that tma1 or a store keeps for itself. */
bool otlp_metric_name_is_reserved(struct str table);
/* The name of the column for a metric's attribute. */
void otlp_add_label_name(struct buf *out, struct str key);

#define OTLP_RESOURCE_LABELS_MAX 21

/* The attributes of a resource that become labels of its metrics. Returns how many. */
size_t otlp_resource_labels(const Otlp__Resource *resource,
                            Otlp__KeyValue labels[OTLP_RESOURCE_LABELS_MAX]);

#endif
