/* The JSON scanner, against jansson, and the masker. */
#include "fuzz.h"
#include "json_checks.h"

#include <stdio.h>

void fuzz_json(struct str input)
{
    const char *fault = check_json(input);
    if (fault) {
        (void)fprintf(stderr, "%s\n", fault);
        abort();
    }
}
