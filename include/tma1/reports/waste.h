/* The waste report: the audits of many sessions, gathered into ranked findings, with what made
 * their contexts grow. docs/reference/waste.md has its JSON.
 *
 * It is fed in rounds, so that only some sessions are in memory at once. Any one thread at a time.
 */
#ifndef TMA1_REPORTS_WASTE_H
#define TMA1_REPORTS_WASTE_H

#include "tma1/base/json_writer.h"
#include "tma1/ingest/prices.h"
#include "tma1/reports/filter.h"

#define WASTE_READS 2
#define WASTE_DEFAULT_LIMIT 10
#define WASTE_MAX_LIMIT 1000

struct waste;

/* Reads how many findings to list. An empty text is the default. */
int waste_parse_limit(struct str text, size_t *limit, struct error *err);

/* Borrows `filter`, which is loaded. `session` is an id or its start, or empty for all. */
struct waste *waste_new(const struct filter *filter, struct str session);
void waste_free(struct waste *waste);

/* Writes the next round's statements. Returns false when there is none. */
bool waste_ask(struct waste *waste, struct buf statements[WASTE_READS]);
/* Takes the replies to the round that was asked last. */
void waste_take(struct waste *waste, const struct str bodies[WASTE_READS],
                const struct prices *prices);
void waste_write(struct writer *out, struct waste *waste, size_t limit);

#endif
