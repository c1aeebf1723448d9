#include "unit.h"

#include "tma1/base/fs.h"
#include "tma1/base/json.h"
#include "tma1/ingest/prices.h"

#include <string.h>
#include <unistd.h>

#define UNKNOWN (-1)
#define DOLLARS(amount) ((int64_t)((amount)*1e9 + 0.5))
#define COST(prices, id, ...) cost_of(prices, &(struct billable){.model = STR(id), __VA_ARGS__})

static struct prices *listed;

static int64_t cost_of(const struct prices *prices, const struct billable *call)
{
    int64_t nanos;
    return prices_cost(prices, call, &nanos) ? nanos : UNKNOWN;
}

static struct prices *try_overlay(const char *text, struct error *err)
{
    char path[] = "/tmp/tma1-prices-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(fs_write_all(fd, str_of(text)), 0);
    close(fd);
    struct prices *prices = prices_load(path, err);
    unlink(path);
    return prices;
}

static struct prices *overlay(const char *text)
{
    struct error err;
    struct prices *prices = try_overlay(text, &err);
    if (!prices)
        fail_msg("%s", err.message);
    return prices;
}

static void cache_writes_are_priced_by_kind(void **state)
{
    (void)state;
    assert_int_equal(
        COST(listed, "claude-sonnet-4-6", .cache_write = 30000, .cache_write_long = 20000),
        DOLLARS(0.1575));
    assert_int_equal(COST(listed, "claude-sonnet-4-6", .cache_write = 30000), DOLLARS(0.1125));
    assert_int_equal(
        COST(listed, "claude-sonnet-4-6", .cache_write = 1000, .cache_write_long = 9000),
        DOLLARS(0.006));
    assert_int_equal(COST(listed, "gpt-5.6", .cache_write = 3000, .cache_write_long = 1000),
                     DOLLARS(0.025));
}

static void writes_without_a_surcharge_cost_as_input(void **state)
{
    (void)state;
    assert_int_equal(COST(listed, "gpt-5.4", .cache_write = 2000, .cache_write_long = 1000),
                     DOLLARS(0.005));
    assert_int_equal(COST(listed, "gpt-5.4", .cache_write = 300000), DOLLARS(1.5));
}

static void the_whole_prompt_chooses_the_tier(void **state)
{
    (void)state;
    assert_int_equal(COST(listed, "gpt-5.4", .input = 260000, .cache_read = 20000, .output = 1000),
                     DOLLARS(1.3325));
    assert_int_equal(COST(listed, "gpt-5.4", .input = 252000, .cache_read = 20000, .output = 1000),
                     DOLLARS(0.65));
    assert_int_equal(COST(listed, "gpt-5.4", .input = 272001), DOLLARS(1.360005));
    assert_int_equal(COST(listed, "gpt-5.4", .input = 1000, .output = 300000), DOLLARS(4.5025));
    assert_int_equal(COST(listed, "claude-sonnet-4-5", .input = 1000, .cache_write = 200000,
                          .cache_write_long = 100000),
                     DOLLARS(1.956));
    assert_int_equal(COST(listed, "gpt-5.4", .input = 1000000, .is_sum = true), DOLLARS(2.5));
}

static void multipliers_stack_on_token_prices(void **state)
{
    (void)state;
    assert_int_equal(COST(listed, "claude-opus-5", .input = 1000, .output = 1000), DOLLARS(0.03));
    assert_int_equal(
        COST(listed, "claude-opus-5", .input = 1000, .output = 1000, .speed = STR("fast")),
        DOLLARS(0.06));
    assert_int_equal(COST(listed, "claude-opus-5", .cache_read = 2000, .us_only = true),
                     DOLLARS(0.0011));
    assert_int_equal(COST(listed, "claude-opus-5", .input = 1000, .output = 1000,
                          .speed = STR("fast"), .us_only = true, .web_searches = 3),
                     DOLLARS(0.096));
    assert_int_equal(COST(listed, "gpt-6-astra", .input = 300000, .speed = STR("ultrafast")),
                     DOLLARS(36));
    assert_int_equal(COST(listed, "o4-mini", .input = 1000000, .speed = STR("fast")),
                     DOLLARS(2.0000002));
    /* 0.075 * 1.666667 = 0.125000025 for a million tokens. */
    assert_int_equal(COST(listed, "gpt-4o-mini", .cache_read = 1, .speed = STR("fast")), 125);
}

