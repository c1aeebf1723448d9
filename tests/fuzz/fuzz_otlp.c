/* Any bytes as an OTLP body: the first picks the signal, format and encoding. Whatever is accepted
 * must be forwarded as protobuf that decodes again, with as many items. */
#include "tma1/base/json.h"
#include "tma1/otlp/messages.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_item(const struct otlp_item *item, void *arg)
{
    struct buf *json = arg;
    struct span parsed;
    int64_t number;
    buf_clear(json);
    otlp_add_attributes_json(json, item->attributes);
    assert(span_parse(buf_str(json), &parsed, NULL) == 0);
    otlp_int(item->attributes, "a", &number);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const encodings[] = {"", "gzip", "deflate", "zstd"};
    if (size == 0)
        return 0;
    struct otlp_body body = {
        .signal = OTLP_TRACES + (data[0] & 3) % 3,
        .is_json = data[0] & 4,
        .encoding = str_of(encodings[data[0] >> 3 & 3]),
        .bytes = {(const char *)data + 1, size - 1},
    };
    struct buf scratch = BUF_INIT;
    otlp_reply_rejected(body.bytes, &scratch);
    struct otlp_request *request = otlp_request_decode(&body, NULL);
    if (request) {
        otlp_request_clean(request);
        otlp_request_visit(request, read_item, &scratch);
        struct otlp_body forwarded = {body.signal, otlp_request_bytes(request)};
        struct otlp_request *again = otlp_request_decode(&forwarded, NULL);
        assert(again && otlp_request_count(again) == otlp_request_count(request));
        otlp_request_free(again);
        otlp_request_free(request);
    }
    buf_release(&scratch);
    return 0;
}
