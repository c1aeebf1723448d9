#include "unit.h"

#include "tma1/base/fs.h"
#include "tma1/base/json.h"
#include "tma1/store/verdict.h"

#include <openssl/evp.h>

/* Recorded failures that are not the request's own fault, or may not be. */
static const struct {
    const char *name_prefix;
    enum verdict verdict;
} exceptions[] = {
    {"auth.", VERDICT_RETRY},
    {"http.no-route", VERDICT_RETRY},
    {"http.wrong-method", VERDICT_RETRY},
    {"ro.write-refused", VERDICT_RETRY},
    {"otlp.no-auth", VERDICT_RETRY},
    {"otlp.ro-refused", VERDICT_RETRY},
    {"limit.408", VERDICT_RETRY},
    {"error.4001-insert-no-table", VERDICT_NO_SCHEMA},
    {"error.4004-no-database", VERDICT_NO_SCHEMA},
    {"batch.stops-at-error", VERDICT_NO_SCHEMA},
    {"otlp.no-database", VERDICT_NO_SCHEMA},
};

static enum verdict expected_verdict(struct str name, int64_t status)
{
    if (status == 200)
        return VERDICT_DONE;
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        if (str_starts(name, exceptions[i].name_prefix))
            return exceptions[i].verdict;
    }
    return VERDICT_REJECT;
}

static void add_body(struct buf *body, struct span response)
{
    span_add_text(body, span_get(response, "body"), SIZE_MAX);
    struct str encoded = span_raw(span_get(response, "body_base64"));
    if (encoded.len == 0)
        return;
    int len = EVP_DecodeBlock((unsigned char *)buf_reserve(body, encoded.len),
                              (const unsigned char *)encoded.ptr, (int)encoded.len);
    buf_set_len(body, (size_t)len - str_ends(encoded, "=") - str_ends(encoded, "=="));
}

static enum request_kind kind_of(struct str name, struct span request)
{
    if (str_starts(span_raw(span_get(request, "path")), "/v1/otlp/"))
        return REQUEST_OTLP;
    bool reads = str_is(name, "health") || str_is(name, "error.4001-no-table");
    return reads ? REQUEST_READ : REQUEST_WRITE;
}

static void check_exchange(struct span recorded)
{
    struct str name = span_raw(span_get(recorded, "name"));
    struct span request = span_get(recorded, "request");
    struct span response = span_get(recorded, "response");
    int64_t status = 0, code = 0, sent = 100;
    span_int(span_get(response, "status"), &status);
    span_int(span_get(span_get(response, "headers"), "x-greptime-err-code"), &code);
    span_int(span_get(span_get(request, "headers"), "content-length"), &sent);

    struct buf body = BUF_INIT, message = BUF_INIT;
    add_body(&body, response);
    struct exchange exchange = {kind_of(name, request), (size_t)sent, (int)status, buf_str(&body)};
    struct judgement judgement = verdict_judge(&exchange, &message);
    if (judgement.verdict != expected_verdict(name, status))
        fail_msg("%.*s: verdict %d", STR_ARG(name), judgement.verdict);
    assert_int_equal(judgement.code, code);
    assert_int_equal(judgement.rejected, str_ends(name, "-rejected"));
    assert_int_equal(message.len > 0, status != 200 || judgement.rejected > 0);
    buf_release(&body);
    buf_release(&message);
}

static void every_recorded_exchange(void **state)
{
    (void)state;
    struct buf file = BUF_INIT;
    assert_int_equal(fs_read_file(FIXTURES "/greptimedb/exchanges.jsonl", 1 << 24, &file, NULL), 0);
    struct str rest = buf_str(&file), line;
    size_t count = 0;
    for (; str_split(&rest, '\n', &line); count++) {
        struct span recorded;
        assert_int_equal(span_parse(line, &recorded, NULL), 0);
        check_exchange(recorded);
    }
    assert_int_equal(count, 118);
    buf_release(&file);
}

static void replies_that_were_not_recorded(void **state)
{
    (void)state;
    static const struct {
        int status;
        enum verdict verdict;
        const char *body;
    } cases[] = {
        {500, VERDICT_RETRY_BRIEFLY, "{\"code\":1003,\"error\":\"internal\"}"},
        {500, VERDICT_RETRY_BRIEFLY, "{\"code\":6000,\"error\":\"memory\"}"},
        {503, VERDICT_RETRY, "{\"code\":5000,\"error\":\"storage\"}"},
        {429, VERDICT_RETRY, "Request body memory limit exceeded"},
        {504, VERDICT_RETRY, "{\"code\":1008,\"error\":\"deadline\"}"},
        {500, VERDICT_RETRY, "<html>A proxy's own fault</html>"},
        {502, VERDICT_RETRY, "<html>Bad Gateway</html>"},
        {302, VERDICT_RETRY, ""},
        {200, VERDICT_RETRY, "<html>Please sign in</html>"},
        {200, VERDICT_RETRY, "{}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf message = BUF_INIT;
        struct exchange exchange = {REQUEST_WRITE, 100, cases[i].status, str_of(cases[i].body)};
        assert_int_equal(verdict_judge(&exchange, &message).verdict, cases[i].verdict);
        assert_true(message.len > 0);
        buf_release(&message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_recorded_exchange),
        cmocka_unit_test(replies_that_were_not_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
