#include "unit.h"

#include "tma1/base/embedded.h"
#include "tma1/store/sql.h"

#include <math.h>

/* Stands in for the files of sql/, which the linker then has no need of. */
#define FILE_OF(name, text) \
    { \
        name, \
        { \
            text, sizeof(text) - 1 \
        } \
    }
extern const struct embedded_file sql_files[];
const struct embedded_file sql_files[] = {
    FILE_OF("a/whole.sql", "-- Why.\n-- More.\nSELECT 1;\n"),
    FILE_OF("a/parts.sql",
            "-- name: find_all\nSELECT 2;\n\n"
            "-- name: find\n-- Why.\nSELECT :a, :ab, :a WHERE :more;\n\n"
            "-- name: opaque\nSELECT ':a', 'it''s :a', \":a\", x::a -- it's :a\n, :a\n"),
    {0},
};

static void check_value(struct sql_value value, const char *expected)
{
    struct buf out = BUF_INIT;
    sql_add_value(&out, &value);
    assert_string_equal(buf_cstr(&out), expected);
    buf_release(&out);
}

static void statements_are_found_by_name(void **state)
{
    (void)state;
    assert_str(sql_text("a/whole"), "SELECT 1");
    assert_str(sql_text("a/parts#find_all"), "SELECT 2");
    assert_str(sql_text("a/parts#find"), "SELECT :a, :ab, :a WHERE :more");
}

static void values_are_not_read_for_parameters(void **state)
{
    (void)state;
    struct buf out = BUF_INIT;
    SQL_RENDER(&out, "a/parts#find", SQL_ARG_TEXT("a", STR(":ab")), SQL_ARG_INT("ab", 7),
               SQL_ARG_FRAGMENT("more", STR("x = ':a'")));
    assert_string_equal(out.data, "SELECT ':ab', 7, ':ab' WHERE x = ':a'");
    buf_release(&out);
}

static void quotes_comments_and_casts_hold_no_parameters(void **state)
{
    (void)state;
    struct buf out = BUF_INIT;
    SQL_RENDER(&out, "a/parts#opaque", SQL_ARG_INT("a", 1));
    assert_string_equal(out.data, "SELECT ':a', 'it''s :a', \":a\", x::a -- it's :a\n, 1");
    buf_release(&out);
}

static void text_stays_text(void **state)
{
    (void)state;
    check_value((struct sql_value){SQL_TEXT}, "''");
    check_value((struct sql_value){SQL_TEXT, STR("'; DROP TABLE a; --\\'")},
                "'''; DROP TABLE a; --\\'''");
    check_value((struct sql_value){SQL_TEXT, STR("\0\xC3'é")}, "'\xEF\xBF\xBD\xEF\xBF\xBD''é'");
}

static void numbers_are_exact(void **state)
{
    (void)state;
    check_value((struct sql_value){SQL_NULL}, "NULL");
    check_value((struct sql_value){SQL_BOOL, .number = 2}, "true");
    check_value((struct sql_value){SQL_INT, .number = INT64_MAX}, "9223372036854775807");
    check_value((struct sql_value){SQL_MONEY, .number = -5}, "-0.000000005");
    check_value((struct sql_value){SQL_MONEY, .number = INT64_MIN}, "-9223372036.854775808");
    check_value((struct sql_value){SQL_REAL, .real = 3}, "3.0");
    check_value((struct sql_value){SQL_REAL, .real = 1e22}, "1e+22");
    check_value((struct sql_value){SQL_REAL, .real = NAN}, "NULL");
    check_value((struct sql_value){SQL_REAL, .real = INFINITY}, "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_are_found_by_name),
        cmocka_unit_test(values_are_not_read_for_parameters),
        cmocka_unit_test(quotes_comments_and_casts_hold_no_parameters),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(numbers_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
