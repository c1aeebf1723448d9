#include "unit.h"

#include "tma1/http/form.h"

static void expect_field(const char *form, const char *name, size_t count, const char *expected)
{
    struct buf value = BUF_INIT;
    buf_add_cstr(&value, "stale");
    assert_int_equal(form_get(str_of(form), name, &value), count);
    assert_string_equal(buf_cstr(&value), expected);
    buf_release(&value);
}

static void finds_the_first_field_and_counts_all(void **state)
{
    (void)state;
    expect_field("ab=0&a=1&&b=2&a=3", "a", 2, "1");
    expect_field("s%71l=1&sql=2", "sql", 2, "1");
    expect_field("a=b=c", "a", 1, "b=c");
    expect_field("flag&a=", "flag", 1, "");
    expect_field("=a&b=a", "a", 0, "");
    expect_field("", "a", 0, "");
}

static void decodes_escapes_and_keeps_broken_ones(void **state)
{
    (void)state;
    expect_field("a=x+y%20%2B%2b+%C3%A9", "a", 1, "x y ++ \xC3\xA9");
    expect_field("a=%2525", "a", 1, "%25");
    expect_field("a=100%+%zz%%41%4", "a", 1, "100% %zz%A%4");
    expect_field("a=%", "a", 1, "%");
}

static void escapes_only_what_it_must(void **state)
{
    (void)state;
    struct buf form = BUF_INIT;
    form_add(&form, "sql", STR("SELECT 'caf\xC3\xA9' = 1+2 & 5%\n#\0"));
    form_add(&form, "a=b", STR_EMPTY);
    form_add(&form, "none", (struct str){0});
    assert_string_equal(buf_cstr(&form),
                        "sql=SELECT 'caf\xC3\xA9' = 1%2B2 %26 5%25\n%23%00&a%3Db=&none=");
    buf_release(&form);
}

static void carries_every_byte(void **state)
{
    (void)state;
    char bytes[256];
    for (size_t i = 0; i < sizeof(bytes); i++)
        bytes[i] = (char)i;
    struct buf form = BUF_INIT;
    struct buf value = BUF_INIT;
    form_add(&form, "all", (struct str){bytes, sizeof(bytes)});
    assert_int_equal(form_get(buf_str(&form), "all", &value), 1);
    assert_int_equal(value.len, sizeof(bytes));
    assert_memory_equal(value.data, bytes, sizeof(bytes));
    buf_release(&value);
    buf_release(&form);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_first_field_and_counts_all),
        cmocka_unit_test(decodes_escapes_and_keeps_broken_ones),
        cmocka_unit_test(escapes_only_what_it_must),
        cmocka_unit_test(carries_every_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
