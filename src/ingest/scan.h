/* Finds transcripts on disk, and the folders worth watching for more. For the worker's thread. */
#ifndef TMA1_INGEST_SCAN_H
#define TMA1_INGEST_SCAN_H

#include "files.h"
#include "roots.h"

/* A full scan asks for at most this many watches, and leaves the rest to other programs. */
#define SCAN_WATCHES_MAX 2048

struct watch_wish {
    char *path;
    bool leads_to_root; /* it matters only because a missing root would appear below it */
    int64_t priority;
    int64_t inode; /* a watch follows the folder, not its name; 0 when unknown */
};

/* A zeroed one is empty. */
struct watch_wishes {
    struct watch_wish *items;
    size_t count;
    size_t capacity;
    bool is_complete;  /* no other folder needs watching */
    bool was_cut_down; /* some folders were left out for the limit */
    /* Files to be reported as changed once more, each ended by a NUL, and how soon. */
    struct buf later_paths;
    int64_t later_ms;
};

/* `wish` is taken but for its path. */
void watch_wishes_add(struct watch_wishes *wishes, struct str path, struct watch_wish wish);
void watch_wishes_release(struct watch_wishes *wishes);

struct scan {
    const struct roots *roots;
    struct files *files;
    struct watch_wishes *wishes;
    struct buf *warning; /* set by scan_all when some folder cannot be listed */
};

/* Looks at every root and every known file. */
void scan_all(const struct scan *scan);
/* Something happened to this file or folder. */
void scan_changed(const struct scan *scan, const char *path);
/* After reading: asks for another look at the files that were found locked. */
void scan_locked_later(const struct scan *scan);
/* This folder has just come under watch: looks for what arrived in it meanwhile. */
void scan_newly_watched(const struct scan *scan, const char *path);
/* A hook named this file as its transcript. Outside the roots, it must look like one. */
void scan_named(const struct scan *scan, const struct agent *agent, const char *path);

#endif