static void what_is_not_listed_is_unknown(void **state)
{
    (void)state;
    assert_int_equal(COST(listed, "gpt-6.3-astra", .input = 1), UNKNOWN);
    assert_int_equal(COST(listed, "", .input = 1), UNKNOWN);
    assert_int_equal(COST(listed, "gpt-5-pro", .input = 1, .cache_read = 1), UNKNOWN);
    assert_int_equal(COST(listed, "claude-opus-5-6", .input = 1, .speed = STR("fast")), UNKNOWN);
    assert_int_equal(COST(listed, "claude-opus-5-6", .input = 1, .us_only = true), UNKNOWN);
    assert_int_equal(COST(listed, "claude-opus-5", .input = 1, .speed = STR("ultrafast")), UNKNOWN);
    assert_int_equal(COST(listed, "claude-opus-5", .input = 1, .speed = STR("warp")), UNKNOWN);
    assert_int_equal(COST(listed, "gemini-2.5-pro", .input = 1, .web_searches = 1), UNKNOWN);
}

static void no_tokens_cost_nothing(void **state)
{
    (void)state;
    assert_int_equal(COST(listed, "<synthetic>", .speed = STR("fast")), 0);
    assert_int_equal(COST(listed, "claude-sonnet-5", .web_searches = 2), DOLLARS(0.02));
}

static void absurd_counts_are_unknown(void **state)
{
    (void)state;
    assert_int_equal(COST(listed, "gpt-5.4", .input = INT64_MAX, .cache_read = INT64_MAX), UNKNOWN);
    assert_int_equal(COST(listed, "gpt-5.4", .input = -5, .output = 100), UNKNOWN);
    assert_int_equal(COST(listed, "gpt-5.4", .cache_write = INT64_MIN), UNKNOWN);
    assert_int_equal(COST(listed, "gpt-5.4", .web_searches = INT64_MAX), UNKNOWN);
    assert_int_equal(COST(listed, "claude-opus-4-6", .output = 300000000000), DOLLARS(7500000));
    assert_int_equal(COST(listed, "claude-opus-4-6", .output = 300000000000, .speed = STR("fast")),
                     UNKNOWN);
}

static void only_plain_wrappings_are_removed(void **state)
{
    (void)state;
    static const char *const same[] = {
        "claude-haiku-4-5-20251001",
        "claude-haiku-4-5-2025-10-01",
        "claude-haiku-4-5[1m]",
        "claude-haiku-4-5-20251001[1m]",
        "anthropic/claude-haiku-4-5",
        "anthropic.claude-haiku-4-5-v1",
        "us.anthropic.claude-haiku-4-5-20251001-v1:0",
        "bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0[1m]",
        "claude-haiku-4-5@20251001",
    };
    static const char *const others[] = {
        "claude-haiku-4",
        "claude-haiku-4-5-1",
        "claude-haiku-4-5-v2",
        "claude-haiku-4-5-2025",
        "claude-haiku-4-5-turbo",
        "ollama/claude-haiku-4-5",
        "my-claude-haiku-4-5",
        "anthropic/",
        "-20251001",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        struct billable call = {.model = str_of(same[i]), .input = 1000};
        assert_str(prices_model_key(call.model), "claude-haiku-4-5");
        assert_int_equal(cost_of(listed, &call), DOLLARS(0.001));
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct billable call = {.model = str_of(others[i]), .input = 1000};
        assert_int_equal(cost_of(listed, &call), UNKNOWN);
    }
}

static int64_t member(struct span object, const char *name)
{
    int64_t number;
    assert_true(span_int(span_get(object, name), &number));
    return number;
}

static void costs_equal_what_claude_code_reported(void **state)
{
    (void)state;
    struct buf text = BUF_INIT;
    struct span expected, recorded;
    assert_int_equal(fs_read_file(FIXTURES "/claude-code/expected.json", 1 << 20, &text, NULL), 0);
    assert_int_equal(span_parse(buf_str(&text), &expected, NULL), 0);
    int checked = 0;
    struct span_cursor calls = span_elements(span_get(expected, "calls"));
    while (span_next_element(&calls, &recorded)) {
        struct span reported = span_get(recorded, "agent_reported");
        struct span usage = span_get(recorded, "usage");
        if (!span_given(span_get(reported, "cost_usd_micros")))
            continue;
        struct billable call = {
            .model = span_raw(span_get(reported, "model")),
            .input = member(usage, "input"),
            .output = member(reported, "output"),
            .cache_read = member(usage, "cache_read"),
            .cache_write = member(usage, "cache_write_5m") + member(usage, "cache_write_1h"),
            .cache_write_long = member(usage, "cache_write_1h"),
        };
        int64_t nanos = member(reported, "cost_usd_micros") * 1000;
        assert_in_range(cost_of(listed, &call), nanos - 500, nanos + 500);
        checked++;
    }
    assert_true(checked >= 55);
    buf_release(&text);
}

