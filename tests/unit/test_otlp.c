/* Decoding and reading OTLP requests. */
#include "unit.h"

#include "tma1/base/fs.h"
#include "tma1/base/json.h"
#include "tma1/otlp/messages.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "otlp_requests.h"

static struct buf fixture(const char *folder, struct str name)
{
    char *path = xasprintf(FIXTURES "/%s/%.*s", folder, STR_ARG(name));
    struct buf bytes = BUF_INIT;
    assert_int_equal(fs_read_file(path, OTLP_BODY_MAX, &bytes, NULL), 0);
    free(path);
    return bytes;
}

static void assert_refused(struct otlp_body body, int code, const char *cause)
{
    struct error err;
    assert_null(otlp_request_decode(&body, &err));
    if (err.code != code || !strstr(err.message, cause))
        fail_msg("expected '%s', got code %d: %s", cause, err.code, err.message);
}

static void assert_logs_refused(struct str protobuf, int code, const char *cause)
{
    assert_refused((struct otlp_body){OTLP_LOGS, protobuf}, code, cause);
}

static void assert_json_refused(const char *text, const char *cause)
{
    char *json = with_double_quotes(text);
    assert_refused((struct otlp_body){OTLP_TRACES, str_of(json), .is_json = true}, EINVAL, cause);
    free(json);
}

static void count_item(const struct otlp_item *item, void *arg)
{
    int64_t *by_signal = arg;
    by_signal[item->signal]++;
}

static void count_recording(const char *folder, struct str name, int64_t by_signal[])
{
    struct buf bytes = fixture(folder, name);
    struct otlp_body body = {
        .bytes = buf_str(&bytes),
        .encoding = str_ends(name, ".gz") ? STR("gzip") : STR_EMPTY,
        .is_json = str_contains(name, ".json"),
    };
    struct str rest = str_skip(name, strlen("001-"));
    struct str signal;
    assert_true(str_split(&rest, '.', &signal) && otlp_signal_parse(signal, &body.signal));
    struct otlp_request *request = decode(body);
    int64_t before = by_signal[body.signal];
    otlp_request_visit(request, count_item, by_signal);
    if (body.signal != OTLP_METRICS)
        assert_int_equal(otlp_request_count(request), by_signal[body.signal] - before);

    /* Real requests hold no secret, and nothing to repair but in Codex's spans and in metrics. */
    otlp_request_clean(request);
    if (str_ends(name, "logs.pb") || (str_ends(name, "traces.pb") && !strstr(folder, "codex")))
        assert_ptr_equal(otlp_request_bytes(request).ptr, bytes.data);
    otlp_request_free(request);
    buf_release(&bytes);
}

static void test_recordings_hold_what_was_sent(void **state)
{
    (void)state;
    struct buf text = fixture("greptimedb", STR("otlp-tables.json"));
    struct span sets;
    assert_int_equal(span_parse(buf_str(&text), &sets, NULL), 0);
    struct span_cursor cursor = span_members(sets);
    size_t checked = 0;
    for (struct span name, set; span_next_member(&cursor, &name, &set); checked++) {
        char *folder = xasprintf("%.*s/otlp", STR_ARG(span_raw(span_get(set, "agent"))));
        int64_t by_signal[OTLP_METRICS + 1] = {0};
        struct span_cursor files = span_elements(span_get(set, "files"));
        for (struct span file; span_next_element(&files, &file);)
            count_recording(folder, span_raw(file), by_signal);
        int64_t sent;
        assert_true(span_int(span_get(span_get(set, "sent"), "spans"), &sent));
        assert_int_equal(by_signal[OTLP_TRACES], sent);
        assert_true(span_int(span_get(span_get(set, "sent"), "log_records"), &sent));
        assert_int_equal(by_signal[OTLP_LOGS], sent);
        free(folder);
    }
    assert_int_equal(checked, 8);
    buf_release(&text);
}

