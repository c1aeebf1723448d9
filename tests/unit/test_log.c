#include "unit.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <stdio.h>
#include <unistd.h>

static void a_line_is_json_and_levels_filter(void **state)
{
    (void)state;
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(ftruncate(fileno(file), (off_t)128 * 1024 * 1024), 0);
    log_open(fileno(file), LOG_LEVEL_INFO);
    log_debug("unheard");
    log_warn("two\nlines", LOG_TEXT("path", "\"a\""), LOG_INT("pid", -7));
    log_open(STDERR_FILENO, LOG_LEVEL_WARN);

    struct buf text = BUF_INIT;
    struct str time;
    int64_t ms;
    assert_int_equal(fs_read_at(fileno(file), 0, 1000, &text), 0);
    assert_true(str_after(buf_str(&text), "{\"time\":\"", &time));
    assert_true(clock_parse(str_head(time, 24), &ms));
    assert_str(
        str_skip(time, 24),
        "\",\"level\":\"WARN\",\"msg\":\"two\\nlines\",\"path\":\"\\\"a\\\"\",\"pid\":-7}\n");
    buf_release(&text);
    assert_int_equal(fclose(file), 0);
}

static void level_names(void **state)
{
    (void)state;
    enum log_level level;
    assert_true(log_level_parse(STR("debug"), &level));
    assert_int_equal(level, LOG_LEVEL_DEBUG);
    assert_false(log_level_parse(STR("loud"), &level));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_json_and_levels_filter),
        cmocka_unit_test(level_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
