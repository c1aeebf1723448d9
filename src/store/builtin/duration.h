/* Lengths of time as GreptimeDB writes them. */
#ifndef TMA1_STORE_BUILTIN_DURATION_H
#define TMA1_STORE_BUILTIN_DURATION_H

#include "tma1/base/str.h"

/* Reads "60d", "200ms" or "1h 30min". `m` is minutes and `M` months. */
bool builtin_parse_duration(struct str text, int64_t *ms);

#endif