static struct buf every_field(enum otlp_signal signal, const char *extension)
{
    char *name = xasprintf("%s.%s", otlp_signal_name(signal), extension);
    struct buf bytes = fixture("otlp", str_of(name));
    free(name);
    return bytes;
}

static void test_json_becomes_the_reference_protobuf(void **state)
{
    (void)state;
    const char *forms[] = {"json", "snake_case.json"};
    for (enum otlp_signal signal = OTLP_TRACES; signal <= OTLP_METRICS; signal++) {
        struct buf protobuf = every_field(signal, "pb");
        for (size_t i = 0; i < COUNT_OF(forms); i++) {
            struct buf json = every_field(signal, forms[i]);
            struct otlp_request *request =
                decode((struct otlp_body){signal, buf_str(&json), .is_json = true});
            assert_int_equal(otlp_request_bytes(request).len, protobuf.len);
            assert_memory_equal(otlp_request_bytes(request).ptr, protobuf.data, protobuf.len);
            otlp_request_free(request);
            buf_release(&json);
        }
        buf_release(&protobuf);
    }
}

static void check_loose_values(const struct otlp_item *item, void *arg)
{
    struct otlp_attributes values = item->attributes;
    int64_t integer;
    double real;
    bool flag;
    assert_int_equal(item->time_ns, INT64_C(1700000000123456789));
    assert_str(item->body, "a\uFFFDb\uFFFDc\uFFFD");
    assert_true(otlp_int(values, "twice", &integer) && integer == 2);
    assert_true(otlp_int(values, "text", &integer) && integer == 42);
    assert_true(otlp_double(values, "text", &real) && real == 42);
    assert_true(otlp_int(values, "real", &integer) && integer == 3);
    assert_true(otlp_bool(values, "flag", &flag) && !flag);
    assert_true(isnan(otlp_find(values, "nan")->double_value));
    assert_true(otlp_find(values, "low")->double_value == -INFINITY);
    assert_false(otlp_int(values, "nan", &integer) || otlp_double(values, "low", &real));
    assert_false(otlp_int(values, "none", &integer) || otlp_bool(values, "text", &flag));
    assert_str(otlp_text(values, "twice"), "");
    *(bool *)arg = true;
}

static void test_loose_json_is_read(void **state)
{
    (void)state;
    struct otlp_request *request = decode_json(
        OTLP_LOGS, LOG_RECORDS("null, {'timeUnixNano': null, 'later': [{'field': 1}],"
                               "'observedTimeUnixNano': 1700000000123456789, 'traceId': '',"
                               "'severityNumber': 'SEVERITY_NUMBER_LATER',"
                               "'body': {'stringValue': 'a\\ud800b\\u0000c\xFF'}, 'attributes': ["
                               "{'key': 'twice', 'value': {'intValue': 1}},"
                               "{'key': 'twice', 'value': {'intValue': '2'}},"
                               "{'key': 'text', 'value': {'stringValue': '42'}},"
                               "{'key': 'real', 'value': {'doubleValue': 3}},"
                               "{'key': 'flag', 'value': {'stringValue': 'false'}},"
                               "{'key': 'nan', 'value': {'doubleValue': 'NaN'}},"
                               "{'key': 'low', 'value': {'doubleValue': '-Infinity'}},"
                               "{'key': 'none', 'value': null}]}"));
    bool visited = false;
    otlp_request_visit(request, check_loose_values, &visited);
    assert_true(visited);
    assert_int_equal(otlp_request_count(request), 1);
    otlp_request_free(request);
}

