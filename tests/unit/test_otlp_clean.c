/* Masking and repairing OTLP requests, and the names and text that a store gives their parts. */
#include "otlp_requests.h"

#include "tma1/otlp/messages.h"

#include <math.h>

#define ATTRIBUTE(key, kind, value) "{'key': '" key "', 'value': {'" kind "Value': " value "}}"
#define TEXT(key, text) ATTRIBUTE(key, "string", "'" text "'")

static void assert_cleaned(enum otlp_signal signal, const char *sent, const char *forwarded)
{
    struct otlp_request *request = decode_json(signal, sent);
    struct otlp_request *expected = decode_json(signal, forwarded);
    for (int pass = 0; pass < 2; pass++) {
        otlp_request_clean(request);
        assert_true(str_equal(otlp_request_bytes(request), otlp_request_bytes(expected)));
    }
    otlp_request_free(expected);
    otlp_request_free(request);
}

static void test_secrets_are_masked_everywhere(void **state)
{
    (void)state;
#define TOKEN \
    "ghp_" \
    "Zq8Lm2Xv9Tb4Kd7Rw1Ny6Hc3Jf5Gs0PaUe2B"
#define NAMED "hT7x9Qm2Lp4Zr8Vw"
    struct otlp_request *json = decode_json(
        OTLP_TRACES,
        SPANS("{'name': 'run " TOKEN "', 'status': {'message': '" TOKEN "'},"
              "'events': [{'attributes': [{'key': 'a', 'value': {'stringValue': '" TOKEN "'}}]}],"
              "'attributes': [{'key': 'db.password', 'value': {'stringValue': '" NAMED "'}},"
              "{'key': 'api_key', 'value': {'arrayValue': {'values': "
              "[{'stringValue': '" NAMED "'}]}}},"
              "{'key': 'db.password', 'value': {'stringValue': '" NAMED "'}},"
              "{'key': 'input_tokens', 'value': {'stringValue': '1234567890'}}]}"));
    struct otlp_request *request =
        decode((struct otlp_body){OTLP_TRACES, otlp_request_bytes(json)});
    otlp_request_clean(request);
    assert_false(str_contains(otlp_request_bytes(request), "Kd7Rw1Ny6Hc3"));
    assert_false(str_contains(otlp_request_bytes(request), NAMED));
    assert_true(str_contains(otlp_request_bytes(request), "1234567890"));
    otlp_request_free(request);
    otlp_request_free(json);
}

static void test_bad_bytes_are_replaced_and_ids_kept(void **state)
{
    (void)state;
    /* A span with the id 00 FF and the name "x", NUL, "y", FF, "z". */
    struct str sent = STR("\x0A\x0F\x12\x0D\x12\x0B\x12\x02\x00\xFF\x2A\x05x\0y\xFFz");
    struct otlp_request *request = decode((struct otlp_body){OTLP_TRACES, sent});
    struct otlp_request *expected =
        decode_json(OTLP_TRACES, SPANS("{'spanId': '00FF', 'name': 'x\uFFFDy\uFFFDz'}"));
    otlp_request_clean(request);
    assert_true(str_equal(otlp_request_bytes(request), otlp_request_bytes(expected)));
    otlp_request_free(expected);
    otlp_request_free(request);
}

/* clang-format off */
static void test_the_last_thread_id_is_kept(void **state)
{
    (void)state;
    assert_cleaned(OTLP_TRACES,
        SPANS("{'attributes': [" ATTRIBUTE("thread.id", "int", "7") "," TEXT("a", "b") ","
              TEXT("thread.id", "019a") "]}"),
        SPANS("{'attributes': [" TEXT("a", "b") "," TEXT("thread.id", "019a") "]}"));
}

static void test_labels_become_text(void **state)
{
    (void)state;
    assert_cleaned(OTLP_METRICS,
        METRICS("{'name': 'm', 'sum': {'dataPoints': [{'attributes': ["
                ATTRIBUTE("ok", "bool", "false") "," ATTRIBUTE("n", "int", "1") ","
                ATTRIBUTE("list", "array", "{'values': [{'doubleValue': 2}, null]}") ","
                ATTRIBUTE("map", "kvlist", "{}") "]}]}}"),
        METRICS("{'name': 'm', 'sum': {'dataPoints': [{'attributes': ["
                TEXT("ok", "false") "," ATTRIBUTE("n", "int", "1") ","
                TEXT("list", "[2.0,null]") "," TEXT("map", "{}") "]}]}}"));
}

#define FROM(attributes, metric) \
    "{'resource': {'attributes': [" attributes "]}, 'scopeMetrics': [{'metrics': [" metric "]}]}"

static void test_histograms_of_one_name_are_joined(void **state)
{
    (void)state;
    assert_cleaned(OTLP_METRICS,
        "{'resourceMetrics': ["
        FROM(TEXT("service.name", "a"),
             "{'name': 'h.x', 'histogram': {'dataPoints': [{'count': 1}]}}") ","
        FROM(TEXT("os.type", "linux"),
             "{'name': 'h_x', 'histogram': {'dataPoints': [{'count': 2}]}}") "]}",
        "{'resourceMetrics': ["
        FROM(TEXT("service.name", "a"), "{}") "," FROM(TEXT("os.type", "linux"), "{}") ","
        "{'scopeMetrics': [{'metrics': [{'name': 'h.x', 'histogram': {'dataPoints': ["
        "{'count': 1, 'attributes': [" TEXT("job", "a") "," TEXT("service.name", "a") "]},"
        "{'count': 2}]}}]}]}]}");
}

