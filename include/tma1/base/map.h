/* A hash table from byte strings to pointers. A zeroed one is empty. */
#ifndef TMA1_BASE_MAP_H
#define TMA1_BASE_MAP_H

#include "tma1/base/arena.h"
#include "tma1/base/str.h"

struct map {
    struct map_entry *entries;
    size_t capacity;
    size_t count;
};

/* Calls `free_value`, unless it is NULL, on each value. The map can be used again. */
void map_release(struct map *map, void (*free_value)(void *));
/* NULL when the key is not there. */
void *map_get(const struct map *map, struct str key);
/* Copies the key. `value` is not NULL. Returns the value it replaced, or NULL. */
void *map_put(struct map *map, struct str key, void *value);
/* The key's value. A new key gets `size` zeroed bytes: on the heap, or else in `arena`. */
void *map_get_or_add(struct map *map, struct str key, size_t size);
void *map_get_or_add_in(struct map *map, struct str key, size_t size, struct arena *arena);
/* Returns the value it removed, or NULL. */
void *map_remove(struct map *map, struct str key);
/* Returns each value in no set order, then NULL. `*cursor` starts at 0 and `key` may be NULL.
 * The map must not gain or lose keys meanwhile. */
void *map_next(const struct map *map, size_t *cursor, struct str *key);

#endif
