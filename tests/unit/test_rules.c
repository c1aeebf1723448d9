#include "unit.h"

#include "../../src/perception/rules.h"
#include "tma1/perception/quote.h"

static void quoted_text_cannot_end_its_quotes_or_a_tag(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(quote_text(&arena, STR("a\\\\\" b")), "\"a\\\\\\\\\\\" b\"");
    assert_string_equal(quote_text(&arena, STR("<\001/x> 1 < 2 <")), "\"‹ /x> 1 < 2 <\"");
    arena_release(&arena);
}

static size_t findings_for_change_at(int64_t change_ms)
{
    struct working_set *set = working_set_new(STR("codex"), STR("one"));
    const struct record read = {
        .kind = RECORD_TOOL,
        .origin = {.cwd = STR("/shop"), .time_ms = 1000},
        .tool = {.name = STR("Read"), .kind = TOOL_READ, .files = STR("[\"cart.c\"]")},
    };
    working_set_see(set, &read, 7);
    struct config config = {0};
    config.rule_modes[RULE_OUTSIDE_CHANGE] = RULE_INJECT;
    const struct change_seen change = {change_ms, CHANGE_FILE_MODIFIED, STR("/shop/cart.c")};
    const struct project_view project = {.changes = &change, .change_count = 1};
    const struct scene scene = {&config, NULL, set, &project, MOMENT_OF(2000)};
    struct findings findings = {0};
    find_stale_files(&scene, &findings);
    arena_release(&findings.arena);
    working_set_free(set);
    return findings.count;
}

static void a_change_in_the_millisecond_of_a_read_follows_it(void **state)
{
    (void)state;
    assert_int_equal(findings_for_change_at(999), 0);
    assert_int_equal(findings_for_change_at(1000), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoted_text_cannot_end_its_quotes_or_a_tag),
        cmocka_unit_test(a_change_in_the_millisecond_of_a_read_follows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
