/* What each kind of token cost. Any thread. */
#ifndef TMA1_REPORTS_TOKEN_COSTS_H
#define TMA1_REPORTS_TOKEN_COSTS_H

#include "tma1/base/json_writer.h"
#include "tma1/ingest/prices.h"

/* Writes the members input, output, cache_read, cache_write and other, in dollars, from the reply
 * to "reports/spending#priced". Each model's stored cost is shared out in proportion to its list
 * prices, so they add up to the total. Searches, and a cost with no list price, are `other`. */
void token_costs_write(struct writer *out, struct str body, const struct prices *prices);

#endif
