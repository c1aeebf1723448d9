/* OTLP export requests: decoded from protobuf or JSON, cleaned, read, and passed on as protobuf.
 * A request belongs to one thread at a time. */
#ifndef TMA1_OTLP_OTLP_H
#define TMA1_OTLP_OTLP_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"
#include "tma1/base/hash.h"

/* The largest body, as sent and once inflated. */
#define OTLP_BODY_MAX ((size_t)32 * 1024 * 1024)
/* How deep messages may nest; a map within an attribute takes three levels. */
#define OTLP_DEPTH_MAX 100
/* Fields in one request, at every depth; an attribute takes four. */
#define OTLP_FIELDS_MAX 2000000
/* The memory for a decoded request. */
#define OTLP_MEMORY_MAX ((size_t)256 * 1024 * 1024)
/* What a store repeats on every row (resource, scope, a bucket's labels), over all rows. */
#define OTLP_REPEATED_MAX ((uint64_t)512 * 1024 * 1024)

/* The values are stored in the outbox. */
enum otlp_signal {
    OTLP_TRACES = 1,
    OTLP_LOGS = 2,
    OTLP_METRICS = 3,
};

/* "traces", "logs" or "metrics". */
const char *otlp_signal_name(enum otlp_signal signal);
bool otlp_signal_parse(struct str name, enum otlp_signal *signal);

struct otlp_body {
    enum otlp_signal signal;
    struct str bytes;    /* must outlive the request */
    struct str encoding; /* the Content-Encoding header; may be empty */
    bool is_json;
};

struct otlp_request;

/* NULL on failure, with the code EFBIG (too large), ENOTSUP (unknown encoding) or EINVAL. */
struct otlp_request *otlp_request_decode(const struct otlp_body *body, struct error *err);
void otlp_request_free(struct otlp_request *request);
/* Masks secrets, and repairs what a store would refuse or lose. */
void otlp_request_clean(struct otlp_request *request);
/* Uncompressed protobuf: the original bytes unless something was converted or cleaned. */
struct str otlp_request_bytes(struct otlp_request *request);
/* How many spans, log records or data points it holds. */
size_t otlp_request_count(const struct otlp_request *request);

struct otlp_attributes {
    const void *items;
    size_t count;
};

/* One span, one log record, or one data point of a sum. Borrowed from its request. */
struct otlp_item {
    enum otlp_signal signal;
    struct otlp_attributes resource;
    struct otlp_attributes attributes;
    struct str scope;
    struct str name; /* of the span or metric; for a log record, its event name field */
    int64_t start_ns;
    int64_t time_ns; /* a span's end; a log record's time, else its observed time */

    struct str body;        /* log records, when it is a string */
    const void *body_value; /* for otlp_add_body_json */

    struct str trace_id; /* spans, and log records written within one; both are raw bytes */
    struct str span_id;
    bool failed;
    struct str status_message;

    double value; /* data points */
    bool cumulative;
};

void otlp_request_visit(const struct otlp_request *request,
                        void (*visit)(const struct otlp_item *item, void *arg), void *arg);

/* The attributes that name a session. Ends with NULL. */
extern const char *const otlp_session_keys[];

typedef bool (*otlp_item_kept)(struct otlp_attributes attributes, struct otlp_attributes resource,
                               void *arg);

/* Removes each span, log record and data point that `keeps` does not want. */
void otlp_request_filter(struct otlp_request *request, otlp_item_kept keeps, void *arg);
/* Leaves numbers, and of text only names and the attributes known to hold an id or a keyword. */
void otlp_request_drop_text(struct otlp_request *request);

/* Of a repeated key, the last value counts. A value that is no string gives an empty text. */
struct str otlp_text(struct otlp_attributes attributes, const char *key);
/* These three also read a value that was sent as a string, or as the other kind of number. */
bool otlp_int(struct otlp_attributes attributes, const char *key, int64_t *value);
bool otlp_double(struct otlp_attributes attributes, const char *key, double *value);
bool otlp_bool(struct otlp_attributes attributes, const char *key, bool *value);
/* These two append a value of any kind as JSON, or null when there is none. */
void otlp_add_json(struct buf *out, struct otlp_attributes attributes, const char *key);
void otlp_add_body_json(struct buf *out, const struct otlp_item *item);
/* Mixes every key and value into `hash`, alike for any order and for both encodings. */
void otlp_hash(struct otlp_attributes attributes, struct hash *hash);

/* Reads `partial_success` from a store's protobuf reply. Returns how many items it refused,
 * and appends its reason to `message`. */
int64_t otlp_reply_rejected(struct str reply, struct buf *message);

#endif
