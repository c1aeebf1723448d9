/* Costs are whole billionths of a dollar, so that their sums do not depend on order. */
#ifndef TMA1_BASE_MONEY_H
#define TMA1_BASE_MONEY_H

#define NANOS_PER_DOLLAR 1e9

#endif
