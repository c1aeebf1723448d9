#include "unit.h"

#include "tma1/base/fs.h"
#include "tma1/ingest/prices_edit.h"
#include "tma1/ingest/prices_listing.h"

#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/tma1-prices-XXXXXX";
static struct arena arena;
static const char *own_path;

static const char *path_of(const char *name)
{
    return arena_printf(&arena, "%s/%s", folder, name).ptr;
}

/* The texts here have ' for ". */
static struct str quoted(const char *text)
{
    struct str copy = arena_copy(&arena, str_of(text));
    for (char *at = (char *)copy.ptr; *at; at++) {
        if (*at == '\'')
            *at = '"';
    }
    return copy;
}

/* `expected` is NULL for a model that is not listed. */
static void assert_listed(const char *model, const char *expected)
{
    struct prices *prices = prices_load(own_path, NULL);
    struct writer out = {0};
    assert_non_null(prices);
    assert_int_equal(prices_id_for(prices, str_of(model), 1).len > 0, expected != NULL);
    if (expected) {
        prices_write_model(&out, prices, str_of(model));
        assert_string_equal(buf_cstr(&out.text), quoted(expected).ptr);
    }
    buf_release(&out.text);
    prices_free(prices);
}

static void litellms_keys_become_ours(void **state)
{
    (void)state;
    struct error err;
    struct price_import import = {quoted(
        "{'sample_spec': {'mode': 'one of: chat, embedding', 'input_cost_per_token': 0.0},"
        "'full': {'mode': 'chat', 'input_cost_per_token': 3e-06, 'output_cost_per_token': 1.5e-05,"
        " 'cache_read_input_token_cost': 3e-07, 'cache_creation_input_token_cost': 3.75e-06,"
        " 'cache_creation_input_token_cost_above_1hr': 6e-06, 'input_cost_per_token_flex': 1e-06,"
        " 'input_cost_per_token_above_200k_tokens': 6e-06,"
        " 'output_cost_per_token_above_200k_tokens': 2.25e-05,"
        " 'input_cost_per_token_priority': 6e-06, 'output_cost_per_token_priority': 3e-05,"
        " 'input_cost_per_token_ultrafast': 9e-06, 'output_cost_per_token_ultrafast': 3e-05,"
        " 'provider_specific_entry': {'us': 1.1},"
        " 'search_context_cost_per_query': {'search_context_size_medium': 0.01}},"
        "'ranged': {'mode': 'responses', 'tiered_pricing': ["
        " {'input_cost_per_token': 5e-08, 'output_cost_per_token': 4e-07, 'range': [0, 256000.0]},"
        " {'input_cost_per_token': 1e-07, 'output_cost_per_token': 2e-06, 'range': [256000.0]}]},"
        "'plain': {'input_cost_per_token': '1e-06', 'output_cost_per_token': 0,"
        " 'cache_creation_input_token_cost': 0.0},"
        "'thinks': {'input_cost_per_token': 1e-06, 'output_cost_per_token': 1e-06,"
        " 'output_cost_per_reasoning_token': 2e-06},"
        "'in-a-plan': {'input_cost_per_token': 0, 'output_cost_per_token': 0},"
        "'paints': {'mode': 'image_generation', 'input_cost_per_token': 1e-06,"
        " 'output_cost_per_token': 1e-06}}")};
    assert_int_equal(prices_import(own_path, &import, &err), 0);
    assert_int_equal(import.models, 3);
    assert_int_equal(import.skipped, 4);
    assert_listed("full", "'source':'imported','input':3,'output':15,'cache_read':0.3,"
                          "'cache_write':3.75,'cache_write_1h':6,"
                          "'long_context':{'above':200000,'input':6,'output':22.5},"
                          "'fast':2,'us_only':1.1,'web_search':0.01");
    assert_listed("ranged", "'source':'imported','input':0.05,'output':0.4,"
                            "'long_context':{'above':256000,'input':0.1,'output':2}");
    assert_listed("plain", "'source':'imported','input':1,'output':0");
    assert_listed("thinks", NULL);
    assert_listed("in-a-plan", NULL);
    assert_int_equal(prices_unimport(own_path, &err), 0);
    assert_listed("full", NULL);
}

static void an_edit_keeps_the_rest_of_a_file_written_by_hand(void **state)
{
    (void)state;
    struct error err;
    struct buf text = BUF_INIT;
    const char *target = path_of("linked.json");
    struct str written = quoted("\xEF\xBB\xBF{'source': 'our contract', 'models': {'acme': {"
                                "'big': {'input': 0.1, 'output': 2, 'cache_write_5m': 3}},"
                                "'small': {'input': 0.000001, 'output': 1}}}\r\n");
    assert_int_equal(fs_replace_file(target, written, &err), 0);
    assert_int_equal(symlink(target, own_path), 0);
    struct price_edit edit = {STR("big"), .keys = quoted("{'cache_write': 4}")};
    assert_int_equal(prices_set(own_path, &edit, &err), 0);
    assert_listed("big", "'source':'own','input':0.1,'output':2,'cache_write':4");
    assert_int_equal(fs_read_file(target, SIZE_MAX, &text, &err), 0);
    assert_true(str_contains(buf_str(&text), "our contract"));
    assert_true(str_contains(buf_str(&text), "\"input\": 0.1,"));
    assert_true(str_contains(buf_str(&text), "\"cache_write\": 4"));
    assert_int_equal(prices_unset(own_path, &edit, &err), 0);
    assert_listed("big", NULL);
    assert_listed("small", "'source':'own','input':1e-06,'output':1");
    buf_release(&text);
    unlink(own_path);
    unlink(target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(litellms_keys_become_ours),
        cmocka_unit_test(an_edit_keeps_the_rest_of_a_file_written_by_hand),
    };
    if (!mkdtemp(folder))
        return 1;
    own_path = path_of(PRICES_FILE);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path_of(PRICES_FILE ".lock"));
    rmdir(folder);
    arena_release(&arena);
    return failed;
}
