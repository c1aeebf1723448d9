/* Costs are whole billionths of a dollar, so that their sums do not depend on order. */
#ifndef TMA1_BASE_MONEY_H
#define TMA1_BASE_MONEY_H

#include <stdint.h>

#define NANOS_PER_DOLLAR 1e9
#define NANOS_PER_CENT INT64_C(10000000)

#endif
