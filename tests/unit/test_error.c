#include "unit.h"

#include "tma1/base/error.h"

#include <errno.h>
#include <string.h>

static void context_goes_first_and_the_code_stays(void **state)
{
    (void)state;
    struct error err;
    errno = ENOENT;
    assert_int_equal(error_errno(&err, "cannot read '%s'", "a"), -1);
    assert_int_equal(error_wrap(&err, "cannot start"), -1);
    char *expected = xasprintf("cannot start: cannot read 'a': %s", strerror(ENOENT));
    assert_string_equal(err.message, expected);
    assert_int_equal(err.code, ENOENT);
    free(expected);
    error_set(&err, "other");
    assert_int_equal(err.code, 0);
    assert_int_equal(error_set_code(NULL, EIO, "unheard"), -1);
    assert_int_equal(error_wrap(NULL, "unheard"), -1);
}

static void a_long_message_is_cut_between_characters(void **state)
{
    (void)state;
    struct error err;
    error_set(&err, "%01022dé", 0);
    assert_int_equal(strlen(err.message), 1022);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(context_goes_first_and_the_code_stays),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
