/* Hashes (XXH3) that are the same on every machine and in every release: ids are made of them. */
#ifndef TMA1_BASE_HASH_H
#define TMA1_BASE_HASH_H

#include "tma1/base/str.h"

#define HASH_TEXT_SIZE 33

struct hash {
    uint64_t high;
    uint64_t low;
};

uint64_t hash_bytes(struct str bytes);
/* Mix one more part into a hash that starts zeroed. The boundaries between parts count. */
void hash_add(struct hash *hash, struct str part);
void hash_add_int(struct hash *hash, int64_t part);
/* Writes 32 hex digits and returns them. */
struct str hash_format(struct hash hash, char out[HASH_TEXT_SIZE]);

#endif
