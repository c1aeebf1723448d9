#include "look.h"

#include "moment.h"
#include "tma1/base/mask.h"
#include "tma1/base/text.h"

#include <stdlib.h>

#define GIT_MESSAGE_MAX 512
/* Files are stamped by a clock that runs up to one tick of the kernel behind. */
#define TICK_US (10 * US_PER_MS)

void look_release(struct look *look)
{
    map_release(&look->paths, free);
    buf_release(&look->folders);
    buf_release(&look->wanted);
    buf_release(&look->found);
    buf_release(&look->lost);
    buf_release(&look->git_folders);
    arena_release(&look->arena);
    *look = (struct look){0};
}

static struct str clean_copy(struct arena *arena, struct str text, size_t max_bytes)
{
    if (text.len == 0)
        return STR_EMPTY;
    struct buf clean = BUF_INIT;
    text_add_repaired(&clean, text);
    mask_text(clean.data, clean.len);
    struct str copy = arena_copy(arena, text_cut(buf_str(&clean), max_bytes));
    buf_release(&clean);
    return copy;
}

void look_report(struct look *look, struct change_seen change, struct interval when)
{
    if (++look->count > SIGHTINGS_MAX && change.path.len > 0)
        return;
    change.time_ms = when.to_us / US_PER_MS;
    change.path = clean_copy(&look->arena, change.path, PATH_MAX_BYTES);
    change.git_sha = arena_copy(&look->arena, change.git_sha);
    change.git_message = clean_copy(&look->arena, change.git_message, GIT_MESSAGE_MAX);
    struct sighting *sighting = arena_alloc(&look->arena, sizeof(*sighting));
    *sighting = (struct sighting){.change = change, .when = when};
    *(look->last ? &look->last->next : &look->first) = sighting;
    look->last = sighting;
}

struct interval interval_of_stamp(int64_t stamp_us, int64_t since_us)
{
    int64_t now_us = moment_now();
    int64_t from_us = stamp_us > since_us ? stamp_us : since_us;
    if (from_us > now_us)
        from_us = now_us;
    return (struct interval){from_us, from_us + TICK_US < now_us ? from_us + TICK_US : now_us};
}
