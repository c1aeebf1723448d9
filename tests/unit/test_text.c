#include "unit.h"

#include "tma1/base/text.h"

#include <string.h>

#define BAD "\xEF\xBF\xBD"

static void check_repair(struct str text, const char *expected)
{
    struct buf out = BUF_INIT;
    text_add_repaired(&out, text);
    assert_string_equal(buf_cstr(&out), expected);
    buf_release(&out);
}

static void the_ends_of_each_length(void **state)
{
    (void)state;
    const struct {
        uint32_t code_point;
        const char *bytes;
    } cases[] = {
        {0x7F, "\x7F"},
        {0x80, "\xC2\x80"},
        {0x7FF, "\xDF\xBF"},
        {0x800, "\xE0\xA0\x80"},
        {0xFFFF, "\xEF\xBF\xBF"},
        {0x10000, "\xF0\x90\x80\x80"},
        {0x10FFFF, "\xF4\x8F\xBF\xBF"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf out = BUF_INIT;
        text_add_char(&out, cases[i].code_point);
        assert_string_equal(out.data, cases[i].bytes);
        struct str rest = buf_str(&out);
        assert_int_equal(text_next(&rest), cases[i].code_point);
        assert_int_equal(rest.len, 0);
        buf_release(&out);
    }
}

static void each_invalid_byte_is_replaced(void **state)
{
    (void)state;
    check_repair((struct str){0}, "");
    check_repair(STR("é\0x"), "é" BAD "x");
    check_repair(STR("\xC0\x80"), BAD BAD);                 /* overlong */
    check_repair(STR("\xED\xA0\x80"), BAD BAD BAD);         /* a surrogate */
    check_repair(STR("\xF4\x90\x80\x80"), BAD BAD BAD BAD); /* past U+10FFFF */
    check_repair(STR("\xE2\x82x\xE2"), BAD BAD "x" BAD);
    struct str rest = STR("\x80z");
    assert_int_equal(text_next(&rest), TEXT_REPLACEMENT);
    assert_str(rest, "z");
}

static void a_bad_byte_is_found_at_every_place(void **state)
{
    (void)state;
    char text[24];
    for (size_t at = 0; at < sizeof(text); at++) {
        memset(text, 1, sizeof(text));
        text[at] = '\0';
        assert_int_equal(text_clean_length((struct str){text, sizeof(text)}), at);
        text[at] = '\x80';
        assert_int_equal(text_clean_length((struct str){text, sizeof(text)}), at);
    }
}

static void cuts_fall_between_characters(void **state)
{
    (void)state;
    const size_t expected[] = {0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10, 10};
    for (size_t max = 0; max < COUNT_OF(expected); max++)
        assert_int_equal(text_cut(STR("aé€😀"), max).len, expected[max]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ends_of_each_length),
        cmocka_unit_test(each_invalid_byte_is_replaced),
        cmocka_unit_test(a_bad_byte_is_found_at_every_place),
        cmocka_unit_test(cuts_fall_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
