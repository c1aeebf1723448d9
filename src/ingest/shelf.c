#include "shelf.h"

#include "tma1/base/hash.h"

#include <stdlib.h>

void shelf_release(struct shelf *shelf)
{
    free(shelf->items);
    *shelf = (struct shelf){0};
}

void shelf_reserve(struct shelf *shelf, size_t count)
{
    size_t kept = 0;
    const struct shelved *item;
    for (size_t at = 0; (item = shelf_next(shelf, &at));)
        shelf->items[kept++] = *item;
    shelf->size = kept;
    shelf->items = xrealloc(shelf->items, (kept + count) * sizeof(*shelf->items));
}

void shelf_add(struct shelf *shelf, const struct agent *agent, struct str path, struct stamp stamp)
{
    shelf->items[shelf->size++] = (struct shelved){hash_bytes(path), agent, stamp, true};
    shelf->count++;
}

static int compare_hashes(const void *left, const void *right)
{
    const struct shelved *a = left;
    const struct shelved *b = right;
    return (a->path_hash > b->path_hash) - (a->path_hash < b->path_hash);
}

void shelf_sort(struct shelf *shelf)
{
    qsort(shelf->items, shelf->size, sizeof(*shelf->items), compare_hashes);
}

struct shelved *shelf_find(const struct shelf *shelf, struct str path)
{
    if (shelf->count == 0)
        return NULL;
    const struct shelved key = {hash_bytes(path)};
    struct shelved *item = bsearch(&key, shelf->items, shelf->size, sizeof(key), compare_hashes);
    return item && item->agent ? item : NULL;
}

void shelf_take(struct shelf *shelf, struct shelved *item)
{
    item->agent = NULL;
    shelf->count--;
}

struct shelved *shelf_next(const struct shelf *shelf, size_t *cursor)
{
    while (*cursor < shelf->size) {
        struct shelved *item = &shelf->items[(*cursor)++];
        if (item->agent)
            return item;
    }
    return NULL;
}