static void the_user_overrides_key_by_key(void **state)
{
    (void)state;
    struct prices *prices = overlay(
        "{\"models\": {\"gpt-5.4\": {\"input\": 1, \"long_context\": {\"above\": 1000}},"
        " \"openai\": {\"gpt-5.5\": {\"long_context\": null, \"cache_read\": null}},"
        " \"claude-opus-5-6\": {\"fast\": 3}}, \"web_search_usd_per_call\": {\"anthropic\": 0.5}}");
    assert_int_equal(COST(prices, "gpt-5.4", .input = 1000, .output = 1000), DOLLARS(0.016));
    assert_int_equal(COST(prices, "gpt-5.4", .input = 2000), DOLLARS(0.01));
    assert_int_equal(COST(prices, "gpt-5.5", .input = 1000000), DOLLARS(5));
    assert_int_equal(COST(prices, "gpt-5.5", .cache_read = 1), UNKNOWN);
    assert_int_equal(COST(prices, "claude-opus-5-6", .input = 1000, .speed = STR("fast")),
                     DOLLARS(0.012));
    assert_int_equal(COST(prices, "claude-opus-5", .web_searches = 1), DOLLARS(0.5));
    prices_free(prices);
}

static void the_user_adds_models(void **state)
{
    (void)state;
    struct prices *prices =
        overlay("\xEF\xBB\xBF{\"version\": 1, \"models\": {"
                "\"acme\": {\"tiny\": {\"input\": 0.02, \"output\": 0.04, \"web_search\": 0.005}},"
                "\"local\": {\"input\": 0, \"output\": 0},"
                "\"claude-next\": {\"input\": 1, \"output\": 2}}}");
    assert_int_equal(COST(prices, "tiny", .output = 1, .cache_write = 1, .web_searches = 1),
                     5000060);
    assert_int_equal(COST(prices, "local", .input = 5, .output = 5), 0);
    assert_int_equal(COST(prices, "claude-next-20270101", .web_searches = 1), DOLLARS(0.01));
    assert_int_equal(COST(prices, "claude-next", .cache_write = 1), UNKNOWN);
    prices_free(prices);
}

static void a_full_id_is_priced_apart(void **state)
{
    (void)state;
    struct prices *prices = overlay("{\"models\": {\"us.anthropic.claude-opus-5-v1:0\": "
                                    "{\"input\": 7}, \"claude-opus-5\": {\"output\": 1}}}");
    assert_int_equal(COST(prices, "us.anthropic.claude-opus-5-v1:0", .input = 1000, .output = 1000),
                     DOLLARS(0.008));
    assert_int_equal(COST(prices, "us.anthropic.claude-opus-5-v1:0[1m]", .input = 1000),
                     DOLLARS(0.007));
    assert_int_equal(COST(prices, "eu.anthropic.claude-opus-5-v1:0", .input = 1000),
                     DOLLARS(0.005));
    prices_free(prices);
}

static void mistakes_name_the_model_and_key(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\"models\": {\"o3\": {\"inptu\": 1}}}", "model 'o3': unknown key 'inptu'"},
        {"{\"models\": {\"o3\": {\"input\": \"1\"}}}", "model 'o3': 'input' must be a number"},
        {"{\"models\": {\"o3\": {\"fast\": -1}}}", "model 'o3': 'fast' must be a number"},
        {"{\"models\": {\"o3\": {\"output\": 1e30}}}", "model 'o3': 'output' must be a number"},
        {"{\"models\": {\"o3\": {\"input\": 3e-7}}}", "prices are per million tokens"},
        {"{\"models\": {\"new\": {\"input\": 1}}}", "model 'new': 'output' is missing"},
        {"{\"models\": {\"new\": {}}}", "model 'new': 'input' is missing"},
        {"{\"models\": {\"openai\": {\"o3\": 2}}}", "model 'o3': expected an object"},
        {"{\"models\": {\"o3\": {\"long_context\": {\"input\": 1}}}}",
         "model 'o3': 'long_context': 'above' is missing"},
        {"{\"models\": {\"gpt-5.4\": {\"long_context\": {\"above\": 1.5}}}}", "'above' must be"},
        {"{\"models\": {\"o3\": {\"cache_write\": 1, \"cache_write_5m\": 2}}}", "the same price"},
        {"{\"models\": {\"o3\": {}, \"openai\": {\"o3\": {}}}}", "model 'o3' is listed twice"},
        {"{\"models\": {\"o3\": {}, \"o3\": {}}}", "duplicate object key near '\"o3\"'"},
        {"{\"o3\": {\"input\": 1}}", "unknown key 'o3'; prices belong under 'models'"},
        {"{\"models\": []}", "'models' must be an object"},
        {"{\"models\": {\"o3\": {\"changes\": {}}}}", "'changes' must be a list"},
        {"{\"models\": {\"o3\": {\"changes\": [{\"from\": \"2026-01-01\"}]}}}",
         "change 1: 'from' must be a time with its offset"},
        {"{\"models\": {\"o3\": {\"changes\": [{\"from\": \"2026-01-01T00:00:00Z\"},"
         "{\"from\": \"2026-01-01T01:00:00+01:00\"}]}}}",
         "two changes are from"},
        {"{\"version\": 3}", "'version' is 3, and this release reads versions 1 and 2"},
        {"{\"models\": {\n\"o3\": {\"input\": 1,}}}", "line 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(try_overlay(cases[i][0], &err));
        if (!strstr(err.message, cases[i][1]) || !strstr(err.message, "/tmp/tma1-prices-"))
            fail_msg("%s gave: %s", cases[i][0], err.message);
    }
}

