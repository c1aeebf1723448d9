#include "unit.h"

#include "tma1/base/json.h"

#include <string.h>

#define BAD "\xEF\xBF\xBD"

static struct span parsed(const char *text)
{
    struct span value;
    assert_int_equal(span_parse(str_of(text), &value, NULL), 0);
    return value;
}

static void check_refusal(const char *text, const char *message)
{
    struct span value;
    struct error err;
    assert_int_equal(span_parse(str_of(text), &value, &err), -1);
    assert_str(str_skip(str_of(err.message), strlen("invalid JSON: ")), message);
    assert_int_equal(span_type(value), SPAN_ABSENT);
}

static void check_text(const char *json, size_t max_bytes, const char *expected)
{
    struct buf out = BUF_INIT;
    span_add_text(&out, parsed(json), max_bytes);
    assert_string_equal(buf_cstr(&out), expected);
    buf_release(&out);
}

static void refusals_name_the_cause_and_the_place(void **state)
{
    (void)state;
    check_refusal("", "it is empty");
    check_refusal("[1,", "unexpected end at byte 3");
    check_refusal("[1,]", "expected a value at byte 3");
    check_refusal("[01]", "expected ',' or ']' at byte 2");
    check_refusal("{a:1}", "expected a quoted name at byte 1");
    check_refusal("{\"a\" 1}", "expected ':' at byte 5");
    check_refusal("\"a\\\"", "unterminated string at byte 0");
    check_refusal("{} {}", "text after the value at byte 3");
}

static void depth_is_limited(void **state)
{
    (void)state;
    char text[2 * SPAN_MAX_DEPTH + 3] = {0};
    memset(text, '[', SPAN_MAX_DEPTH + 1);
    memset(text + SPAN_MAX_DEPTH + 1, ']', SPAN_MAX_DEPTH + 1);
    check_refusal(text, "nested too deeply at byte 513");
    text[2 * SPAN_MAX_DEPTH + 1] = '\0';
    assert_int_equal(span_type(parsed(text + 1)), SPAN_ARRAY);
}

static void members(void **state)
{
    (void)state;
    struct span object = parsed(
        "\xEF\xBB\xBF { \"in\": {\"a\":\"}\"}, \"a\" : 1, \"a\":2, \"\":true, \"n\":null }\n");
    struct span a, empty, missing, null;
    SPAN_PICK(object, {"a", &a}, {"", &empty}, {"i", &missing}, {"n", &null});
    assert_str(span_source(a), "1");
    assert_true(span_is_true(empty));
    assert_int_equal(span_type(missing), SPAN_ABSENT);
    assert_false(span_given(null));
    assert_true(span_is(span_get(span_get(object, "in"), "a"), "}"));
}

static void another_type_gives_nothing(void **state)
{
    (void)state;
    const struct span values[] = {{0}, parsed("null"), parsed("[\"a\",1]")};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct span_cursor cursor = span_members(values[i]);
        struct span name, value;
        int64_t number;
        assert_false(span_next_member(&cursor, &name, &value));
        assert_false(span_given(span_get(values[i], "a")));
        assert_false(span_int(values[i], &number));
        assert_false(span_is(values[i], "") || span_is_true(values[i]) || span_is_false(values[i]));
    }
}

static void numbers(void **state)
{
    (void)state;
    int64_t number = 0;
    double real = 0;
    assert_true(span_int(parsed("9007199254740993"), &number) && number == 9007199254740993);
    assert_true(span_int(parsed("\"-12\""), &number) && number == -12);
    assert_true(span_int(parsed("3.0"), &number) && number == 3);
    assert_true(span_int(parsed("1e3"), &number) && number == 1000);
    assert_false(span_int(parsed("3.5"), &number) || span_int(parsed("1e30"), &number));
    assert_true(span_double(parsed("\"0.25\""), &real) && real == 0.25);
}

static void strings_are_repaired(void **state)
{
    (void)state;
    check_text("\"\\n\\\"\\/\\u00E9\\ud83d\\ude00\"", SIZE_MAX, "\n\"/é😀");
    check_text("\"\\ud83dx\\ude00\\u0000\"", SIZE_MAX, BAD "x" BAD BAD);
    check_text("\"\\ud83d\\u0041\"", SIZE_MAX, BAD "A");
    check_text("\"\\q\\u12\t\xFF\"", SIZE_MAX, "\\q\\u12\t" BAD);
}

