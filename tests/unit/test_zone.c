#include "unit.h"

#include "tma1/base/fs.h"
#include "tma1/reports/calendar.h"
#include "tma1/reports/zone.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct zone *load(const char *name)
{
    struct error err;
    struct zone *zone = zone_load(str_of(name), &err);
    if (!zone)
        fail_msg("%s", err.message);
    return zone;
}

static int64_t instant(const char *text)
{
    int64_t ms;
    assert_true(clock_parse(str_of(text), &ms));
    return ms;
}

static int64_t libc_offset(int64_t ms)
{
    time_t seconds = (time_t)(ms / MS_PER_SECOND);
    struct tm parts;
    assert_non_null(localtime_r(&seconds, &parts));
    return parts.tm_gmtoff * MS_PER_SECOND;
}

/* Past 2037 a file has only its rule. */
static void offsets_agree_with_the_c_library(void **state)
{
    (void)state;
    static const char *const names[] = {
        "America/New_York",
        "America/Santiago",
        "America/Nuuk",
        "America/St_Johns",
        "Africa/Casablanca",
        "Africa/Cairo",
        "Europe/Dublin",
        "Asia/Kathmandu",
        "Asia/Jerusalem",
        "Australia/Lord_Howe",
        "Antarctica/Troll",
        "Pacific/Chatham",
        "Pacific/Apia",
        "Etc/GMT+5",
        "IST-5:30",
        "CET-1CEST,M3.5.0,M10.5.0/3",
        "<-04>4<-03>,M9.1.6/24,M4.1.6/24",
        "AAA3BBB1,J60/0,J300/1:30",
        "AAA-2BBB,59,300",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct zone *zone = load(names[i]);
        setenv("TZ", names[i], 1);
        tzset();
        int64_t end = instant("2060-01-01T00:00:00Z");
        for (int64_t ms = instant("2000-01-01T00:00:00Z"); ms < end;) {
            int64_t next = zone_next_change(zone, ms);
            if (next > ms + 20 * MS_PER_DAY)
                next = ms + 20 * MS_PER_DAY;
            assert_int_equal(zone_offset(zone, ms), libc_offset(ms));
            assert_int_equal(zone_offset(zone, ms), libc_offset(next - 1));
            assert_int_equal(zone_offset(zone, next - 1), libc_offset(next - 1));
            ms = next;
        }
        zone_free(zone);
    }
}

static void days_start_at_their_first_instant(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"America/New_York", "2026-11-01", "2026-11-01T04:00:00Z"},
        {"America/New_York", "2026-11-02", "2026-11-02T05:00:00Z"},
        {"America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00:00Z"}, /* midnight is skipped */
        {"America/Sao_Paulo", "2019-02-17", "2019-02-17T03:00:00Z"}, /* 23:00 comes twice */
        {"America/Havana", "2023-11-05", "2023-11-05T04:00:00Z"},    /* midnight comes twice */
        {"Pacific/Apia", "2011-12-30", "2011-12-30T10:00:00Z"},      /* the day is skipped */
        {"Pacific/Apia", "2011-12-31", "2011-12-30T10:00:00Z"},
        {"EST5EDT,0/0,J365/25", "2027-01-01", "2027-01-01T04:00:00Z"}, /* daylight time all year */
        {"+05:45", "2026-01-01", "2025-12-31T18:15:00Z"},
        {"UTC", "1969-12-31", "1969-12-31T00:00:00Z"},
        {"Europe/Paris", "9999-12-31", "9999-12-30T23:00:00Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct zone *zone = load(cases[i][0]);
        int64_t day;
        assert_true(calendar_parse(str_of(cases[i][1]), &day));
        assert_int_equal(zone_day_start(zone, day), instant(cases[i][2]));
        zone_free(zone);
    }
}

static void offsets_have_one_spelling(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"+05:30", "+05:30"}, {"+0530", "+05:30"}, {" 05:30", "+05:30"},
        {"-8", "-08:00"},     {"-03", "-03:00"},   {"utc", "UTC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct zone *zone = load(cases[i][0]);
        assert_string_equal(zone_name(zone), cases[i][1]);
        zone_free(zone);
    }
}

static void paths_and_nonsense_are_refused(void **state)
{
    (void)state;
    static const char *const names[] = {
        "",
        "Mars/Olympus",
        "Europe",
        "Europe/",
        "leapseconds",
        "/usr/share/zoneinfo/Europe/Paris",
        "../zoneinfo/Europe/Paris",
        "Europe/../Europe/Paris",
        "Europe//Paris",
        "+25:00",
        "+05:60",
        "+5:3",
        "+-5",
        "UTC+8",
        "AAA99999999999",
        "CET-1CEST,M13.5.0,M10.5.0",
        "CET-1CEST,M3.5.0",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct error err;
        assert_null(zone_load(str_of(names[i]), &err));
        assert_non_null(strstr(err.message, names[i]));
    }
    assert_null(zone_load(STR("Europe/Paris\0x"), NULL));
    assert_null(zone_load(STR("\0005"), NULL));
}

static void the_local_zone_gets_a_portable_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Asia/Tokyo", "Asia/Tokyo"},
        {":Asia/Tokyo", "Asia/Tokyo"},
        {":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"},
        {"right/Asia/Tokyo", "Asia/Tokyo"},
        {"JST-9", "JST-9"},
        {"UTC+8", "-08:00"},
        {"", "UTC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("TZ", cases[i][0], 1);
        char *name = zone_local_name();
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void damaged_files_are_refused(void **state)
{
    (void)state;
    struct buf whole = BUF_INIT;
    assert_int_equal(fs_read_file("/usr/share/zoneinfo/Asia/Kolkata", 1 << 16, &whole, NULL), 0);
    char folder[] = "/tmp/tma1-zones-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("TZDIR", folder, 1);
    char *path = xasprintf("%s/Here", folder);
    for (size_t len = 0; len <= whole.len; len++) {
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        assert_int_equal(fwrite(whole.data, 1, len, file), len);
        assert_int_equal(fclose(file), 0);
        struct zone *zone = zone_load(STR("Here"), NULL);
        assert_int_equal(zone != NULL, len == whole.len);
        zone_free(zone);
    }
    setenv("TZ", path, 1);
    char *name = zone_local_name();
    assert_string_equal(name, "IST-5:30");
    free(name);
    unsetenv("TZDIR");
    unlink(path);
    rmdir(folder);
    free(path);
    buf_release(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_agree_with_the_c_library),
        cmocka_unit_test(days_start_at_their_first_instant),
        cmocka_unit_test(offsets_have_one_spelling),
        cmocka_unit_test(paths_and_nonsense_are_refused),
        cmocka_unit_test(the_local_zone_gets_a_portable_name),
        cmocka_unit_test(damaged_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
