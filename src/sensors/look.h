/* One look at a working tree: what the loop asks of the worker, and what the worker finds. */
#ifndef TMA1_SENSORS_LOOK_H
#define TMA1_SENSORS_LOOK_H

#include "tma1/base/map.h"
#include "tma1/sensors/sensors.h"

#define SIGHTINGS_MAX 2000

/* A change happened between these two instants. They are equal when the system told of it. */
struct interval {
    int64_t from_us;
    int64_t to_us;
};

/* A change, by whomever. Its texts are valid UTF-8, and masked. */
struct sighting {
    struct sighting *next;
    struct change_seen change;
    struct interval when;
};

/* Lists are absolute paths that each end with a NUL. A zeroed look asks for nothing. */
struct look {
    struct map paths;   /* that the system named, each with the instant (int64_t) it last did */
    struct buf folders; /* to list */
    struct buf wanted;  /* folders to add even when the snapshot is full */
    bool lists_all;
    bool renews_tree;   /* its top folder may have been replaced */
    bool has_new_rules; /* what is ignored may have changed */
    bool reads_git;
    int64_t git_noticed_us; /* 0 when the system did not tell of it */

    struct sighting *first;
    struct sighting *last;
    size_t count;     /* those past SIGHTINGS_MAX are only counted */
    struct buf found; /* folders to watch afresh, and then to list */
    struct buf lost;
    struct buf git_folders; /* when it read git */
    bool found_new_rules;
    bool is_partial; /* the tree is too large for the snapshot */
    bool is_gone;    /* the tree was deleted or moved */
    struct arena arena;
};

void look_release(struct look *look);
/* Copies the texts, and sets the change's time. */
void look_report(struct look *look, struct change_seen change, struct interval when);
/* When something happened that left the time `stamp_us` on a file, and not before `since_us`. */
struct interval interval_of_stamp(int64_t stamp_us, int64_t since_us);

#endif