static void test_bad_json_names_the_field(void **state)
{
    (void)state;
    assert_json_refused("", "it is empty");
    assert_json_refused("{'resourceSpans': [", "unexpected end");
    assert_json_refused("[]", "the request must be an object");
    assert_json_refused("{'resourceSpans': {}}", "resource_spans must be an array at byte 18");
    assert_json_refused(SPANS("7"), "spans must be an object");
    assert_json_refused(SPANS("{'name': 7}"), "name must be a string");
    assert_json_refused(SPANS("{'traceId': 'abc'}"), "trace_id must be hex digits");
    assert_json_refused(SPANS("{'endTimeUnixNano': -1}"), "must be an unsigned 64-bit integer");
    assert_json_refused(SPANS("{'endTimeUnixNano': '18446744073709551616'}"), "64-bit integer");
    assert_json_refused(SPANS("{'flags': 4294967296}"), "flags must be an unsigned 32-bit");
    assert_json_refused(SPANS("{'status': {}, 'status': {}}"), "status of Span is given twice");
}

static void test_every_cut_is_refused(void **state)
{
    (void)state;
    struct buf whole = every_field(OTLP_LOGS, "pb");
    for (size_t len = 1; len < whole.len; len++)
        assert_logs_refused(str_head(buf_str(&whole), len), EINVAL, "is cut short");
    buf_release(&whole);
    assert_logs_refused(STR("\x08\x01"), EINVAL, "resource_logs of Logs has the wrong type");
    assert_logs_refused(STR("\x00\x00"), EINVAL, "bad field number");
    assert_logs_refused(STR("{}"), EINVAL, "unknown wire type");
    assert_logs_refused(STR("\x0A\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"), EINVAL, "cut short");
}

/* Makes the buffer the content of a field. */
static void wrap(struct buf *message, int number)
{
    struct buf outer = BUF_INIT;
    buf_add_char(&outer, (char)(number << 3 | 2));
    size_t len = message->len;
    for (; len >= 0x80; len >>= 7)
        buf_add_char(&outer, (char)(len | 0x80));
    buf_add_char(&outer, (char)len);
    buf_add_str(&outer, buf_str(message));
    buf_release(message);
    *message = outer;
}

static void repeat(struct buf *out, struct str piece, size_t times)
{
    for (size_t i = 0; i < times; i++)
        buf_add_str(out, piece);
}

static void test_depth_is_limited(void **state)
{
    (void)state;
    struct buf nested = BUF_INIT;
    for (int i = 0; i < OTLP_DEPTH_MAX; i++)
        wrap(&nested, i % 2 ? 5 : 1); /* an array's element, and a value's array */
    const int body_to_request[] = {5, 2, 2, 1};
    for (size_t i = 0; i < COUNT_OF(body_to_request); i++)
        wrap(&nested, body_to_request[i]);
    assert_logs_refused(buf_str(&nested), EINVAL, "nested more than 100 deep");

    buf_clear(&nested);
    repeat(&nested, STR("{'arrayValue': {'values': ["), OTLP_DEPTH_MAX / 2);
    repeat(&nested, STR("]}}"), OTLP_DEPTH_MAX / 2);
    char *json = xasprintf(SPANS("{'attributes': [{'value': %s}]}"), nested.data);
    assert_json_refused(json, "nested more than 100 deep");
    free(json);
    buf_release(&nested);
}

static void test_small_requests_cannot_take_much(void **state)
{
    (void)state;
    struct buf request = BUF_INIT;
    repeat(&request, STR("\x0A\x00"), OTLP_FIELDS_MAX + 1);
    assert_logs_refused(buf_str(&request), EFBIG, "more than 2000000 fields");

    buf_clear(&request);
    repeat(&request, STR("\x12\x00"), OTLP_FIELDS_MAX - 2);
    wrap(&request, 2);
    wrap(&request, 1);
    assert_refused((struct otlp_body){OTLP_TRACES, buf_str(&request)}, EFBIG, "256 MiB once");

    buf_clear(&request);
    repeat(&request, STR("x"), 100000);
    wrap(&request, 1); /* a scope's name */
    wrap(&request, 1);
    repeat(&request, STR("\x12\x00"), 10000);
    wrap(&request, 2);
    wrap(&request, 1);
    assert_logs_refused(buf_str(&request), EFBIG, "would repeat more than 512 MiB");
    buf_release(&request);
}

