/* Writes to the spool, from which the daemon takes what it could not be sent. Uses libc alone. */
#ifndef TMA1_BASE_SPOOLING_H
#define TMA1_BASE_SPOOLING_H

#include "tma1/base/envelope.h"

/* Keeps an event for the daemon. Returns false when the spool is full or cannot be written. */
bool spool_keep(const char *data_dir, const struct envelope *event);
/* Returns false when not even that can be written. */
bool spool_count_dropped(const char *data_dir, int64_t count);

#endif
