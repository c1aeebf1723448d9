/* The doctor's report, for people. */
#ifndef TMA1_CLI_DOCTOR_PRINT_H
#define TMA1_CLI_DOCTOR_PRINT_H

#include "tma1/base/json.h"

void doctor_add_text(struct buf *out, struct span report);

#endif
