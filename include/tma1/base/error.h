/* An error is a sentence that gains context as it rises: lower case, the failure first, the
 * subject quoted, no full stop. Functions that take one return 0, or -1 with it filled in. */
#ifndef TMA1_BASE_ERROR_H
#define TMA1_BASE_ERROR_H

#include "tma1/base/alloc.h"

struct error {
    int code; /* an errno value where one applies, else 0; branch on this, never on the text */
    char message[1024];
};

/* All of these return -1, and accept a NULL `err`. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
int error_set_code(struct error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
/* Takes the code from errno and appends its description. */
int error_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "<context>: " before the message and keeps the code. */
int error_wrap(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
