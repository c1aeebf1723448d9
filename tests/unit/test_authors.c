#include "unit.h"

#include "../../src/sensors/authors.h"

#define START_MS INT64_C(1700000000000)

/* As a transcript tells of it, long after. With an `end_s` of 0 it is still running. */
static void see(struct authors *authors, const char *cwd, struct tool tool, int64_t end_s)
{
    const struct origin origin = {.cwd = str_of(cwd), .time_ms = START_MS, .rank = RANK_FILE};
    struct records records = {0};
    tool.id = STR("call");
    tool.end_ms = end_s > 0 ? START_MS + end_s * 1000 : 0;
    if (end_s > 0 && tool.outcome == OUTCOME_RUNNING)
        tool.outcome = OUTCOME_OK;
    records_add(&records, RECORD_TOOL, &origin)->tool = tool;
    authors_see(authors, &records, (START_MS + 100000) * 1000);
    records_release(&records);
}

static struct str tree_unknown(struct str cwd, void *arg)
{
    (void)cwd, (void)arg;
    return STR_EMPTY;
}

/* Whether the call accounts for a change to /w/shop/a.c, `at_s` seconds after its start. */
static bool accounts(const char *cwd, struct tool tool, int64_t end_s, int64_t at_s)
{
    struct authors authors = {0};
    see(&authors, cwd, tool, end_s);
    int64_t at_us = (START_MS + at_s * 1000) * 1000;
    const struct author_question question = {
        STR("/w/shop"), STR("/w/shop/a.c"), {at_us, at_us}, tree_unknown};
    bool is_made = authors_made(&authors, &question);
    authors_release(&authors);
    return is_made;
}

static struct tool shell(const char *command)
{
    return (struct tool){.kind = TOOL_SHELL, .command = str_of(command)};
}

static void an_edit_covers_five_seconds_and_its_formatter(void **state)
{
    (void)state;
    struct tool edit = {.kind = TOOL_EDIT, .files = STR("[\"./a.c\"]")};
    assert_false(accounts("/w/shop", edit, 1, -1));
    assert_true(accounts("/w/shop", edit, 1, 4));
    assert_false(accounts("/w/shop", edit, 1, 6));
    assert_true(accounts("/w/shop", edit, 20, 21));
    assert_false(accounts("/w/shop/src", edit, 1, 1));
    edit.outcome = OUTCOME_DENIED;
    assert_false(accounts("/w/shop", edit, 1, 2));
}

static void a_command_covers_its_run_up_to_half_an_hour(void **state)
{
    (void)state;
    assert_true(accounts("/w/shop/src", shell("a && b 2>&1"), 9, 8));
    assert_false(accounts("/w/shop/src", shell("a && b 2>&1 |& c"), 9, 10));
    assert_true(accounts("/w/shop", shell("a"), 0, 1799));
    assert_false(accounts("/w/shop", shell("a"), 0, 1801));
    assert_true(accounts("/w/shop", shell("(a &) ; b"), 1, 60));
    assert_false(accounts("/w/shop", shell("a &"), 1, 62));
}

static void a_command_from_elsewhere_must_name_the_tree(void **state)
{
    (void)state;
    assert_false(accounts("/w/shop2", shell("make -C /w/shop2"), 0, 1));
    assert_true(accounts("/w/shop2", shell("cd /w/shop && make"), 0, 1));
    assert_false(accounts("/w", shell("make"), 0, 1));
    assert_true(accounts("/w", shell("make -C shop"), 0, 1));
}

static void an_mcp_tool_is_judged_by_its_own_name(void **state)
{
    (void)state;
    struct tool tool = {.kind = TOOL_MCP, .name = STR("mcp__files__write_file")};
    assert_true(accounts("/w/shop", tool, 0, 1));
    tool.name = STR("mcp__editor__search");
    assert_false(accounts("/w/shop", tool, 0, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_covers_five_seconds_and_its_formatter),
        cmocka_unit_test(a_command_covers_its_run_up_to_half_an_hour),
        cmocka_unit_test(a_command_from_elsewhere_must_name_the_tree),
        cmocka_unit_test(an_mcp_tool_is_judged_by_its_own_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
