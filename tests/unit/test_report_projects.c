#include "unit.h"

#include "tma1/base/buf.h"
#include "tma1/reports/projects.h"

static const char *const named_roots[][2] = {
    {"/home/dev/shop", "shop"},
    {"/home/dev/shop/vendor/lib", "lib"},
    {"/home/dev/shopping", "shopping"},
    {"/home/dev/work/api", "dev/work/api"},
    {"/srv/work/api", "srv/work/api"},
    {"/home/dev/play/api", "play/api"},
    {"/api", "/api"},
    {"/opt/tool/", "tool"},
    {"C:\\code\\site", "site"},
};

static struct projects projects;

static void names_are_as_short_as_they_can_be(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(named_roots); i++)
        assert_str(projects_name(&projects, str_of(named_roots[i][0])), named_roots[i][1]);
    assert_str(projects_name(&projects, STR("")), "");
    assert_str(projects_name(&projects, STR("/")), "/");
    assert_str(projects_name(&projects, STR("/new/shop")), "new/shop");
}

static void mark(struct str root, void *marks)
{
    for (size_t i = 0; i < COUNT_OF(named_roots); i++) {
        if (str_is(root, named_roots[i][0]))
            ((char *)marks)[i] = 'x';
    }
}

static void names_and_paths_select_roots(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"shop", "x........"},
        {"sho", "........."},
        {"api", "...xxxx.."},
        {"work/api", "...xx...."},
        {"srv/work/api", "....x...."},
        {"/api", "......x.."},
        {"/home/dev/shop/", "x........"},
        {"/home/dev/shop/src", "x........"},
        {"/home/dev/shop/vendor/lib/src", ".x......."},
        {"/home/dev", "xxxx.x..."},
        {"/home/de", "........."},
        {"/opt/tool", ".......x."},
        {"C:\\code", "........x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char marks[] = ".........";
        projects_select(&projects, str_of(cases[i][0]), mark, marks);
        assert_string_equal(marks, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_as_short_as_they_can_be),
        cmocka_unit_test(names_and_paths_select_roots),
    };
    for (size_t i = 0; i < 2 * COUNT_OF(named_roots); i++)
        projects_add(&projects, str_of(named_roots[i / 2][0]));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    projects_release(&projects);
    return failures;
}
