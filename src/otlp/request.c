/* A request's life. JSON is first rewritten as protobuf, so that one path checks and unpacks. */
#include "request.h"

#include "tma1/base/text.h"

#include <errno.h>
#include <stdlib.h>

static const struct {
    const char *name;
    const ProtobufCMessageDescriptor *type;
} signals[] = {
    [OTLP_TRACES] = {"traces", &otlp__traces__descriptor},
    [OTLP_LOGS] = {"logs", &otlp__logs__descriptor},
    [OTLP_METRICS] = {"metrics", &otlp__metrics__descriptor},
};

const char *otlp_signal_name(enum otlp_signal signal)
{
    return signals[signal].name;
}

bool otlp_signal_parse(struct str name, enum otlp_signal *signal)
{
    for (enum otlp_signal each = OTLP_TRACES; each <= OTLP_METRICS; each++) {
        if (str_is(name, signals[each].name)) {
            *signal = each;
            return true;
        }
    }
    return false;
}

struct budget {
    struct arena *arena;
    size_t used;
};

static void *budget_alloc(void *arg, size_t size)
{
    struct budget *budget = arg;
    budget->used += size;
    return budget->used <= OTLP_MEMORY_MAX ? arena_alloc(budget->arena, size) : NULL;
}

static void budget_free(void *arg, void *memory)
{
    (void)arg;
    (void)memory;
}

static void *unpack(const ProtobufCMessageDescriptor *type, struct str bytes, struct arena *arena,
                    struct error *err)
{
    if (otlp_check_wire(type, bytes, err) < 0)
        return NULL;
    struct budget budget = {.arena = arena};
    ProtobufCAllocator allocator = {budget_alloc, budget_free, &budget};
    void *message =
        protobuf_c_message_unpack(type, &allocator, bytes.len, (const uint8_t *)bytes.ptr);
    if (!message && budget.used > OTLP_MEMORY_MAX)
        error_set_code(err, EFBIG, "it takes more than %zu MiB once decoded", MIB(OTLP_MEMORY_MAX));
    else if (!message)
        error_set_code(err, EINVAL, "invalid protobuf");
    return message;
}

static void add_packed(struct buf *out, const ProtobufCMessage *message)
{
    char *room = buf_reserve(out, protobuf_c_message_get_packed_size(message));
    buf_set_len(out, out->len + protobuf_c_message_pack(message, (uint8_t *)room));
}

static int decode(struct otlp_request *request, const struct otlp_body *body, struct error *err)
{
    const ProtobufCMessageDescriptor *type = signals[body->signal].type;
    if (otlp_inflate(body, &request->owned, &request->bytes, err) < 0)
        return -1;
    if (body->is_json) {
        struct buf protobuf = BUF_INIT;
        int rc = otlp_from_json(type, request->bytes, &protobuf, err);
        buf_release(&request->owned);
        request->owned = protobuf;
        request->bytes = buf_str(&protobuf);
        request->changed = true; /* packing it again orders the fields and drops defaults */
        if (rc < 0)
            return -1;
    }
    request->root = unpack(type, request->bytes, &request->arena, err);
    return request->root ? otlp_measure(request, err) : -1;
}

struct otlp_request *otlp_request_decode(const struct otlp_body *body, struct error *err)
{
    struct otlp_request *request = xcalloc(1, sizeof(*request));
    request->signal = body->signal;
    if (decode(request, body, err) == 0)
        return request;
    error_wrap(err, "cannot read OTLP %s", otlp_signal_name(body->signal));
    otlp_request_free(request);
    return NULL;
}

void otlp_request_free(struct otlp_request *request)
{
    if (!request)
        return;
    arena_release(&request->arena);
    buf_release(&request->owned);
    free(request);
}

struct str otlp_request_bytes(struct otlp_request *request)
{
    if (request->changed) {
        buf_clear(&request->owned);
        add_packed(&request->owned, request->root);
        request->bytes = buf_str(&request->owned);
        request->changed = false;
    }
    return request->bytes;
}

size_t otlp_request_count(const struct otlp_request *request)
{
    return request->count;
}

Otlp__Traces *otlp_request_traces(const struct otlp_request *request)
{
    return request->signal == OTLP_TRACES ? (Otlp__Traces *)request->root : NULL;
}

Otlp__Logs *otlp_request_logs(const struct otlp_request *request)
{
    return request->signal == OTLP_LOGS ? (Otlp__Logs *)request->root : NULL;
}

Otlp__Metrics *otlp_request_metrics(const struct otlp_request *request)
{
    return request->signal == OTLP_METRICS ? (Otlp__Metrics *)request->root : NULL;
}

int64_t otlp_reply_rejected(struct str reply, struct buf *message)
{
    struct arena arena = {0};
    const Otlp__Reply *parsed = unpack(&otlp__reply__descriptor, reply, &arena, NULL);
    int64_t rejected = 0;
    if (parsed && parsed->partial_success) {
        rejected = parsed->partial_success->rejected;
        text_add_repaired(message, otlp_str(parsed->partial_success->error_message));
    }
    arena_release(&arena);
    return rejected > 0 ? rejected : 0;
}

void otlp_reply_add_rejected(struct buf *reply, int64_t rejected, struct str message)
{
    Otlp__PartialSuccess partial = OTLP__PARTIAL_SUCCESS__INIT;
    partial.rejected = rejected;
    partial.error_message = otlp_bytes(message);
    Otlp__Reply whole = OTLP__REPLY__INIT;
    whole.partial_success = &partial;
    add_packed(reply, &whole.base);
}