static const struct packer {
    const char *encoding;
    int window_bits; /* 0 for zstd */
} packers[] = {{"GZIP", 31}, {"deflate", 15}, {"deflate", -15}, {"zstd", 0}};

static void add_compressed(struct buf *out, struct packer packer, struct str plain)
{
    size_t room = plain.len + 100;
    char *packed = buf_reserve(out, room);
    if (packer.window_bits == 0) {
        buf_set_len(out, out->len + ZSTD_compress(packed, room, plain.ptr, plain.len, 1));
        return;
    }
    z_stream stream = {.next_in = (const Bytef *)plain.ptr,
                       .avail_in = (uInt)plain.len,
                       .next_out = (Bytef *)packed,
                       .avail_out = (uInt)room};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, packer.window_bits, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    buf_set_len(out, out->len + stream.total_out);
    deflateEnd(&stream);
}

static void test_encodings(void **state)
{
    (void)state;
    struct buf plain = every_field(OTLP_LOGS, "pb");
    struct str too_large = {xcalloc(OTLP_BODY_MAX + 1, 1), OTLP_BODY_MAX + 1};
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        struct buf packed = BUF_INIT;
        add_compressed(&packed, packers[i], str_head(buf_str(&plain), 100));
        add_compressed(&packed, packers[i], str_skip(buf_str(&plain), 100));
        struct otlp_body body = {OTLP_LOGS, buf_str(&packed), str_of(packers[i].encoding)};
        struct otlp_request *request = decode(body);
        assert_true(str_equal(otlp_request_bytes(request), buf_str(&plain)));
        otlp_request_free(request);

        body.bytes.len--;
        assert_refused(body, EINVAL, "it is cut short");
        body.bytes = STR("\xFF\xFF is not compressed");
        assert_refused(body, EINVAL, "invalid");
        buf_clear(&packed);
        add_compressed(&packed, packers[i], too_large);
        body.bytes = buf_str(&packed);
        assert_refused(body, EFBIG, "inflates to more than 32 MiB");
        buf_release(&packed);
    }
    assert_refused((struct otlp_body){OTLP_LOGS, buf_str(&plain), STR("br")}, ENOTSUP, "'br'");
    assert_logs_refused(too_large, EFBIG, "larger than 32 MiB");
    free((void *)too_large.ptr);
    buf_release(&plain);
}

static void test_an_empty_body_is_an_empty_request(void **state)
{
    (void)state;
    struct otlp_request *request = decode((struct otlp_body){OTLP_METRICS});
    otlp_request_clean(request);
    assert_int_equal(otlp_request_count(request), 0);
    assert_int_equal(otlp_request_bytes(request).len, 0);
    otlp_request_free(request);
}

static void test_partial_success(void **state)
{
    (void)state;
    struct buf message = BUF_INIT;
    assert_int_equal(otlp_reply_rejected(STR_EMPTY, &message), 0);
    assert_int_equal(otlp_reply_rejected(STR("{\"error\": 1}"), &message), 0);
    assert_int_equal(otlp_reply_rejected(STR("\x0A\x07\x08\x16\x12\x03why"), &message), 22);
    assert_str(buf_str(&message), "why");
    buf_release(&message);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recordings_hold_what_was_sent),
        cmocka_unit_test(test_json_becomes_the_reference_protobuf),
        cmocka_unit_test(test_loose_json_is_read),
        cmocka_unit_test(test_bad_json_names_the_field),
        cmocka_unit_test(test_every_cut_is_refused),
        cmocka_unit_test(test_depth_is_limited),
        cmocka_unit_test(test_small_requests_cannot_take_much),
        cmocka_unit_test(test_encodings),
        cmocka_unit_test(test_an_empty_body_is_an_empty_request),
        cmocka_unit_test(test_partial_success),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
