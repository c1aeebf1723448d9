#include "unit.h"

#include "tma1/base/alloc.h"

#include <string.h>

static void a_zeroed_string_is_empty(void **state)
{
    (void)state;
    struct str none = {0}, piece;
    assert_true(str_equal(none, str_of(NULL)));
    assert_true(str_is_nocase(none, ""));
    assert_true(str_starts(none, "") && str_ends(none, ""));
    assert_false(str_contains(none, "a"));
    assert_false(str_split(&none, ',', &piece));
    assert_int_equal(str_compare(none, STR_EMPTY), 0);
    assert_str(str_trim(str_skip(str_head(none, 3), 3)), "");
    assert_str(str_or(none, STR("b")), "b");
}

static void comparing(void **state)
{
    (void)state;
    assert_false(str_equal(STR("a\0b"), STR("a\0c")));
    assert_false(str_is(STR("a\0"), "a"));
    assert_true(str_is_nocase(STR("Host"), "hOST"));
    assert_false(str_is_nocase(STR("Host"), "hos"));
    assert_true(str_is_any(STR("b"), (const char *const[]){"a", "b", NULL}));
    assert_false(str_is_any(STR("c"), (const char *const[]){"a", "b", NULL}));
    assert_true(str_is_any_nocase(STR("B"), (const char *const[]){"a", "b", NULL}));
    assert_false(str_is_any_nocase(STR("AB"), (const char *const[]){"a", "b", NULL}));
    assert_true(str_ends_any(STR("cb"), (const char *const[]){"a", "b", NULL}));
    assert_false(str_ends_any(STR("bc"), (const char *const[]){"a", "b", NULL}));
    assert_true(str_compare(STR("a"), STR("ab")) < 0);
    assert_true(str_compare(STR("\xFF"), STR("ab")) > 0);
    assert_false(str_starts(STR("a"), "ab") || str_ends(STR("b"), "ab"));
}

static void slicing(void **state)
{
    (void)state;
    struct str after;
    assert_str(str_head(STR("abc"), 9), "abc");
    assert_str(str_skip(STR("abc"), 9), "");
    assert_str(str_trim(STR(" \t\r\na b\n")), "a b");
    assert_true(str_after(STR("a::b::c"), "::", &after));
    assert_str(after, "b::c");
    assert_false(str_after(str_head(STR("abc"), 2), "bc", &after));
}

static void splitting_keeps_empty_pieces_but_the_last(void **state)
{
    (void)state;
    const char *const expected[] = {"", "a", "", "b"};
    struct str rest = STR(",a,,b,"), piece;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(str_split(&rest, ',', &piece));
        assert_str(piece, expected[i]);
    }
    assert_false(str_split(&rest, ',', &piece));
}

static void a_needle_is_found_at_any_place_and_not_past_the_end(void **state)
{
    (void)state;
    static const char *const needles[] = {"n", "nn", "needle",
                                          "needle, and a thread of some length"};
    for (size_t i = 0; i < COUNT_OF(needles); i++) {
        size_t len = strlen(needles[i]);
        for (size_t at = 0; at < 50; at++) {
            char text[100];
            memset(text, 'e', sizeof(text));
            memcpy(text + at, needles[i], len);
            struct str after;
            assert_true(str_after((struct str){text, sizeof(text)}, needles[i], &after));
            assert_ptr_equal(after.ptr, text + at + len);
            assert_true(str_contains((struct str){text, at + len}, needles[i]));
            assert_false(str_contains((struct str){text, at + len - 1}, needles[i]));
        }
    }
    assert_false(str_contains(STR("noodle nettle noodle nettle noodle"), "needle"));
}

static void copying_terminates_and_reports_a_cut(void **state)
{
    (void)state;
    char out[4];
    assert_true(str_copy(out, sizeof(out), STR("abc")));
    assert_false(str_copy(out, sizeof(out), STR("wxyz")));
    assert_string_equal(out, "wxy");
    assert_false(str_copy(out, sizeof(out), STR("ab\xc3\xa9")));
    assert_string_equal(out, "ab");
}

static void integers(void **state)
{
    (void)state;
    int64_t value = 0;
    assert_true(str_to_int(STR("9223372036854775807"), &value) && value == INT64_MAX);
    assert_true(str_to_int(STR("-9223372036854775808"), &value) && value == INT64_MIN);
    const char *const bad[] = {
        "", "-", "+1", " 1", "1 ", "1.0", "0x1", "9223372036854775808", "-9223372036854775809"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(str_to_int(str_of(bad[i]), &value));
    assert_true(value == INT64_MIN);
}

static void reals(void **state)
{
    (void)state;
    double value = 0;
    assert_true(str_to_double(STR("-2.5e2"), &value) && value == -250);
    assert_true(str_to_double(str_head(STR("0.125"), 3), &value) && value == 0.1);
    const char *const bad[] = {"", ".", "e", "1e", "nan", "inf", "1e999", "0x10", " 1", "1-"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(str_to_double(str_of(bad[i]), &value));
    assert_false(str_to_double(STR("1\0"), &value));
}

static void sets_hold_no_nul(void **state)
{
    (void)state;
    assert_false(char_is_any('\0', DIGITS));
    assert_int_equal(str_leading(STR("12\0003"), DIGITS), 2);
    assert_int_equal(str_leading(str_head(STR("1234"), 3), DIGITS), 3);
    assert_int_equal(str_leading((struct str){0}, DIGITS), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_string_is_empty),
        cmocka_unit_test(comparing),
        cmocka_unit_test(slicing),
        cmocka_unit_test(splitting_keeps_empty_pieces_but_the_last),
        cmocka_unit_test(a_needle_is_found_at_any_place_and_not_past_the_end),
        cmocka_unit_test(copying_terminates_and_reports_a_cut),
        cmocka_unit_test(sets_hold_no_nul),
        cmocka_unit_test(integers),
        cmocka_unit_test(reals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
