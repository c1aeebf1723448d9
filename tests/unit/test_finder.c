#include "unit.h"

#include "tma1/base/alloc.h"
#include "tma1/base/finder.h"

#include <string.h>

static void the_first_and_longest_word_wins(void **state)
{
    (void)state;
    static struct finder finder;
    finder_add(&finder, "pass");
    finder_add(&finder, "password");
    finder_add(&finder, "a-[");
    struct str text = STR("a-{ PassWord passw");
    struct finder_match match;
    assert_true(finder_find(&finder, text, 0, &match));
    assert_int_equal(match.at, 4);
    assert_int_equal(match.len, 8);
    assert_int_equal(match.index, 1);
    assert_true(finder_find(&finder, text, 5, &match));
    assert_int_equal(match.at, 13);
    assert_int_equal(match.index, 0);
    assert_false(finder_find(&finder, text, 14, &match));
    assert_false(finder_find(&finder, text, 99, &match));
    assert_false(finder_find(&finder, (struct str){0}, 0, &match));
}

static void a_word_is_found_at_every_place(void **state)
{
    (void)state;
    static struct finder finder;
    finder_add(&finder, "key");
    for (size_t len = 3; len < 32; len++) {
        for (size_t at = 0; at + 3 <= len; at++) {
            char *text = xmalloc(len);
            memset(text, 0xFF, len);
            memcpy(text + at, "KEY", 3);
            struct finder_match match;
            assert_true(finder_find(&finder, (struct str){text, len}, 0, &match));
            assert_int_equal(match.at, at);
            assert_false(finder_find(&finder, (struct str){text, at + 2}, 0, &match));
            free(text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_and_longest_word_wins),
        cmocka_unit_test(a_word_is_found_at_every_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
