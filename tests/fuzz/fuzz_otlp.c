/* An OTLP body: the first byte picks the signal, format and encoding. Whatever is accepted must be
 * forwarded as protobuf that decodes again, with as many items, and that the store takes. Then each
 * agent's reader gets it. */
#include "../../src/store/builtin/otlp_write.h"
#include "fuzz.h"
#include "rig.h"

#include "tma1/agents/agent.h"
#include "tma1/otlp/messages.h"

static void read_item(const struct otlp_item *item, void *arg)
{
    struct buf *json = arg;
    buf_clear(json);
    otlp_add_attributes_json(json, item->attributes);
    assert(is_clean_json(buf_str(json)));
}

/* Rolls back, so that no input meets the tables and columns of another. */
static void check_stored(struct otlp_request *request)
{
    struct buf reply = BUF_INIT;
    struct error err;
    int rc = catalog_begin(rig_catalog(), &err);
    if (rc == 0)
        rc = otlp_write(rig_catalog(), request, &reply, &err);
    assert(rc == 0);
    (void)catalog_end(rig_catalog(), -1, NULL);
    buf_release(&reply);
}

static void check_request(struct otlp_request *request, enum otlp_signal signal, bool goes_deep)
{
    struct otlp_body forwarded = {signal, otlp_request_bytes(request)};
    struct otlp_request *again = otlp_request_decode(&forwarded, NULL);
    assert(again && otlp_request_count(again) == otlp_request_count(request));
    struct records records = {0};
    agents_read_otlp(request, &records);
    rig_check(&records, NULL);
    if (goes_deep) {
        merger_add(rig_begin(), &records, false);
        check_stored(again);
        rig_end();
    }
    records_release(&records);
    otlp_request_free(again);
}

void fuzz_otlp(struct str input)
{
    static const char *const encodings[] = {"", "gzip", "deflate", "zstd"};
    if (input.len == 0)
        return;
    unsigned char kind = (unsigned char)input.ptr[0];
    struct otlp_body body = {
        .signal = OTLP_TRACES + (kind & 3) % 3,
        .is_json = kind & 4,
        .encoding = str_of(encodings[kind >> 3 & 3]),
        .bytes = str_skip(input, 1),
    };
    struct buf scratch = BUF_INIT;
    otlp_reply_rejected(body.bytes, &scratch);
    struct otlp_request *request = otlp_request_decode(&body, NULL);
    if (request) {
        otlp_request_clean(request);
        otlp_request_visit(request, read_item, &scratch);
        check_request(request, body.signal, fuzz_goes_deep(input));
        otlp_request_free(request);
    }
    buf_release(&scratch);
}
