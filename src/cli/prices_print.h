/* The reply of GET /api/prices, for people to read. */
#ifndef TMA1_CLI_PRICES_PRINT_H
#define TMA1_CLI_PRICES_PRINT_H

#include "tma1/base/json.h"

void prices_print(struct buf *out, struct span reply, size_t width);

#endif