static void the_fingerprint_follows_the_prices(void **state)
{
    (void)state;
    static const char *const same[] = {"", "{}", "{\"models\": {\"o3\": {\"input\": 2.0}}}"};
    static const char *const changed[] = {
        "{\"models\": {\"o3\": {\"input\": 2.000001}}}",
        "{\"models\": {\"o3\": {\"us_only\": 1}}}",
        "{\"models\": {\"gpt-5.4\": {\"long_context\": {\"above\": 5}}}}",
        "{\"models\": {\"new\": {\"input\": 0, \"output\": 0}}}",
        "{\"web_search_usd_per_call\": {\"openai\": 0.02}}",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        struct prices *prices = overlay(same[i]);
        assert_int_equal(prices_fingerprint(prices), prices_fingerprint(listed));
        prices_free(prices);
    }
    for (size_t i = 0; i < COUNT_OF(changed); i++) {
        struct prices *prices = overlay(changed[i]);
        assert_int_not_equal(prices_fingerprint(prices), prices_fingerprint(listed));
        prices_free(prices);
    }
}

static void count_gpt_5(const struct base_price *price, void *count)
{
    if (str_is(price->model, "gpt-5") && price->input == 1.25 && price->output == 10)
        ++*(int *)count;
}

static void each_model_is_visited_once(void **state)
{
    (void)state;
    int count = 0;
    prices_visit(listed, count_gpt_5, &count);
    assert_int_equal(count, 1);
}

static void a_change_holds_from_its_instant_until_the_next(void **state)
{
    (void)state;
    struct prices *prices =
        overlay("{\"version\": 2, \"models\": {\"openai/gpt-5\": {\"output\": 1}, \"gpt-5\": "
                "{\"changes\": ["
                "{\"from\": \"1970-01-01T05:30:02+05:30\", \"cache_read\": null},"
                "{\"from\": \"1970-01-01T00:00:01Z\", \"input\": 4}]}}}");
    assert_int_equal(COST(prices, "gpt-5", .input = 1000, .time_ms = 999), DOLLARS(0.00125));
    assert_int_equal(COST(prices, "gpt-5", .input = 1000, .time_ms = 1000), DOLLARS(0.004));
    assert_int_equal(COST(prices, "gpt-5", .cache_read = 8000, .time_ms = 1999), DOLLARS(0.001));
    assert_int_equal(COST(prices, "gpt-5", .cache_read = 8000, .time_ms = 2000), UNKNOWN);
    assert_int_equal(COST(prices, "openai/gpt-5", .input = 1000, .output = 1000), DOLLARS(0.005));
    assert_int_not_equal(prices_fingerprint(prices), prices_fingerprint(listed));
    prices_free(prices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cache_writes_are_priced_by_kind),
        cmocka_unit_test(writes_without_a_surcharge_cost_as_input),
        cmocka_unit_test(the_whole_prompt_chooses_the_tier),
        cmocka_unit_test(multipliers_stack_on_token_prices),
        cmocka_unit_test(what_is_not_listed_is_unknown),
        cmocka_unit_test(no_tokens_cost_nothing),
        cmocka_unit_test(absurd_counts_are_unknown),
        cmocka_unit_test(only_plain_wrappings_are_removed),
        cmocka_unit_test(costs_equal_what_claude_code_reported),
        cmocka_unit_test(the_user_overrides_key_by_key),
        cmocka_unit_test(the_user_adds_models),
        cmocka_unit_test(a_full_id_is_priced_apart),
        cmocka_unit_test(mistakes_name_the_model_and_key),
        cmocka_unit_test(the_fingerprint_follows_the_prices),
        cmocka_unit_test(each_model_is_visited_once),
        cmocka_unit_test(a_change_holds_from_its_instant_until_the_next),
    };
    listed = prices_load(FIXTURES "/no-such-prices.json", NULL);
    int failures = listed ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    prices_free(listed);
    return failures;
}
