/* What the prompt cache saved. Any thread. */
#ifndef TMA1_REPORTS_SAVINGS_H
#define TMA1_REPORTS_SAVINGS_H

#include "tma1/base/json_writer.h"
#include "tma1/ingest/prices.h"

/* Appends the statement, which sums apart the times between changes of a price. */
void savings_add_query(struct buf *out, struct str conditions, const struct prices *prices);

/* Writes the member `rows` from the reply to that. Each has model_name, tier and
 * `saved`: the list price of its cached tokens as plain input, less that of the reads and writes,
 * in dollars. It is below 0 where writes were not read enough, and null without a price. */
void savings_write(struct writer *out, struct str body, const struct prices *prices);

#endif
