/* Ids that sort by time. Any thread. */
#ifndef TMA1_KNOWLEDGE_ULID_H
#define TMA1_KNOWLEDGE_ULID_H

#include "tma1/base/arena.h"

#define ULID_LENGTH 26

/* Those of one thread and millisecond ascend. The result lives in `arena`, followed by a NUL. */
struct str ulid_mint(struct arena *arena, int64_t now_ms);
bool ulid_is_valid(struct str text);

#endif
