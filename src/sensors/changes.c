#include "changes.h"

#include <stdlib.h>
#include <string.h>

const char *const change_type_names[] = {"file_added", "file_modified", "file_deleted",
                                         "git_commit", "git_branch_switch"};

static void remove_range(struct changes *changes, size_t first, size_t count)
{
    if (count == 0)
        return;
    for (size_t i = first; i < first + count; i++)
        free((char *)changes->items[i].path.ptr);
    changes->count -= count;
    memmove(changes->items + first, changes->items + first + count,
            (changes->count - first) * sizeof(*changes->items));
}

void changes_release(struct changes *changes)
{
    remove_range(changes, 0, changes->count);
    free(changes->items);
    *changes = (struct changes){0};
}

/* A total order, so that the list is the same in whatever order it was filled. */
static int compare(const struct change_seen *a, const struct change_seen *b)
{
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->type != b->type)
        return a->type > b->type ? -1 : 1;
    int order = str_compare(a->path, b->path);
    return order != 0 ? order : str_compare(a->git_sha, b->git_sha);
}

/* Sets `*at` to where the change is, or belongs. */
static bool find(const struct changes *changes, const struct change_seen *change, size_t *at)
{
    size_t low = 0;
    size_t high = changes->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(&changes->items[middle], change) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *at = low;
    return low < changes->count && compare(&changes->items[low], change) == 0;
}

void changes_add(struct changes *changes, const struct change_seen *change)
{
    size_t at;
    if (find(changes, change, &at))
        return;
    /* One allocation, which `path` starts, holds the three texts. */
    struct change_seen copy = *change;
    copy.path.ptr = xasprintf("%.*s%.*s%.*s", STR_ARG(change->path), STR_ARG(change->git_sha),
                              STR_ARG(change->git_message));
    copy.git_sha.ptr = copy.path.ptr + copy.path.len;
    copy.git_message.ptr = copy.git_sha.ptr + copy.git_sha.len;
    changes->items = xgrow(changes->items, &changes->capacity, changes->count + 1, sizeof(copy));
    memmove(changes->items + at + 1, changes->items + at, (changes->count - at) * sizeof(copy));
    changes->items[at] = copy;
    if (++changes->count > CHANGES_MAX)
        remove_range(changes, 0, 1);
}

void changes_remove(struct changes *changes, const struct change_seen *change)
{
    size_t at;
    if (find(changes, change, &at))
        remove_range(changes, at, 1);
}

void changes_drop_before(struct changes *changes, int64_t time_ms)
{
    size_t count = 0;
    while (count < changes->count && changes->items[count].time_ms < time_ms)
        count++;
    remove_range(changes, 0, count);
}
