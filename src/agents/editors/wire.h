/* Protocol buffers read without their schema. What is missing or damaged is empty or unknown. */
#ifndef TMA1_AGENTS_EDITORS_WIRE_H
#define TMA1_AGENTS_EDITORS_WIRE_H

#include "tma1/agents/records.h"

/* Takes fields off `*rest` up to the next string or message of that number. */
bool wire_next(struct str *rest, uint64_t number, struct str *value);
bool wire_is_whole(struct str message);

/* A path is field numbers with dots between them, and leads to the first such field. */
struct str wire_bytes(struct str message, const char *path);
struct maybe wire_number(struct str message, const char *path);
/* A Timestamp or a Duration, in milliseconds. */
struct maybe wire_ms(struct str message, const char *path);

#endif
