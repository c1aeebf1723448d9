/* What every unit test includes. */
#ifndef TMA1_TESTS_UNIT_H
#define TMA1_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "tma1/base/str.h"

#define assert_str(actual, expected) \
    do { \
        char *actual_text = str_dup(actual); \
        assert_string_equal(actual_text, expected); \
        free(actual_text); \
    } while (0)

#endif