static void test_exponential_histograms_keep_count_and_sum(void **state)
{
    (void)state;
    assert_cleaned(OTLP_METRICS,
        METRICS("{'name': 'h', 'exponentialHistogram': {'dataPoints': "
                "[{'timeUnixNano': 5, 'count': 3, 'sum': 0, 'scale': 2}]}}"),
        METRICS("{'name': 'h', 'histogram': {'dataPoints': "
                "[{'timeUnixNano': 5, 'count': 3, 'sum': 0, 'bucketCounts': [3]}]}}"));
}

static void test_reserved_metric_names_are_moved(void **state)
{
    (void)state;
    assert_cleaned(OTLP_METRICS,
        METRICS("{'name': '.TMA1.sessions', 'gauge': {}}, {'name': 'tma10', 'gauge': {}}"),
        METRICS("{'name': 'metric..TMA1.sessions', 'gauge': {}}, {'name': 'tma10', 'gauge': {}}"));
}

static void hash_item(const struct otlp_item *item, void *arg)
{
    struct hash **next = arg;
    otlp_hash(item->attributes, (*next)++);
}

static void test_hash_ignores_order_only(void **state)
{
    (void)state;
    struct otlp_request *request = decode_json(OTLP_LOGS,
        LOG_RECORDS("{'attributes': [" TEXT("a", "1") "," TEXT("b", "2") "]},"
                    "{'attributes': [" TEXT("b", "2") "," TEXT("a", "1") "]},"
                    "{'attributes': [" TEXT("a", "2") "," TEXT("b", "1") "]}"));
    struct hash hashes[3] = {0};
    struct hash *next = hashes;
    otlp_request_visit(request, hash_item, (void *)&next);
    assert_memory_equal(&hashes[0], &hashes[1], sizeof(struct hash));
    assert_memory_not_equal(&hashes[0], &hashes[2], sizeof(struct hash));
    otlp_request_free(request);
}
/* clang-format on */

static void test_table_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"'name': 'claude_code.cost.usage', 'unit': 'USD', 'sum': {'isMonotonic': true}",
         "claude_code_cost_usage_USD_total"},
        {"'name': 'total.bytes', 'unit': 'By', 'sum': {'isMonotonic': true}", "bytes_total"},
        {"'name': 'run.duration_ms', 'unit': 'ms'", "run_duration_ms_milliseconds"},
        {"'name': 'g.use', 'unit': '1', 'gauge': {}", "g_use_ratio"},
        {"'name': 'open', 'unit': '1', 'sum': {}", "open"},
        {"'name': '5xx--rate', 'unit': '{request}/s'", "_5xx_rate_per_second"},
    };
    struct buf name = BUF_INIT;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *json = xasprintf(METRICS("{%s}"), cases[i][0]);
        struct otlp_request *request = decode_json(OTLP_METRICS, json);
        const Otlp__Metrics *metrics = otlp_request_metrics(request);
        buf_clear(&name);
        otlp_add_metric_name(&name, metrics->resource_metrics[0]->scope_metrics[0]->metrics[0]);
        assert_str(buf_str(&name), cases[i][1]);
        otlp_request_free(request);
        free(json);
    }
    buf_release(&name);
}

static void test_label_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"session.Id", "session_Id"},
        {"9a", "key_9a"},
        {".a", "key_a"},
        {"__a", "__a"},
        {"a\u00E9", "a_"},
    };
    struct buf name = BUF_INIT;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buf_clear(&name);
        otlp_add_label_name(&name, str_of(cases[i][0]));
        assert_str(buf_str(&name), cases[i][1]);
    }
    buf_release(&name);
}

static void test_numbers_as_text(void **state)
{
    (void)state;
    const double numbers[] = {0, -5, 0.1, 12.5, 1e-7, 0.1 + 0.2, 1e21, INFINITY, NAN};
    struct buf text = BUF_INIT;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        otlp_add_double(&text, numbers[i]);
        buf_add_char(&text, ' ');
    }
    assert_str(buf_str(&text),
               "0 -5 0.1 12.5 0.0000001 0.30000000000000004 1000000000000000000000 inf NaN ");
    buf_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_secrets_are_masked_everywhere),
        cmocka_unit_test(test_bad_bytes_are_replaced_and_ids_kept),
        cmocka_unit_test(test_the_last_thread_id_is_kept),
        cmocka_unit_test(test_labels_become_text),
        cmocka_unit_test(test_histograms_of_one_name_are_joined),
        cmocka_unit_test(test_exponential_histograms_keep_count_and_sum),
        cmocka_unit_test(test_reserved_metric_names_are_moved),
        cmocka_unit_test(test_hash_ignores_order_only),
        cmocka_unit_test(test_table_names),
        cmocka_unit_test(test_label_names),
        cmocka_unit_test(test_numbers_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
