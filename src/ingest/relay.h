/* Decodes a run of transcripts on a thread of its own, a little ahead of the one that merges.
 * Where there is little to read it starts no thread, and decodes when asked. */
#ifndef TMA1_INGEST_RELAY_H
#define TMA1_INGEST_RELAY_H

#include "reading.h"

struct relay;

/* Borrows the readings, which it decodes in order until `budget` bytes are used up. Each is the
 * caller's again once its last portion has been given. */
struct relay *relay_new(struct reading *const readings[], size_t count, int64_t budget);
/* The next portion, valid until the next call, and the index of its reading. NULL at the end. */
const struct portion *relay_next(struct relay *relay, size_t *index);
/* After relay_next gave NULL. Returns what is left of the budget. */
int64_t relay_free(struct relay *relay);

#endif
