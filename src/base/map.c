/* Open addressing with linear probing; removal shifts entries back, so there are no tombstones. */
#include "tma1/base/map.h"

#include "tma1/base/alloc.h"
#include "tma1/base/hash.h"

#include <stdlib.h>
#include <string.h>

struct map_entry {
    char *key; /* NULL in a free slot */
    size_t key_len;
    uint64_t hash;
    void *value;
};

/* The slot that holds `key`, or the free one where it belongs. */
static struct map_entry *slot_of(const struct map *map, struct str key, uint64_t hash)
{
    size_t mask = map->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        struct map_entry *entry = &map->entries[i];
        if (!entry->key)
            return entry;
        if (entry->hash == hash && str_equal((struct str){entry->key, entry->key_len}, key))
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = xcalloc(map->capacity, sizeof(*map->entries));
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_entry *entry = &old.entries[i];
        if (entry->key)
            *slot_of(map, (struct str){entry->key, entry->key_len}, entry->hash) = *entry;
    }
    free(old.entries);
}

void map_release(struct map *map, void (*free_value)(void *))
{
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key && free_value)
            free_value(map->entries[i].value);
        free(map->entries[i].key);
    }
    free(map->entries);
    *map = (struct map){0};
}

void *map_get(const struct map *map, struct str key)
{
    return map->count ? slot_of(map, key, hash_bytes(key))->value : NULL;
}

void *map_put(struct map *map, struct str key, void *value)
{
    if ((map->count + 1) * 4 > map->capacity * 3)
        grow(map);
    uint64_t hash = hash_bytes(key);
    struct map_entry *entry = slot_of(map, key, hash);
    void *replaced = entry->value;
    if (!entry->key) {
        *entry = (struct map_entry){.key = str_dup(key), .key_len = key.len, .hash = hash};
        map->count++;
    }
    entry->value = value;
    return replaced;
}

void *map_get_or_add(struct map *map, struct str key, size_t size)
{
    void *value = map_get(map, key);
    if (!value) {
        value = xcalloc(1, size);
        map_put(map, key, value);
    }
    return value;
}

void *map_get_or_add_in(struct map *map, struct str key, size_t size, struct arena *arena)
{
    void *value = map_get(map, key);
    if (!value) {
        value = memset(arena_alloc(arena, size), 0, size);
        map_put(map, key, value);
    }
    return value;
}

void *map_remove(struct map *map, struct str key)
{
    if (map->count == 0)
        return NULL;
    struct map_entry *entry = slot_of(map, key, hash_bytes(key));
    if (!entry->key)
        return NULL;
    void *removed = entry->value;
    char *removed_key = entry->key;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(entry - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].key; i = (i + 1) & mask) {
        size_t distance_from_home = (i - map->entries[i].hash) & mask;
        if (distance_from_home >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole] = (struct map_entry){0};
    map->count--;
    free(removed_key);
    return removed;
}

void *map_next(const struct map *map, size_t *cursor, struct str *key)
{
    while (*cursor < map->capacity) {
        const struct map_entry *entry = &map->entries[(*cursor)++];
        if (!entry->key)
            continue;
        if (key)
            *key = (struct str){entry->key, entry->key_len};
        return entry->value;
    }
    return NULL;
}
