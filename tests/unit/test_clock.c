#include "unit.h"

#include "tma1/base/alloc.h"
#include "tma1/base/clock.h"

#include <time.h>

#define INSTANT INT64_C(1767323045000) /* 2026-01-02T03:04:05Z */

static int64_t parsed(const char *text)
{
    int64_t ms = 0;
    assert_true(clock_parse(str_of(text), &ms));
    return ms;
}

static void forms_of_an_instant(void **state)
{
    (void)state;
    assert_int_equal(parsed("2026-01-02T03:04:05Z"), INSTANT);
    assert_int_equal(parsed("2026-01-02 03:04:05"), INSTANT);
    assert_int_equal(parsed("2026-01-02t03:04:05.6z"), INSTANT + 600);
    assert_int_equal(parsed("2026-01-02T03:04:05.678999999Z"), INSTANT + 678);
    assert_int_equal(parsed("2026-01-02T08:34:05+05:30"), INSTANT);
    assert_int_equal(parsed("2026-01-01T19:04:05-0800"), INSTANT);
    assert_int_equal(parsed("2026-01-02T04:04:05+01"), INSTANT);
}

static void what_is_no_instant(void **state)
{
    (void)state;
    const char *const bad[] = {
        "",
        "2026-01-02",
        "2026-02-29T00:00:00Z",
        "2100-02-29T00:00:00Z",
        "2026-13-01T00:00:00Z",
        "0000-01-01T00:00:00Z",
        "2026-01-02T24:00:00Z",
        "2026-01-02T03:60:00Z",
        "2026-01-02T03:04Z",
        "2026-01-02T03:04:05Zx",
        "2026-01-02T03:04:05+24:00",
        "2026-01-02T03:04:05+01:",
    };
    int64_t ms;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(clock_parse(str_of(bad[i]), &ms));
}

static void dates_agree_with_libc(void **state)
{
    (void)state;
    for (int64_t day = -30000; day < 60000; day++) {
        time_t seconds = (time_t)(day * 86400);
        struct tm date;
        assert_non_null(gmtime_r(&seconds, &date));
        int64_t days = 0;
        assert_true(clock_days_of_date(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, &days));
        assert_int_equal(days, day);
    }
}

static void formatting(void **state)
{
    (void)state;
    char text[CLOCK_TEXT_SIZE];
    clock_format(INSTANT + 7, text);
    assert_string_equal(text, "2026-01-02T03:04:05.007Z");
    clock_format(-1, text);
    assert_string_equal(text, "1969-12-31T23:59:59.999Z");
    clock_format(INT64_MIN, text);
    assert_true(str_ends(str_of(text), ".192Z"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_of_an_instant),
        cmocka_unit_test(what_is_no_instant),
        cmocka_unit_test(dates_agree_with_libc),
        cmocka_unit_test(formatting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