static void strings_are_cut_between_characters(void **state)
{
    (void)state;
    const char *const expected[] = {"", "a", "a", "aé", "aé", "aé", "aé", "aé😀", "aé😀z"};
    for (size_t max = 0; max < COUNT_OF(expected); max++) {
        check_text("\"aé😀z\"", max, expected[max]);
        check_text("\"a\\u00e9\\ud83d\\ude00z\"", max, expected[max]);
    }
}

static void writing(void **state)
{
    (void)state;
    struct buf out = BUF_INIT;
    span_add_compact(&out,
                     parsed("{ \"long name\" : [ 0.10, \"abcdef\", {} ],\n\"b\":\"\\ud800\" }"), 3);
    assert_string_equal(out.data, "{\"long name\":[0.10,\"abc\",{}],\"b\":\"" BAD "\"}");
    buf_clear(&out);
    json_add_string(&out, STR("\"\\\n\0\x1F\xFFé"));
    assert_string_equal(out.data, "\"\\\"\\\\\\n\\u0000\\u001f" BAD "é\"");
    buf_release(&out);
}

static void any_byte_is_noticed_at_any_place_in_a_word(void **state)
{
    (void)state;
    static const char *const spellings[][2] = {
        {"\"", "\\\""}, {"\\", "\\\\"}, {"\x1F", "\\u001f"}, {"\x80", BAD}, {"\xFF", BAD},
        {" ", " "},     {"!", "!"},     {"\x7F", "\x7F"},    {"é", "é"},
    };
    const char *plain = "abcdefghijklmnopqrstuvwxyz0123456789";
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        for (int at = 0; plain[at]; at++) {
            struct arena arena = {0};
            struct buf out = BUF_INIT;
            struct str text =
                arena_printf(&arena, "%.*s%s%s", at, plain, spellings[i][0], plain + at);
            struct str json =
                arena_printf(&arena, "\"%.*s%s%s\"", at, plain, spellings[i][1], plain + at);
            json_add_string(&out, text);
            assert_string_equal(out.data, json.ptr);
            if (strcmp(spellings[i][1], BAD) != 0)
                assert_str(span_text(&arena, parsed(json.ptr)), text.ptr);
            buf_release(&out);
            arena_release(&arena);
        }
    }
}

static void a_string_ends_after_any_run_of_backslashes_at_any_place(void **state)
{
    (void)state;
    const char *filler = "abcdefghijklmnopqrstuvwxyz0123456789";
    for (int at = 0; filler[at]; at++) {
        for (int count = 0; count <= 5; count++) {
            struct arena arena = {0};
            struct str escapes = arena_printf(&arena, "%.*s%.*s", at, filler, count, "\\\\\\\\\\");
            struct str json = arena_printf(&arena, "[\"%s\"%s,\"%s\"]", escapes.ptr,
                                           count % 2 ? "\"" : "", filler);
            struct span_cursor elements = span_elements(parsed(json.ptr));
            struct span first, second;
            assert_true(span_next_element(&elements, &first));
            assert_int_equal(span_text(&arena, first).len, at + (count + 1) / 2);
            assert_true(span_next_element(&elements, &second) && span_is(second, filler));
            arena_release(&arena);
        }
    }
}

static void an_entered_value_ends_at_its_own_bracket(void **state)
{
    (void)state;
    struct span_cursor outer = span_elements(parsed("[ [ [1, \"]\", [2], 3 ] , [ ] , 4 ] , [5] ]"));
    assert_null(span_enter(outer, SPAN_OBJECT).at);
    struct span_cursor rows = span_enter(outer, SPAN_ARRAY);
    struct span cells[2];
    assert_true(span_next_array(&rows, cells, COUNT_OF(cells)));
    assert_str(span_source(cells[0]), "1");
    assert_true(span_is(cells[1], "]"));
    for (int without_cells = 0; without_cells < 2; without_cells++) {
        assert_true(span_next_array(&rows, cells, COUNT_OF(cells)));
        assert_int_equal(span_type(cells[0]), SPAN_ABSENT);
    }
    assert_false(span_next_array(&rows, cells, COUNT_OF(cells)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refusals_name_the_cause_and_the_place),
        cmocka_unit_test(depth_is_limited),
        cmocka_unit_test(members),
        cmocka_unit_test(another_type_gives_nothing),
        cmocka_unit_test(numbers),
        cmocka_unit_test(strings_are_repaired),
        cmocka_unit_test(strings_are_cut_between_characters),
        cmocka_unit_test(writing),
        cmocka_unit_test(any_byte_is_noticed_at_any_place_in_a_word),
        cmocka_unit_test(a_string_ends_after_any_run_of_backslashes_at_any_place),
        cmocka_unit_test(an_entered_value_ends_at_its_own_bracket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
